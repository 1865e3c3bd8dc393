// `CheckResult` is stored in users' databases.
import type { Problem } from './problem.ts'
import { count, listed } from './words.ts'

export interface CheckResult {
  command: string
  /** The canonical tree that it ran on. */
  tree: string
  /** One that `changed` the files says nothing about them, as they were or as they are. */
  outcome: 'passed' | 'failed' | 'changed'
  durationMs: number
}

export interface CheckSettings {
  commands: string[]
  whenTurnEnds: boolean
  fixAttempts: number
}

export interface CheckStanding {
  command: string
  state: CheckResult['outcome'] | 'stale' | 'not-run'
}

/** What is known of each of the repository's checks on exactly `tree`. */
export function checksOn(commands: string[], results: CheckResult[] = [], tree?: string): CheckStanding[] {
  return commands.map((command) => {
    const own = results.filter((result) => result.command === command)
    const result =
      own.findLast((one) => one.tree === tree) ?? own.slice(-1).find(({ outcome }) => outcome === 'changed')
    return { command, state: result?.outcome ?? (own.length > 0 ? 'stale' : 'not-run') }
  })
}

export function problemOfChecks(checks: CheckStanding[]): Problem | undefined {
  const { state, text } = summarizeChecks(checks)
  return state === 'passed' ? undefined : { code: `check-${state}`, message: `${text}.` }
}

/** The worst of them, in a line. */
export function summarizeChecks(checks: CheckStanding[]): { state: CheckStanding['state']; text: string } {
  const named = (state: CheckStanding['state']) =>
    listed(
      checks.flatMap((one) => (one.state === state ? `\`${one.command}\`` : [])),
      2,
    )
  if (named('failed')) return { state: 'failed', text: `${named('failed')} failed on these files` }
  if (named('changed'))
    return { state: 'changed', text: `${named('changed')} changed the files while it ran` }
  if (named('stale')) return { state: 'stale', text: 'Checks are stale: the files have changed since' }
  const unrun = checks.filter(({ state }) => state === 'not-run').length
  if (unrun > 0)
    return {
      state: 'not-run',
      text: unrun > 1 ? `${unrun} checks have not run` : `${named('not-run')} has not run`,
    }
  return { state: 'passed', text: `${count(checks.length, 'check')} passed on these exact files` }
}
