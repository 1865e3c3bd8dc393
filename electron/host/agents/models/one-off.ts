// A request with no tools and no history.

import { AUTO, type Exchange } from '#shared/local-agent.ts'
import type { Session } from '#shared/session.ts'
import { maskSecrets } from '../../base/secrets/mask.ts'
import { tagged } from './conversation.ts'
import type { Exchanges } from './exchanges.ts'
import type { Providers } from './providers.ts'
import type { Reply, ReplyRequest } from './request-reply.ts'

const TIMEOUT_MS = 180_000

export interface OneOff extends Pick<ReplyRequest, 'instructions' | 'onText'> {
  /** Each is put between tags of its name. */
  parts: Record<string, string | undefined>
  signal?: AbortSignal
}

export async function requestOnce(
  providers: Providers,
  model: string,
  { parts, signal, ...request }: OneOff,
  through: typeof fetch,
): Promise<Reply> {
  const { requestReply } = await import('./request-reply.ts')
  const text = Object.entries(parts)
    .flatMap(([name, value]) => (value ? tagged(name, value) : []))
    .join('\n\n')
  return requestReply(
    {
      ...request,
      model: await providers.resolve(model),
      conversation: [{ role: 'user', text: maskSecrets(text) }],
      tools: [],
      signal: AbortSignal.any([signal ?? [], AbortSignal.timeout(TIMEOUT_MS)].flat()),
    },
    through,
  )
}

/** On the session's account, and by default with its model. */
export async function askAside(
  { providers, exchanges }: { providers: Providers; exchanges: Exchanges },
  session: Session,
  { purpose, model: asked, ...request }: OneOff & { purpose: Exchange['purpose']; model?: string },
): Promise<Reply> {
  const chosen = await providers.choose(asked ?? (session.chat.model || undefined))
  const model =
    chosen === AUTO ? (session.chat.picked ?? (await providers.autoCandidates())[0] ?? '') : chosen
  return exchanges.record({ sessionId: session.id, model, purpose }, (through) =>
    requestOnce(providers, model, request, through),
  )
}

/** The JSON object in a reply, whatever the model has put around it. */
export function jsonIn(reply: string): unknown {
  try {
    return JSON.parse(/\{.*\}/s.exec(reply)?.[0] ?? '')
  } catch {
    return undefined
  }
}
