import type { Reference } from '#shared/attachments.ts'
import type { LoggedEvent, Note } from '#shared/events.ts'

const MOST_CHARACTERS = 20_000

/** Gathers notes until there is a message or a tool result to tell them with. */
export class UntoldNotes {
  readonly #texts = new Map<string, string>()

  add({ key, text, retracts }: Note): void {
    if (!this.#texts.delete(key) || !retracts) this.#texts.set(key, text)
  }

  /** A preface, or nothing. Past the limit, a note keeps only its first line, which names the files. */
  take(): string {
    let room = MOST_CHARACTERS
    const told = [...this.#texts.values()].map((text) => {
      room -= text.length
      return `[${room < 0 ? text.split('\n', 1)[0] : text}]\n\n`
    })
    this.#texts.clear()
    return told.join('')
  }
}

export function blockOf({ label, text = '', binding }: Reference): string {
  const [tag, key] = binding ? ['instructions', 'file'] : ['attachment', 'name']
  return `<${tag} ${key}=${JSON.stringify(label)}>\n${text}\n</${tag}>`
}

/** What goes ahead of each message, by its id. */
export function attachedText(
  events: LoggedEvent[],
  shortened = (text: string, _seq: number) => text,
): Map<string, string> {
  const texts = new Map<string, string>()
  for (const event of events) {
    if (event.type !== 'context.attached' || !event.messageId) continue
    const blocks = event.references.map(
      (one) => `${blockOf({ ...one, text: shortened(one.text ?? '', event.seq) })}\n\n`,
    )
    texts.set(event.messageId, (texts.get(event.messageId) ?? '') + blocks.join(''))
  }
  return texts
}
