import { z } from 'zod'
import { CoppiceError } from '#shared/problem.ts'
import { START_AFRESH } from '#shared/wording.ts'
import { shorten } from '#shared/words.ts'
import type { KnownTarget } from '../../targets/targets.ts'

const AUTH_REQUIRED = -32000
const SIGNED_OUT =
  /\b401\b|\bunauthori[sz]ed\b|not (logged|signed) in|\/login\b|(sign|log) in again|invalid.{0,10}api.key/i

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
  if (code === AUTH_REQUIRED || (SIGNED_OUT.test(said) && !said.includes('MCP')))
    return new CoppiceError('agent-login', `${target.name} is not signed in. ${howToSignIn(target)}`, said)
  return new CoppiceError('agent-failed', `${target.name} failed: ${shorten(said, 600)}`, stderr)
}

function howToSignIn({ id, recipe }: KnownTarget): string {
  return recipe
    ? `Press Sign in, or run \`coppice login ${id}\` in a terminal, and then retry. Or set ${recipe.signIn.variable} in your shell profile, ${START_AFRESH}.`
    : `Sign in with the program itself, in a terminal. Then name its login file under "writable", or its key under "variables", in its entry of coppice.targets, and retry.`
}
