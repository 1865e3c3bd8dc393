import { relative } from 'node:path'
import type { LoggedEvent } from '#shared/events.ts'
import type { Turn } from '../harness.ts'

/** Whether the user has changed files in a way that the model had not heard of when it made its last reply. */
function hasUnheardNews(events: LoggedEvent[]): boolean {
  const reply = events.findLastIndex(({ type }) => type === 'model.replied')
  const heard = events.findLastIndex(
    ({ type }, index) => index < reply && (type === 'tool.finished' || type === 'message.sent'),
  )
  return events.slice(heard + 1).some(({ type }) => type === 'agent.noted')
}

/** A file that the agent has only written may be written again, unless it would do so unaware of a change. */
export function lastSeen(turn: Turn, path: string): string | undefined {
  const [events, key] = [turn.events(), relative(turn.workspace.worktree.path, path)]
  for (const event of events.toReversed()) {
    if (event.type !== 'tool.finished' && event.type !== 'context.attached') continue
    const { seen, wrote } = event.type === 'tool.finished' ? event.result : { ...event, wrote: undefined }
    if (seen && Object.hasOwn(seen, key)) return seen[key] || undefined
    if (wrote && Object.hasOwn(wrote, key)) return (hasUnheardNews(events) && wrote[key]) || undefined
  }
  return undefined
}
