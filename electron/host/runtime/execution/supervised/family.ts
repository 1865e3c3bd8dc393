// This folder runs in the supervisor.
import { withDescendants } from '../../../base/platform/descendants.ts'
import { platform } from '../../../base/platform/index.ts'

/** Every command's processes carry this, so one that has left its session and lost its parent is still found. */
export const MARK_VARIABLE = 'COPPICE_COMMAND'

/** The processes in the sessions of `leaders`, those whose mark starts with `mark`, and all their descendants. */
export function family(leaders: number[], mark: string): number[] {
  const all = platform.processes.live()
  const { environmentOf } = platform.processes
  const found = all.filter(
    (one) => leaders.includes(one.session) || environmentOf(one).includes(`${MARK_VARIABLE}=${mark}`),
  )
  return withDescendants(found, all).map(({ pid }) => pid)
}
