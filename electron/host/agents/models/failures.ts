import { parse } from 'jsonc-parser'
import { CoppiceError } from '#shared/problem.ts'
import type { Provider } from '#shared/providers.ts'
import { isCloud } from '#shared/providers.ts'
import { START_AFRESH } from '#shared/wording.ts'
import { shorten } from '#shared/words.ts'
import { networkAdvice } from '../../base/network/proxy.ts'

/** A provider's refusal, with what it said about trying again. */
export class Refusal extends CoppiceError {
  retryAfterMs?: number
}

export const KEY_ADVICE = 'Connect it again in Settings with a valid key.'

export const isOverflow = (said: string) =>
  /context.(length|size|window|limit)|(prompt|input|messages?) (is |are )?too long|too many tokens|exceeds the maximum number of tokens|reduce the length/i.test(
    said,
  )

// Providers disagree on the status for each of these, so their words decide. Google answers a bad key with 400.
const BILLING =
  /insufficient[_ ](quota|credits?|balance|funds)|credit balance|billing_?(disabled|error|not_active|hard_limit)|requires billing|payment (instrument|required)/i
const NO_TOOLS =
  /(not|n't) support (tool|function)|support tool use|(tool|function)[_ ](use|call\w*) is not (supported|enabled)|enable-auto-tool-choice|requires --jinja/i
const BAD_KEY =
  /API.key.(is )?(not.valid|invalid|expired)|(invalid|incorrect).(x-)?(api|subscription).key|security token included in the request is|UnrecognizedClient|ExpiredToken|InvalidSignature/i
const NO_ACCESS =
  /(not|n't) have access|no access|must be verified|not authorized to|insufficient permissions|use case details/i

/** The message in an error's body, which a gateway may have wrapped around its provider's. */
function wordsIn(body = ''): string | undefined {
  const [said] = [parse(body)].flat()
  const { error = said } = Object(said)
  const { message = error, metadata } = Object(error)
  if (typeof message !== 'string' || !/^\s*[{[]/.test(body)) return undefined
  return typeof metadata?.raw === 'string' ? (wordsIn(metadata.raw) ?? metadata.raw) : message
}

/** Retry-After is seconds or a date. OpenAI adds a finer header, and Google puts the delay in the body. */
function retryDelay(headers: Record<string, string> = {}, body = ''): number | undefined {
  const after = headers['retry-after'] ?? /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1] ?? ''
  const delays = [
    Number.parseFloat(headers['retry-after-ms'] ?? ''),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
  ]
  const delay = delays.find(Number.isFinite)
  return delay && Math.max(0, delay)
}

export function refusal(
  { name, kind, key, baseUrl }: Provider,
  status: number,
  said: string,
  body?: string,
  headers?: Record<string, string>,
): Refusal {
  const error = (code: string, message: string) =>
    Object.assign(new Refusal(code, message, shorten(body || said, 4000)), {
      retryAfterMs: retryDelay(headers, body),
    })
  const words = shorten((wordsIn(body) ?? said).trim().replace(/\.$/, ''), 300)
  const all = `${said} ${body} ${headers?.['x-amzn-errortype']}`
  if (status === 402 || BILLING.test(all))
    return error(
      'model-billing',
      `${name} has no credit or billing for this: ${words}. Check your account there, then retry.`,
    )
  if (NO_TOOLS.test(all))
    return error(
      'model-no-tools',
      `${name} cannot call tools with this model: ${words}. Choose a model that can, or turn that on in the server.`,
    )
  if (
    BAD_KEY.test(all) ||
    (status === 401 && !NO_ACCESS.test(all)) ||
    (status === 403 && key.from === 'nowhere' && !isCloud(kind))
  ) {
    const isLogin = isCloud(kind) && key.from === 'nowhere'
    const fix = isLogin
      ? 'Sign in to it again, then retry.'
      : key.from === 'environment'
        ? `${KEY_ADVICE} Or correct ${key.variable}, ${START_AFRESH}.`
        : KEY_ADVICE
    const what = isLogin ? 'rejected the login' : key.from === 'nowhere' ? 'needs a key' : 'rejected the key'
    return error('model-key-rejected', `${name} ${what} (${status}): ${words}. ${fix}`)
  }
  if (status === 403 || (status < 429 && NO_ACCESS.test(all)))
    return error(
      'model-no-access',
      `${name} gives this account no access (${status}): ${words}. Ask for access there, or choose another model.`,
    )
  if (status === 404 || /model identifier is invalid|not a valid model/i.test(all)) {
    const check = /model|deployment/i.test(words) ? '' : `, and that ${baseUrl} is the API root`
    return error(
      'model-not-found',
      `${name} does not know this model or address (${status}): ${words}. Check the model's id${check}.`,
    )
  }
  if (status === 429)
    return error(
      'model-rate-limited',
      `${name} is limiting requests: ${words}. Wait or check your plan, then retry.`,
    )
  if ((status >= 500 && !isOverflow(`${said} ${words}`)) || status === 408 || status === 409)
    return error(
      'model-server-error',
      `${name} had an error (${status}): ${words}. Retry, or choose another model.`,
    )
  if (status === 413 || isOverflow(`${said} ${words}`)) {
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
