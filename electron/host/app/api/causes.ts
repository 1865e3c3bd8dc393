// What has changed behind Coppice's back: looked for before a call that depends on it, and named when one fails.

import { CoppiceError, toProblem } from '#shared/problem.ts'
import { missingBaseOf, type Session } from '#shared/session.ts'
import { findLostCheckpoints } from '../../sessions/lifecycle/lost-checkpoints.ts'
import type { Call } from '../remotes/call.ts'
import type { ApiContext } from './implementer.ts'

function sessionsNamed({ log }: ApiContext, { sessionIds }: Call): Session[] {
  return log.list().filter(({ id }) => sessionIds.some((prefix) => id.startsWith(prefix)))
}

export async function followBases(context: ApiContext, call: Call): Promise<void> {
  if (call.route.checksBase === 'all') await context.baseNames.check()
  else if (call.route.checksBase) {
    await context.baseNames.check(sessionsNamed(context, call))
    await context.stacks.follow(sessionsNamed(context, call))
  }
}

/** The problem behind an error of git's or SQLite's, or else that error. */
export async function causeOf(context: ApiContext, error: unknown, call: Call): Promise<unknown> {
  const damage = context.backups.explain(error)
  if (damage) return damage
  const { code } = toProblem(error)
  for (const session of sessionsNamed(context, call)) {
    const problem = ['git-failed', 'unexpected'].includes(code)
      ? await findLostCheckpoints(context, session.id).catch(() => undefined)
      : ['base-not-local', 'base-not-found'].includes(code) &&
        !Object(call.input).base &&
        missingBaseOf(session)
    if (problem) return new CoppiceError(problem.code, problem.message)
  }
  return error
}
