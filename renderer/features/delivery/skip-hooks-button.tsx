import { isHookFailure } from '#shared/landing.ts'
import type { Problem } from '#shared/problem.ts'
import { Button } from '../../ui/button.tsx'

/** Shown only where a hook has failed. */
export function SkipHooksButton({ problem, onClick }: { problem?: Problem; onClick(): void }) {
  if (!problem || !isHookFailure(problem)) return null
  return (
    <Button title="Tries again and runs no git hook, as --no-verify does" onClick={onClick}>
      Skip hooks this once
    </Button>
  )
}
