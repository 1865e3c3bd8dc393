import { Option } from 'commander'
import { isHookFailure } from '#shared/landing.ts'
import type { Problem } from '#shared/problem.ts'

/** Commander reads it as `verify: false`. */
export const noVerifyOption = () => new Option('--no-verify', "skip the repository's git hooks this once")

export function offerToSkipHooks(problem: Problem): never {
  if (isHookFailure(problem)) problem.message += ' To skip the hooks this once, add --no-verify.'
  throw problem
}
