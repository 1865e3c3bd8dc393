// Puts what has gone wrong with a server into words.
import { ProtocolError } from '@modelcontextprotocol/client'
import { CoppiceError, messageOf } from '#shared/problem.ts'
import { count, shorten } from '#shared/words.ts'
import { maskSecrets } from '../../base/secrets/mask.ts'
import { SupervisedTransport } from './stdio.ts'
import type { ServerTransport } from './transports.ts'
import type { ResolvedConfig } from './variables.ts'

const statusOf = (error: unknown) => (error as { status?: number }).status

/** A server that answers may report a failed fetch of its own, in the same words. */
const isUnreachable = (error: unknown) =>
  !(error instanceof ProtocolError) && !statusOf(error) && messageOf(error).includes('fetch failed')

/** The server no longer knows the session. */
const isExpired = (error: unknown) => statusOf(error) === 400 || statusOf(error) === 404

/** Whether the next call has to begin another session. */
export const isLost = (error: unknown) => isUnreachable(error) || isExpired(error)

const problem = (code: string, message: string, detail = '') =>
  new CoppiceError(code, maskSecrets(message), maskSecrets(detail) || undefined)

export function warningOf(transport?: ServerTransport): string | undefined {
  return transport instanceof SupervisedTransport && transport.junk
    ? `It wrote “${maskSecrets(transport.junk)}” to standard output, which is for messages only. It should log to standard error.`
    : undefined
}

/** What a stdio server has printed often says why. */
function withOutput(code: string, message: string, transport?: ServerTransport): CoppiceError {
  const printed = transport instanceof SupervisedTransport ? transport.printed.trim() : ''
  return problem(code, [message, warningOf(transport)].filter(Boolean).join(' '), printed)
}

export function explainSilence(
  name: string,
  transport: ServerTransport | undefined,
  seconds: number,
  limit: string,
): CoppiceError {
  const message = `${name} did not answer in ${count(seconds, 'second')}, the limit in coppice.limits.${limit}.`
  return withOutput('mcp-silent', message, transport)
}

export function explainFailure(
  {
    name,
    config,
    transport,
    isOpen,
  }: { name: string; config: ResolvedConfig; transport?: ServerTransport; isOpen: boolean },
  error: unknown,
): CoppiceError {
  if (transport instanceof SupervisedTransport && transport.ending)
    return withOutput('mcp-failed', `${name} ${transport.ending}.`, transport)
  const status = statusOf(error)
  const words = shorten(messageOf(error).replace(/\.$/, ''), 1000)
  const code = isOpen && isExpired(error) ? 'mcp-expired' : 'mcp-failed'
  const because = (cause: string) => problem(code, `${name} ${cause}.`, status ? words : '')
  if (isUnreachable(error)) return because(`could not be reached at ${URL.parse(config.url ?? '')?.host}`)
  if (status === 401 || status === 403)
    return because(`refused the login (${status}). Check its headers, or sign in again`)
  return because(status ? `answered with HTTP ${status}` : `failed: ${words}`)
}
