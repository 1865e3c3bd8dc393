import { currentEvents } from '#shared/current-events.ts'
import type { Message } from '#shared/events.ts'
import { shorten } from '#shared/words.ts'
import { type Records, saveCheckpoint, saveCheckpointIfChanged } from '../checkpoints/checkpoints.ts'
import type { Workspace } from '../checkpoints/workspace.ts'
import type { Workspaces } from '../checkpoints/workspaces.ts'
import type { Harness } from '../harnesses/harness.ts'
import { readReview } from '../review/changes.ts'
import type { Approvals } from './approvals.ts'
import type { NetworkRequests } from './network-requests.ts'

export interface TurnContext extends Records {
  workspaces: Workspaces
  approvals: Approvals
  network: NetworkRequests
  harness: Harness
}

/** One turn: the worktree, a checkpoint, the next queued message if there is one, and the agent's work on it. */
export async function runTurn(context: TurnContext, id: string, stop: AbortSignal): Promise<void> {
  const { log, approvals, network } = context
  log.append(id, { type: 'turn.started' })
  const workspace = await context.workspaces.prepare(id)
  stop.throwIfAborted()
  await sendNextMessage(context, workspace)
  const over = new AbortController()
  const signal = AbortSignal.any([stop, over.signal])
  network.askDuring(id, signal)
  try {
    await context.harness.runTurn({
      session: log.get(id),
      workspace,
      signal,
      events: currentEvents(log.events(id)),
      emit: (event) => log.append(id, event),
      ask: (request, reason) => approvals.ask(id, request, reason, signal),
      takeBlockedHosts: () => network.takeBlocked(id),
      stepFinished: (label) => checkpointStep(context, workspace, label),
    })
  } finally {
    over.abort()
    await checkpointStep(context, workspace, 'End of turn')
  }
}

function sendNextMessage(context: TurnContext, workspace: Workspace): Promise<void> {
  const { log } = context
  return workspace.exclusive(async () => {
    const { snapshot } = await readReview(context, workspace)
    const [message] = log.get(workspace.sessionId).queue
    if (!message) return
    const checkpoint = await saveCheckpoint(log, workspace, snapshot, {
      kind: 'message',
      label: labelBefore(message),
    })
    log.append(workspace.sessionId, { type: 'message.sent', message, checkpointId: checkpoint.id })
  })
}

function labelBefore({ text }: Message): string {
  return `Before “${shorten(text.trim().replace(/\s+/g, ' '), 60)}”`
}

function checkpointStep(context: TurnContext, workspace: Workspace, label: string): Promise<void> {
  return workspace.exclusive(async () => {
    const { snapshot } = await readReview(context, workspace)
    await saveCheckpointIfChanged(context.log, workspace, snapshot, { kind: 'step', label })
  })
}
