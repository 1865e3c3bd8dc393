import { CoppiceError } from '#shared/problem.ts'
import type { Provider } from '#shared/providers.ts'
import { shorten } from '#shared/words.ts'

export function refusal(
  { name, key, baseUrl }: Provider,
  status: number,
  said: string,
  body?: string,
): CoppiceError {
  const error = (code: string, message: string) =>
    new CoppiceError(code, message, shorten(body || said, 4000))
  const words = shorten(said.trim().replace(/\.$/, ''), 300)
  // Google answers a bad key with 400.
  if (status === 401 || status === 403 || /API.key.(not.valid|invalid)/i.test(`${said} ${body}`)) {
    const fix =
      key.from === 'environment'
        ? `Correct ${key.variable} and restart Coppice, or connect it again in Settings`
        : 'Connect it again in Settings with a valid key'
    return error(
      'model-key-rejected',
      `${name} ${key.from === 'nowhere' ? 'needs a key' : 'rejected the key'} (${status}). ${fix}.`,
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
  if (status >= 500)
    return error(
      'model-server-error',
      `${name} had an error (${status}): ${words}. Retry, or choose another model.`,
    )
  if (/context.(length|size|window)|too long|too many tokens/i.test(said)) {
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
    `Could not reach ${name} at ${baseUrl}. Start the server or check the address and your network, then retry.`,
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
