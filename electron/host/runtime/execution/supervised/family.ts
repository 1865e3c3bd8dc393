// This folder runs in the supervisor.
import { platform } from '../../../base/platform/index.ts'

/** Every command's processes carry this, so one that has left its session and lost its parent is still found. */
export const MARK_VARIABLE = 'COPPICE_COMMAND'

/** The processes in the sessions of `leaders`, those whose mark starts with `mark`, and all their descendants. */
export function family(leaders: number[], mark: string): number[] {
  const all = platform.processes.live()
  const { environmentOf } = platform.processes
  const found = new Set(
    all.filter(
      (one) => leaders.includes(one.session) || environmentOf(one).includes(`${MARK_VARIABLE}=${mark}`),
    ),
  )
  for (const { entry } of found) for (const other of all) if (other.parent === entry) found.add(other)
  return [...found].map(({ pid }) => pid)
}
