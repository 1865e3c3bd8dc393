import { APICallError, StreamProviderError } from 'ai'
import { CoppiceError, messageOf } from '#shared/problem.ts'
import type { Provider } from '#shared/providers.ts'
import { brokenReply, isOverflow, refusal, unreachable } from './failures.ts'

/** Turns whatever the SDK threw into a message that names the cause. */
export function explain(provider: Provider, error: unknown): Error {
  if (error instanceof CoppiceError) return error
  if (APICallError.isInstance(error)) {
    const { statusCode, message, responseBody, responseHeaders } = error
    if (statusCode === undefined) return unreachable(provider, error)
    if (statusCode >= 400) return refusal(provider, statusCode, message, responseBody, responseHeaders)
  }
  // Some errors come inside a stream that began with status 200.
  const said = (error as { message?: string } | undefined)?.message ?? messageOf(error)
  if (isOverflow(said)) return refusal(provider, 400, said)
  if (StreamProviderError.isInstance(error) && (error.statusCode ?? 0) >= 400)
    return refusal(provider, error.statusCode as number, said)
  return brokenReply(provider, error)
}
