import { givingUpOf } from '#shared/chat.ts'
import { checksOn, problemOfChecks } from '#shared/checks.ts'
import { disconnected, type HostClient } from '#shared/client.ts'
import type { LoggedEvent } from '#shared/events.ts'
import { describeBlocked } from '#shared/permission-wording.ts'
import { type Problem, toProblem } from '#shared/problem.ts'
import { reduceSession, type Session } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { describeHook, describePostponement, toolVerbs } from '#shared/wording.ts'
import type { Invocation } from './action.ts'
import { describeSession, sessionJson } from './describe.ts'
import { exitStatus, failing, indent, inert, type Outcome, printFailure } from './output.ts'

const SHOWN_OUTPUT_LINES = 10

/** What shows that an agent was given work, or that its work was judged, and not only a worktree prepared. */
const WORK: LoggedEvent['type'][] = [
  'message.sent',
  'model.replied',
  'agent.told',
  'text.streamed',
  'check.ran',
]

/** Prints a session's progress until it stops or needs the user. With `--detach`, returns at once. */
export async function follow(
  { client, json, options }: Invocation<{ detach?: boolean }>,
  start: Session,
): Promise<Outcome | undefined> {
  if (options.detach || !isActive(start)) return describeSession(start)
  const narrate = narrator(json ? process.stderr : process.stdout)
  const settled = (session: Session) => !isActive(session) || session.status === 'needs-input'
  let session = start
  let hasWorked = false
  let isBlocked = false
  let hasCompleted = false
  try {
    for await (const events of await client.sessions.events({ id: start.id, after: start.seq })) {
      for (const event of events) {
        narrate(event)
        hasWorked ||= WORK.includes(event.type)
        if (event.type === 'message.screened') isBlocked = event.blocked === true
        if (event.type === 'turn.ended') hasCompleted = event.outcome === 'completed'
        session = reduceSession(session, event)
      }
      if (settled(session)) break
    }
  } catch (error) {
    throw toProblem(error).code.startsWith('remote-') ? error : disconnected()
  }
  if (!settled(session)) throw disconnected()
  if (session.status === 'needs-input') return { ...describeSession(session), status: exitStatus.waiting }
  // An unarchived session may be back to an earlier failure, which is not this command's.
  if (!hasCompleted && !['review', 'merged', 'archived'].includes(session.status))
    return reportFailure(session, json)
  const problem = isBlocked
    ? { code: 'message-blocked', message: 'A hook blocked the message, so the agent never got it.' }
    : hasWorked && (givingUpOf(session.chat) ?? (await failedCheck(client, session)))
  return problem ? describeFailing(session, problem) : describeSession(session)
}

/** For a turn that ended without an error, and without its task done. */
export function describeFailing(session: Session, problem: Problem): Outcome {
  return failing({ ...describeSession(session), json: { ...sessionJson(session), problem } }, problem)
}

/** Checks that are set not to run at a turn's end are no fault of that turn. */
async function failedCheck(client: HostClient, { workspace: { repositoryId, checks, changes } }: Session) {
  if (!checks?.length) return undefined
  const { commands } = await client.checks.settings({ repositoryId })
  return problemOfChecks(
    checksOn(commands, checks, changes?.workingTree).filter(({ state }) => state === 'failed'),
  )
}

/** For a turn that failed or was stopped. */
export function reportFailure(session: Session, json: boolean): undefined {
  const problem = session.problem ?? {
    code: 'interrupted',
    message: 'The turn was stopped before it finished.',
  }
  printFailure(
    {
      ...problem,
      message: `${problem.message} Go on with \`coppice retry ${session.id}\`${problem.code === 'sandbox-unavailable' ? ', or add --no-sandbox to go on under the terminal rules' : ''}.`,
    },
    json,
    { session: sessionJson(session) },
  )
  return undefined
}

function narrator(stream: NodeJS.WriteStream): (event: LoggedEvent) => void {
  let midLine = false
  const write = (text: string) => {
    stream.write(inert(text))
    midLine = !text.endsWith('\n')
  }
  const line = (text: string) => write(`${midLine ? '\n' : ''}${text}\n`)
  return (event) => {
    if (event.type === 'text.streamed') write(event.text)
    else if (event.type === 'turn.ended' || event.type === 'approval.requested') line('')
    else if (event.type === 'worktree.progressed')
      line(event.progress.detail ? indent(event.progress.detail) : `> ${event.progress.label}`)
    else if (event.type === 'turn.postponed') line(`> ${describePostponement(event)}`)
    else if (event.type === 'cloud.progressed') line(`> ${event.progress}`)
    else if (event.type === 'check.ran') line(`> Check ${event.result.outcome}: ${event.result.command}`)
    else if (event.type === 'sandbox.blocked') line(`> ${event.from}. ${describeBlocked(event.blocked)}`)
    else if (event.type === 'turn.steered') line(`> ${event.text}`)
    else if (event.type === 'hook.started') line(`> ${describeHook(event.hook)}: ${event.hook.command}`)
    else if (event.type === 'hook.finished' && (event.ending.outcome !== 'passed' || event.ending.message))
      line(
        indent(
          [
            ...event.ending.output.split('\n').slice(-SHOWN_OUTPUT_LINES),
            event.ending.message ?? `It ${event.ending.outcome}.`,
          ]
            .filter(Boolean)
            .join('\n'),
        ),
      )
    else if (event.type === 'model.picked') line(`> Auto picked ${event.model}: ${event.reason}`)
    else if (event.type === 'conversation.compacted') line('> Summarized the conversation')
    else if (event.type === 'context.attached')
      for (const { label, text, failed } of event.references)
        line(failed ? `> ${label} was left out. ${text}` : `> Using ${label}`)
    else if (event.type === 'tool.started' || event.type === 'tool.edited')
      line(`> ${toolVerbs[event.summary.kind].doing} ${event.summary.subject}`)
    else if (event.type === 'tool.finished' && (event.result.command || !event.result.ok)) {
      const { output, note } = event.result
      line(
        indent([...output.trimEnd().split('\n').slice(-SHOWN_OUTPUT_LINES), note].filter(Boolean).join('\n')),
      )
    }
  }
}
