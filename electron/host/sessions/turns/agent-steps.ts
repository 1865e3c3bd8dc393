import { setTimeout as sleep } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import { REQUEST_HEAD_START_MS } from '../../agents/harnesses/harness.ts'
import type { Records } from '../../workspace/checkpoints/checkpoints.ts'
import { saveCheckpoint } from '../../workspace/checkpoints/checkpoints.ts'
import type { FinishedCommand } from '../../workspace/checkpoints/doubt.ts'
import {
  type Ending,
  type OpenStep,
  type Transaction,
  transact,
} from '../../workspace/checkpoints/transaction.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import type { Step } from '../../workspace/checkpoints/writers.ts'
import { readRecordedReview, readReview } from '../../workspace/review/state.ts'

const COUNT_AFTER_MS = 100
const BETWEEN_COUNTS_MS = 1000

/** Checkpoints a turn's steps. `finish` looks at every file, whatever the steps took on trust. */
function agentSteps(context: Records, workspace: Workspace) {
  const step: Step = { by: 'agent', label: '' }
  let open: OpenStep | undefined
  let counting: NodeJS.Timeout | undefined
  let countedAt = 0
  let recording: { done: Promise<void>; hurry(): void } | undefined
  const count = () => {
    counting = undefined
    countedAt = Date.now()
    return transact(context, workspace, readRecordedReview)
  }
  /** Only the card needs the totals, so they are counted while the model thinks. A failure shows at the turn's end. */
  const countSoon = () => {
    counting ??= setTimeout(
      () => count().catch(() => {}),
      Math.max(COUNT_AFTER_MS, countedAt + BETWEEN_COUNTS_MS - Date.now()),
    )
  }
  const endOpenStep = (transaction: Transaction, how?: Ending) => {
    const ending = open && transaction.end(open, how)
    open = undefined
    return ending
  }
  return {
    finish: () =>
      transact(context, workspace, async (transaction) => {
        clearTimeout(counting)
        counting = undefined
        await readReview(transaction, await endOpenStep(transaction, { extent: 'all' }))
      }),
    async endStep(command?: FinishedCommand, label?: string) {
      if (!open) return
      const [noted, hurried] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()]
      const onNoted = () => {
        noted.resolve()
        return Promise.race([hurried.promise, sleep(REQUEST_HEAD_START_MS)])
      }
      const done = transact(context, workspace, async (transaction) => {
        step.label = label ?? step.label
        await endOpenStep(transaction, { command, onNoted })
        countSoon()
      })
      transact(context, workspace, (transaction) => transaction.prepareForStep()).catch(() => {})
      await Promise.race([noted.promise, done])
      recording = { done, hurry: hurried.resolve }
    },
    async recorded() {
      recording?.hurry()
      await recording?.done
    },
    beginStep: (label: string, traceable?: Step['isTraceable']) =>
      transact(context, workspace, async (transaction) => {
        await endOpenStep(transaction)
        step.label = label
        step.isTraceable = traceable
        open = await transaction.begin(step)
      }),
    cutStep: (label: string, command?: FinishedCommand, isIdle?: boolean) =>
      transact(context, workspace, async (transaction) => {
        if (!open) return
        const whole = step.label
        step.label = label
        // The step goes on, so what the journal misses is still found as its own.
        await transaction.end(open, { command, extent: isIdle ? 'journal' : undefined }).finally(() => {
          step.label = whole
          open = transaction.resume(step)
        })
        countSoon()
      }),
  }
}

/** A step spans every repository. The session's own goes last, so that its checkpoint names the others'. */
export function stepsAcross(
  context: Records,
  workspace: Workspace,
  parts: Workspace[],
): ReturnType<typeof agentSteps> {
  const [own, others] = [agentSteps(context, workspace), parts.map((part) => agentSteps(context, part))]
  if (parts.length === 0) return own
  const { log } = context
  const latestOf = ({ sessionId }: Workspace) => log.get(sessionId).workspace.latestCheckpointId
  async function inAll(label: string | undefined, work: (steps: typeof own) => Promise<void>) {
    const [before, ...beforeInParts] = [workspace, ...parts].map(latestOf)
    await Promise.all(others.map((steps) => work(steps).then(steps.recorded)))
    await work(own).then(own.recorded)
    if (
      label === undefined ||
      latestOf(workspace) !== before ||
      isDeepStrictEqual(parts.map(latestOf), beforeInParts)
    )
      return
    await transact(context, workspace, async (transaction) =>
      saveCheckpoint(log, workspace, await transaction.read(), { kind: 'step', label }),
    )
  }
  let begun = ''
  return {
    finish: () => inAll(begun, (steps) => steps.finish()),
    endStep: (command, label) => inAll(label ?? begun, (steps) => steps.endStep(command, label)),
    recorded: own.recorded,
    cutStep: (label, ...rest) => inAll(label, (steps) => steps.cutStep(label, ...rest)),
    beginStep(label, traceable) {
      begun = label
      return inAll(undefined, (steps) => steps.beginStep(label, traceable))
    },
  }
}
