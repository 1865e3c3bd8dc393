import { capabilitiesOf } from '#shared/capabilities.ts'
import { replyText } from '#shared/chat.ts'
import { eventsOfChat } from '#shared/chats.ts'
import { currentEvents } from '#shared/current-events.ts'
import { viewOf } from '#shared/session.ts'
import { conversationText, sinceCleared } from '../../agents/harnesses/retell.ts'
import type { Exchanges } from '../../agents/models/exchanges.ts'
import { askAside } from '../../agents/models/one-off.ts'
import type { Providers } from '../../agents/models/providers.ts'
import type { Targets } from '../../agents/targets/targets.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { RuleBook } from '../../runtime/policy/rule-book.ts'

interface Context {
  log: SessionLog
  settings: Settings
  layout: DataLayout
  rules: RuleBook
  targets: Targets
  providers: Providers
  exchanges: Exchanges
}

const INSTRUCTIONS =
  'The user has a question on the side, about a conversation between them and a coding agent. Answer it briefly from that conversation, and say so if it does not tell. You have no tools, and change nothing.'
const MOST_CHARACTERS = 60_000

/** It is answered at once, even while the agent works, and neither it nor its answer joins the conversation. */
export async function askOnTheSide(
  context: Context,
  { id, chat, text }: { id: string; chat?: string; text: string },
  signal?: AbortSignal,
): Promise<string> {
  const session = viewOf(context.log.get(id), chat)
  const conversation = conversationText(
    sinceCleared(eventsOfChat(currentEvents(context.log.events(session.id)), session.chat)),
    MOST_CHARACTERS,
  )
  if (capabilitiesOf(session.chat.target).harness !== 'acp') {
    const request = {
      purpose: 'aside',
      instructions: INSTRUCTIONS,
      parts: { conversation, question: text },
      signal,
    } as const
    return replyText((await askAside(context, session, request)).parts)
  }
  const { askOnce } = await import('../../agents/harnesses/acp/one-off.ts')
  return askOnce(context, session.chat, `[${INSTRUCTIONS}]\n\n${conversation}\n\n${text}`, signal)
}
