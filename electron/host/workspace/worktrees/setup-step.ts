import { messageOf } from '#shared/problem.ts'
import type { MissingItem, Readiness } from '#shared/worktree.ts'
import { GitError } from '../../base/git/run.ts'

/** What one step of preparing a worktree is given. */
export interface SetupStep {
  /** Aborts when the user skips the step or stops the session. */
  signal: AbortSignal
  /** A folder that only the host writes, where things are built before they are moved into the worktree. */
  staging: string
  /** Says what is being done now. */
  report(label: string, about?: { required?: boolean }): void
  /** Takes what the program doing it prints. */
  output(text: string): void
}

export const nothingToDo = (): Readiness => ({ done: [], missing: [] })

export function lackFrom(
  error: unknown,
  { signal }: SetupStep,
  what: Pick<MissingItem, 'kind' | 'subject'>,
): MissingItem {
  if (signal.aborted) return { ...what, reason: 'Skipped.' }
  return error instanceof GitError
    ? { ...what, reason: `Git said: ${error.reason}.`, detail: error.output }
    : { ...what, reason: messageOf(error) }
}
