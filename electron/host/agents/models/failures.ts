import { CoppiceError } from '#shared/problem.ts'
import type { Provider } from '#shared/providers.ts'
import { START_AFRESH } from '#shared/wording.ts'
import { shorten } from '#shared/words.ts'
import { networkAdvice } from '../../base/network/proxy.ts'

/** A provider's refusal, with what it said about trying again. */
export class Refusal extends CoppiceError {
  retryAfterMs?: number
  /** Such as an account with no credit, which waiting does not fix. */
  lasting = false
}

export const KEY_ADVICE = 'Connect it again in Settings with a valid key.'

export const isOverflow = (said: string) =>
  /context.(length|size|window|limit)|(prompt|input|messages?) (is |are )?too long|too many tokens|exceeds the maximum number of tokens|reduce the length/i.test(
    said,
  )

/** Retry-After is seconds or a date. OpenAI adds a finer header, and Google puts the delay in the body. */
export function retryDelay(headers: Record<string, string> = {}, body = ''): number | undefined {
  const after = headers['retry-after'] ?? /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1] ?? ''
  const delays = [
    Number.parseFloat(headers['retry-after-ms'] ?? ''),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
  ]
  const delay = delays.find(Number.isFinite)
  return delay && Math.max(0, delay)
}

export function refusal(
  { name, key, baseUrl }: Provider,
  status: number,
  said: string,
  body?: string,
  headers?: Record<string, string>,
): Refusal {
  const error = (code: string, message: string) =>
    Object.assign(new Refusal(code, message, shorten(body || said, 4000)), {
      retryAfterMs: retryDelay(headers, body),
      lasting: /insufficient_quota/.test(body ?? ''),
    })
  const words = shorten(said.trim().replace(/\.$/, ''), 300)
  // Google answers a bad key with 400.
  if (status === 401 || status === 403 || /API.key.(not.valid|invalid)/i.test(`${said} ${body}`)) {
    const fix =
      key.from === 'environment' ? `${KEY_ADVICE} Or correct ${key.variable}, ${START_AFRESH}.` : KEY_ADVICE
    return error(
      'model-key-rejected',
      `${name} ${key.from === 'nowhere' ? 'needs a key' : 'rejected the key'} (${status}). ${fix}`,
    )
  }
  if (status === 404) {
    return error(
      'model-not-found',
      `${name} does not know this model or address (404). Check the model's id, and that ${baseUrl} is the API root.`,
    )
  }
  if (status === 429)
    return error(
      'model-rate-limited',
      `${name} is limiting requests: ${words}. Wait or check your plan, then retry.`,
    )
  if ((status >= 500 && !isOverflow(said)) || status === 408 || status === 409)
    return error(
      'model-server-error',
      `${name} had an error (${status}): ${words}. Retry, or choose another model.`,
    )
  if (status === 413 || isOverflow(said)) {
    return error(
      'model-context-full',
      `The conversation no longer fits the model: ${words}. Restore an earlier checkpoint, or choose a model with a larger context.`,
    )
  }
  return error(
    'model-refused',
    `${name} refused the request (${status}): ${words}. Choose another model, or change the message.`,
  )
}

export function unreachable({ name, baseUrl }: Provider, error: unknown): CoppiceError {
  return new CoppiceError(
    'model-unreachable',
    `Could not reach ${name} at ${baseUrl}. ${networkAdvice(baseUrl, error) ?? 'Start the server or check the address and your network, then retry.'}`,
    causeChain(error),
  )
}

export function brokenReply({ name }: Provider, error: unknown): CoppiceError {
  return new CoppiceError(
    'model-stream-broken',
    `The reply from ${name} broke off before it was complete. Check that the server is still running, then retry.`,
    causeChain(error),
  )
}

function causeChain(error: unknown): string | undefined {
  if (!(error instanceof Error)) return typeof error === 'object' ? JSON.stringify(error) : error?.toString()
  return [error.message, causeChain(error.cause)].filter(Boolean).join('\n')
}
