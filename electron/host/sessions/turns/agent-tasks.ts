import { replyText } from '#shared/chat.ts'
import { currentEvents } from '#shared/current-events.ts'
import { type TasksRequest, taskList } from '#shared/split.ts'
import { count, shorten } from '#shared/words.ts'
import type { Turn } from '../../agents/harnesses/harness.ts'
import { newId } from '../../base/store/ids.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import { blockQuote } from '../../workspace/review/quoting.ts'
import { titleFor } from '../../workspace/worktrees/naming.ts'
import type { Authorizer } from '../approvals/authorizer.ts'

// An agent's tool for starting other sessions, and for reading how they stand.

interface Context {
  log: SessionLog
  authorizer: Authorizer
}

const ANSWER_CHARACTERS = 3000

export async function askForTasks(
  { log, authorizer }: Context,
  turn: Turn,
  request: TasksRequest,
): Promise<string> {
  const { id, title: own } = turn.latest()
  if (!request.tasks?.length) return describeChildren(log, id)
  const checked = taskList.safeParse(request.tasks)
  if (!checked.success) return checked.error.issues[0]?.message ?? ''
  const title = titleFor(request.title || own)
  const editable = {
    input: { tasks: checked.data },
    check: ({ tasks }: Record<string, unknown>) => taskList.safeParse(tasks).error?.issues[0]?.message,
  }
  const reason =
    "Each starts from this session's files, has at most its permissions, and shares its spending cap."
  const { outcome, feedback, input } = await authorizer.askAlways(
    id,
    { kind: 'split', title, tasks: checked.data },
    reason,
    turn.signal,
    editable,
  )
  turn.signal.throwIfAborted()
  if (outcome !== 'allowed') return `The user declined, so nothing was started. ${feedback ?? ''}`.trim()
  await log.until(id, ({ approvedSplit }) => !approvedSplit, turn.signal)
  log.append(id, {
    type: 'split.approved',
    split: {
      groupId: newId(),
      title: typeof input?.title === 'string' ? input.title : title,
      tasks: taskList.parse(input?.tasks ?? checked.data),
    },
  })
  await log.until(id, ({ approvedSplit }) => !approvedSplit, turn.signal)
  const { problem } = log.eventsOfType(id, 'split.started').at(-1) ?? {}
  const lead = problem
    ? `Not all could be started. ${problem.message}`
    : `Started${input ? ', as the user edited them' : ''}. They work without you, and the user reviews them.`
  return `${lead}\n\n${describeChildren(log, id)}`
}

function describeChildren(log: SessionLog, parentId: string): string {
  const children = log.list().filter((one) => one.parentId === parentId)
  const lines = children.map(({ id, title, status, problem, startsFrom, workspace: { changes } }) => {
    const reply = currentEvents(
      log.eventsOfType(id, 'model.replied', 'checkpoint.created', 'checkpoint.restored'),
    ).findLast((event) => event.type === 'model.replied')
    const said = problem?.message ?? (reply ? replyText(reply.parts) : '')
    const state = startsFrom ? 'waiting to start' : status === 'review' ? 'finished' : status
    return `${title}: ${state}, ${count(changes?.files ?? 0, 'file')} changed\n${said && blockQuote(shorten(said, ANSWER_CHARACTERS))}`.trimEnd()
  })
  return lines.join('\n\n') || 'You have started no sessions.'
}
