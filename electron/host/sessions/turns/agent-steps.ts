import { isDeepStrictEqual } from 'node:util'
import type { Records } from '../../workspace/checkpoints/checkpoints.ts'
import { saveCheckpoint } from '../../workspace/checkpoints/checkpoints.ts'
import type { FinishedCommand } from '../../workspace/checkpoints/doubt.ts'
import { type OpenStep, type Transaction, transact } from '../../workspace/checkpoints/transaction.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import type { Step } from '../../workspace/checkpoints/writers.ts'
import { readRecordedReview, readReview } from '../../workspace/review/state.ts'

const COUNT_AFTER_MS = 100
const BETWEEN_COUNTS_MS = 1000

/** Checkpoints a turn's steps. `finish` looks at every file, whatever the steps took on trust. */
function agentSteps(context: Records, workspace: Workspace) {
  let isTraceable: (() => boolean) | undefined
  const step: Step = {
    by: 'agent',
    label: '',
    get isTraceable() {
      return isTraceable?.()
    },
  }
  let open: OpenStep | undefined
  let counting: NodeJS.Timeout | undefined
  let countedAt = 0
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
  const endOpenStep = (transaction: Transaction, command?: FinishedCommand) => {
    const ending = open && transaction.end(open, command)
    open = undefined
    return ending
  }
  return {
    finish: () =>
      transact(context, workspace, async (transaction) => {
        clearTimeout(counting)
        counting = undefined
        isTraceable = undefined
        await readReview(transaction, await endOpenStep(transaction))
      }),
    async endStep(command?: FinishedCommand, label?: string) {
      if (!open) return
      await transact(context, workspace, async (transaction) => {
        step.label = label ?? step.label
        await endOpenStep(transaction, command)
        countSoon()
      })
    },
    beginStep: (label: string, traceable?: () => boolean) =>
      transact(context, workspace, async (transaction) => {
        await endOpenStep(transaction)
        step.label = label
        isTraceable = traceable
        open = await transaction.begin(step)
      }),
    cutStep: (label: string, command?: FinishedCommand) =>
      transact(context, workspace, async (transaction) => {
        if (!open) return
        const whole = step.label
        step.label = label
        await transaction.end(open, command).finally(() => {
          step.label = whole
          open = transaction.resume(step)
        })
        await readReview(transaction)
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
    await Promise.all(others.map(work))
    await work(own)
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
    cutStep: (label, command) => inAll(label, (steps) => steps.cutStep(label, command)),
    beginStep(label, traceable) {
      begun = label
      return inAll(undefined, (steps) => steps.beginStep(label, traceable))
    },
  }
}
