// What has changed behind Coppice's back: looked for before a call that depends on it, and named when one fails.
import { CoppiceError, toProblem } from '#shared/problem.ts'
import { missingBaseOf, type Session } from '#shared/session.ts'
import { findLostCheckpoints } from '../../sessions/lifecycle/lost-checkpoints.ts'
import type { ApiContext } from './implementer.ts'

const NEEDS_BASE = /^(delivery|landing)\.|^worktrees\.(delete|hasUnmergedWork)$|^sessions\.get$/
const NEEDS_EVERY_BASE = /^(sessions\.list|worktrees\.check)$/

function sessionsNamed({ log }: ApiContext, input: unknown): Session[] {
  const { id, ids = [id] } = Object(input)
  const prefixes = [ids].flat().filter((prefix) => prefix && typeof prefix === 'string')
  return log.list().filter((session) => prefixes.some((prefix) => session.id.startsWith(prefix)))
}

export async function followBases(context: ApiContext, call: string, input: unknown): Promise<void> {
  if (NEEDS_EVERY_BASE.test(call)) await context.baseNames.check()
  else if (NEEDS_BASE.test(call)) await context.baseNames.check(sessionsNamed(context, input))
}

/** The problem behind an error of git's or SQLite's, or else that error. */
export async function causeOf(context: ApiContext, error: unknown, input: unknown): Promise<unknown> {
  const damage = context.backups.explain(error)
  if (damage) return damage
  const { code } = toProblem(error)
  for (const session of sessionsNamed(context, input)) {
    const problem = ['git-failed', 'unexpected'].includes(code)
      ? await findLostCheckpoints(context, session.id).catch(() => undefined)
      : ['base-not-local', 'base-not-found'].includes(code) && !Object(input).base && missingBaseOf(session)
    if (problem) return new CoppiceError(problem.code, problem.message)
  }
  return error
}
