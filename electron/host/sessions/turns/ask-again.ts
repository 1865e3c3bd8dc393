import { newId } from '../../base/store/ids.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Authorizer } from '../approvals/authorizer.ts'

/**
 * Asks the question that waited when the last host ended. The call that asked it is gone, with any agent program,
 * so the answer reaches the agent as a message.
 */
export async function askAgain(
  { log, authorizer }: { log: SessionLog; authorizer: Authorizer },
  id: string,
  signal: AbortSignal,
): Promise<void> {
  const { unanswered } = log.get(id).chat
  if (!unanswered) return
  await authorizer.ask(id, unanswered.request, unanswered.reason, signal)
  signal.throwIfAborted()
  const events = log.eventsOfType(id, 'message.sent', 'tool.started', 'approval.answered')
  // One call can ask several questions, and the agent has heard none of its answers.
  const answers = events
    .slice(events.findLastIndex(({ type }) => type !== 'approval.answered') + 1)
    .flatMap((event) =>
      event.type === 'approval.answered' && event.approval.request.kind === 'question'
        ? `${event.approval.request.question.replace(/^/gm, '> ')}\n\n${event.feedback ?? 'I leave this to you.'}`
        : [],
    )
  if (answers.length === 0) return
  // An answer does not lift the limits of the prompt file that is running.
  const { tools, model } = events.findLast((event) => event.type === 'message.sent')?.message ?? {}
  const message = { id: newId(), text: answers.join('\n\n'), tools, model }
  log.append(id, { type: 'message.queued', message, first: true })
}
