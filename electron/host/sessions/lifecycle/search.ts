import { setImmediate as breathe } from 'node:timers/promises'
import type { SearchHit } from '#shared/contract/sessions.ts'
import { forSearch } from '#shared/words.ts'
import type { SessionLog } from '../../base/store/session-log.ts'

const AROUND = 50

const plain = (text: string) => text.normalize('NFKC').replace(/\s+/g, ' ')

/** What was said and done. A reply is stored in pieces, which may part a word. */
function textOf(log: SessionLog, id: string): string {
  const pieces = log
    .eventsOfType(id, 'message.sent', 'text.streamed', 'tool.started')
    .map((event) =>
      event.type === 'text.streamed'
        ? event.text
        : ` ${event.type === 'message.sent' ? event.message.text : event.summary.subject} `,
    )
  return pieces.join('')
}

/** The sessions that have every word, in the title or the transcript. The newest come first, archived ones too. */
export async function searchSessions(
  log: SessionLog,
  query: string,
  signal?: AbortSignal,
): Promise<SearchHit[]> {
  const words = forSearch(plain(query)).split(' ').filter(Boolean)
  const hits: SearchHit[] = []
  for (const { id, title, status } of words[0]
    ? log
        .list()
        .filter(({ partOf }) => !partOf)
        .reverse()
    : []) {
    // Agents go on while a long history is read.
    await breathe()
    if (signal?.aborted) break
    const text = plain(textOf(log, id)).trim()
    const [inTitle, inText] = [forSearch(plain(title)), forSearch(text)]
    if (!words.every((word) => inTitle.includes(word) || inText.includes(word))) continue
    const at = inText.indexOf(words.find((word) => !inTitle.includes(word)) ?? words[0] ?? '')
    const start = Math.max(0, at - AROUND / 2)
    hits.push({
      id,
      title,
      status,
      excerpt: `${start > 0 ? '…' : ''}${text.slice(start, start + 3 * AROUND)}`.toWellFormed(),
    })
  }
  return hits
}
