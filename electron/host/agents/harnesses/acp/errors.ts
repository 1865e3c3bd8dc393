import { z } from 'zod'
import { CoppiceError } from '#shared/problem.ts'
import { START_AFRESH } from '#shared/wording.ts'
import { shorten } from '#shared/words.ts'
import { hasLogin } from '../../targets/login-store.ts'
import type { KnownTarget } from '../../targets/targets.ts'

const AUTH_REQUIRED = -32000
const SIGNED_OUT =
  /\b401\b|\bunauthori[sz]ed\b|not (logged|signed) in|\/login\b|(sign|log) in again|token refresh failed: 40|invalid.{0,10}api.key/i

const details = z
  .union([
    z.string(),
    z.object({ message: z.string() }).transform(({ message }) => message),
    z.object({ details: z.string() }).transform(({ details }) => details),
  ])
  .catch('')

/** An error that an agent answered with, in the user's terms. */
export function explainError(
  target: KnownTarget,
  { code, message, data }: { code?: number; message: string; data?: unknown },
  stderr?: string,
): CoppiceError {
  const said = details.parse(data) || message.replace(/^Internal error: /, '')
  const login = target.recipe?.login
  const lacksLogin = login?.lacking?.test(said) && !hasLogin(target.loginStore, login)
  if (code === AUTH_REQUIRED || lacksLogin || (SIGNED_OUT.test(said) && !said.includes('MCP')))
    return notSignedIn(target, said)
  return new CoppiceError('agent-failed', `${target.name} failed: ${shorten(said, 600)}`, stderr)
}

export function notSignedIn({ id, name, recipe }: KnownTarget, detail?: string): CoppiceError {
  const advice = recipe
    ? `Coppice keeps a login of its own, so that no session can sign you out elsewhere. Press Sign in, or run \`coppice login ${id}\` in a terminal, and then retry. Or set ${recipe.login.variable} in your shell profile, ${START_AFRESH}.`
    : `Sign in with the program itself, in a terminal. Then name its login file under "writable", or its key under "variables", in its entry of coppice.targets, and retry.`
  return new CoppiceError('agent-login', `${name} is not signed in. ${advice}`, detail)
}
