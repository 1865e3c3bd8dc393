// To tell who wrote a line, every edit of its file is read once. Doing that as a long session goes on spares its reviewer the wait.

import pLimit from 'p-limit'
import { allCheckpoints, type Records } from '../checkpoints/checkpoints.ts'
import { type FileStep, readTransitions } from '../checkpoints/history.ts'
import { onCheckpoint } from '../checkpoints/on-checkpoint.ts'
import type { Workspaces } from '../checkpoints/workspaces.ts'
import { readStepLines } from './step-lines.ts'

const CHECKPOINTS_AT_ONCE = 64
/** With fewer edits than this among those, a file is as quickly read when it is opened. */
const LEAST_EDITS = 16

export function readHistoriesAhead({ log, settings }: Records, workspaces: Workspaces): void {
  const counts = new Map<string, number>()
  const inTurn = pLimit(1)

  async function read(id: string) {
    const { store } = await workspaces.trees(id)
    const moments = allCheckpoints(log, id).slice(-CHECKPOINTS_AT_ONCE)
    const steps = (await readTransitions(store, moments, 'canonicalTree')).flatMap((transition) =>
      [...transition.changes.values()].map((change): FileStep => [transition, change]),
    )
    const often = [...Map.groupBy(steps, ([, { path }]) => path)].filter(
      ([, own]) => own.length >= LEAST_EDITS,
    )
    // A formatter that runs at every step would otherwise start a git for each of its files.
    for (const [path, own] of often.slice(0, CHECKPOINTS_AT_ONCE / LEAST_EDITS))
      await readStepLines(store, path, own, settings.get('coppice.limits.diffBytes'))
  }

  onCheckpoint(log, ({ id }) => {
    const count = (counts.get(id) ?? 0) + 1
    counts.set(id, count)
    // What fails here is read again when it is asked for.
    if (count % CHECKPOINTS_AT_ONCE === 0) inTurn(() => read(id)).catch(() => {})
  })
}
