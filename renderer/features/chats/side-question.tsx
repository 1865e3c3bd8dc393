import { X } from 'lucide-react'
import { create } from 'zustand'
import { chatIdOf } from '#shared/chats.ts'
import type { Session } from '#shared/session.ts'
import { host } from '../../state/host-state.ts'
import { IconButton } from '../../ui/icon-button.tsx'
import { Waiting } from '../../ui/waiting.tsx'
import { Markdown } from '../markdown/markdown.tsx'

export const SIDE_QUESTION = {
  name: 'btw',
  hint: 'question',
  description: 'Ask on the side, without joining the conversation',
}

/** By session. It is kept nowhere else. */
const useAsked = create<Record<string, { question: string; answer?: string } | undefined>>(() => ({}))

/** Undefined unless `text` is a side question. */
export function askOnTheSide({ id, chat }: Session, text: string): Promise<void> | undefined {
  const question = /^\/btw(?:\s+(.*))?$/s.exec(text.trim())
  if (!question) return undefined
  const asked = { question: question[1] ?? '' }
  const settle = (answer?: string) =>
    useAsked.getState()[id] === asked &&
    useAsked.setState({ [id]: answer === undefined ? undefined : { ...asked, answer } })
  useAsked.setState({ [id]: asked })
  return host()
    .sessions.askAside({ id, chat: chatIdOf(chat), text: asked.question })
    .then(
      (answer) => void settle(answer),
      (error) => {
        settle()
        throw error
      },
    )
}

export function SideAnswer({ id }: { id: string }) {
  const asked = useAsked((all) => all[id])
  if (!asked) return null
  return (
    <section
      aria-label="Side question"
      className="flex min-h-0 flex-col gap-1 rounded-xl border bg-card py-2 pr-1.5 pl-3"
    >
      <header className="flex items-center gap-2">
        <h2 title={asked.question} className="min-w-0 flex-1 truncate font-medium">
          {asked.question}
        </h2>
        <IconButton icon={X} label="Dismiss" onClick={() => useAsked.setState({ [id]: undefined })} />
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must be able to reach it */}
      <div tabIndex={0} aria-live="polite" className="max-h-60 overflow-y-auto pr-1.5">
        {asked.answer === undefined ? (
          <Waiting>Reading the conversation</Waiting>
        ) : (
          <Markdown text={asked.answer} />
        )}
      </div>
      <p className="text-xs text-muted">The agent sees neither this question nor its answer.</p>
    </section>
  )
}
