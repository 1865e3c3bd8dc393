import { type Capabilities, capabilitiesOf } from '#shared/capabilities.ts'
import { eventsOfChat } from '#shared/chats.ts'
import { currentEvents } from '#shared/current-events.ts'
import type { LoggedEvent, Message } from '#shared/events.ts'
import { shorten } from '#shared/words.ts'
import type { Harness, Turn } from '../../agents/harnesses/harness.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Execution } from '../../runtime/execution/execution.ts'
import type { RuleBook } from '../../runtime/policy/rule-book.ts'
import { saveCheckpoint } from '../../workspace/checkpoints/checkpoints.ts'
import { requireUninterrupted } from '../../workspace/checkpoints/interruption.ts'
import { transact } from '../../workspace/checkpoints/transaction.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import type { Workspaces } from '../../workspace/checkpoints/workspaces.ts'
import { readReview } from '../../workspace/review/state.ts'
import type { Authorizer } from '../approvals/authorizer.ts'
import type { BlockedReports } from '../approvals/blocked.ts'
import type { NetworkRequests } from '../approvals/network-requests.ts'
import { mayChangeFiles } from '../lifecycle/in-checkout.ts'
import type { Preparation } from '../lifecycle/preparation.ts'
import { stepsAcross } from './agent-steps.ts'
import { askForTasks } from './agent-tasks.ts'
import { askAgain } from './ask-again.ts'
import { checkAfterTurn } from './checks.ts'
import { withCurrentLines } from './commented-files.ts'
import { outlookOf } from './outlook.ts'
import { checkpointParts, openParts } from './parts.ts'

export interface TurnContext {
  log: SessionLog
  settings: Settings
  repositories: RepositoryTable
  rules: RuleBook
  workspaces: Workspaces
  execution: Execution
  authorizer: Authorizer
  network: NetworkRequests
  preparation: Preparation
  blocked: BlockedReports
  harnesses: Record<Capabilities['harness'], () => Promise<Harness>>
  attachContext(turn: Turn): Promise<void>
}

/**
 * One turn: the worktree, a checkpoint, the next queued message if there is one, the agent's work on it, and the checks.
 * A fork or an unarchived session that has no message gets only the worktree, and whatever the cloud still has of it.
 */
export async function runTurn(
  context: TurnContext,
  id: string,
  stop: AbortSignal,
  wakeLater: Turn['wakeLater'],
): Promise<void> {
  const { log, authorizer, network } = context
  context.settings.requireUnderstood(context.repositories.get(log.get(id).workspace.repositoryId))
  log.reserve.hold()
  const onlyChecks = log.get(id).workspace.checksWanted
  const wasPrepared = log.append(id, { type: 'turn.started' }).workspace.readiness !== undefined
  await askAgain(context, id, stop)
  const over = new AbortController()
  const signal = AbortSignal.any([stop, over.signal])
  network.askDuring(id, signal)
  const harnessNow = () => context.harnesses[capabilitiesOf(log.get(id).chat.target).harness]()
  const open = async () => {
    const outlook = outlookOf(context, id, signal)
    // Whatever goes wrong here does so again in the turn, which reports it.
    if (outlook)
      await harnessNow()
        .then((harness) => harness.anticipate?.(outlook))
        .catch(() => {})
    const prepared = await context.preparation.prepare(id, signal)
    const others = await openParts(context, id)
    for (const one of [prepared, ...others]) await requireUninterrupted(one, 'sandbox', 'operation')
    return [prepared, others] as const
  }
  const [workspace, parts] = await open().catch((error) => {
    over.abort()
    throw error
  })
  const { finish, ...steps } = stepsAcross(context, workspace, parts)
  try {
    stop.throwIfAborted()
    const goesOn = (wasPrepared && !log.get(id).partOf) || log.get(id).chat.cloud?.state === 'waiting'
    const hasWork = (await sendNextMessage(context, workspace, parts)) || (goesOn && !onlyChecks)
    const turn: Turn = {
      session: log.get(id),
      latest: () => log.get(id),
      workspace,
      parts,
      signal,
      events: conversationReader(log, id),
      emit(event) {
        log.append(id, event)
        if (event.type === 'tool.finished') void context.preparation.refreshMissing(id)
      },
      rules: () => context.rules.forSession(id),
      authorize: (permissionRequest) => authorizer.authorize(id, permissionRequest, signal),
      ask: (request, reason, isNeeded) =>
        steps.recorded().then(() => authorizer.ask(id, request, reason, signal, isNeeded)),
      wakeLater,
      tasks: (request) => askForTasks(context, turn, request),
      takeSteering: () => takeSteering(context, turn),
      takeBlocked: (ran) => context.blocked.take(id, ran),
      hosts: {
        allowOnce: (destination) => network.allowOnce(id, destination),
        askOnlyWhen: (isWanted) => network.askOnlyWhen(id, isWanted),
      },
      ...steps,
    }
    if (hasWork) {
      await context.attachContext(turn)
      const harness = await harnessNow()
      await harness.runTurn(turn)
    }
    if (!hasWork && !log.get(id).workspace.checksWanted) return
    await finish()
    network.askOnlyWhen(id, () => true)
    await checkAfterTurn(context, workspace, signal)
    for (const part of hasWork ? parts : [])
      await context.execution.keepOpen(part.sessionId, () => checkAfterTurn(context, part, signal))
  } finally {
    over.abort()
    await finish()
    await context.preparation.refreshMissing(id)
  }
}

/** No restore happens during a turn, so after the first read new events only add to the conversation. */
function conversationReader(log: SessionLog, id: string): () => LoggedEvent[] {
  let events: LoggedEvent[] | undefined
  let read = 0
  return () => {
    if (events && read === log.get(id).seq) return events
    const { chat } = log.get(id)
    events =
      events?.concat(eventsOfChat(log.events(id, read), chat)) ??
      eventsOfChat(currentEvents(log.events(id)), chat)
    read = log.get(id).seq
    return events
  }
}

const steers = ({ steer, command }: Message) => steer && !command

async function takeSteering(context: TurnContext, turn: Turn): Promise<boolean> {
  // The message then stays queued, for a turn that says what is wrong.
  if (!context.settings.isUnderstood(turn.workspace.worktree.repository)) return false
  // One that is for another agent than Ask needs a worktree, and so a turn of its own.
  const isDue = (message: Message) =>
    steers(message) && !(turn.latest().workspace.onlyReads && mayChangeFiles(turn.latest().chat, message))
  let taken = false
  while (
    turn.latest().chat.queue.some(isDue) &&
    (await sendNextMessage(context, turn.workspace, turn.parts, isDue))
  ) {
    await context.attachContext(turn)
    taken = true
  }
  return taken
}

async function sendNextMessage(
  context: TurnContext,
  workspace: Workspace,
  parts: Workspace[],
  isDue: (message: Message) => unknown = () => true,
): Promise<boolean> {
  const { log } = context
  const next = log.get(workspace.sessionId).chat.queue.find(isDue)
  if (next) await checkpointParts(context, parts, { kind: 'message', label: labelBefore(next) })
  return transact(context, workspace, async (transaction) => {
    const snapshot = await transaction.read()
    await readReview(transaction)
    const message = log.get(workspace.sessionId).chat.queue.find(isDue)
    if (!message) return false
    const checkpoint = await saveCheckpoint(log, workspace, snapshot, {
      kind: 'message',
      label: labelBefore(message),
    })
    const sent = await withCurrentLines(message, workspace.worktree.path)
    log.append(workspace.sessionId, { type: 'message.sent', message: sent, checkpointId: checkpoint.id })
    return true
  })
}

function labelBefore({ text }: Message): string {
  return `Before “${shorten(text.trim().replace(/\s+/g, ' '), 60)}”`
}
