import type { Message } from '#shared/events.ts'
import { appendToDraft } from '../../state/drafts.ts'
import { host } from '../../state/host-state.ts'
import { setPreference } from '../../state/preferences.ts'
import { replyKeys } from '../../state/reply-keys.ts'
import { addImages } from './images.tsx'

/** Puts messages of the session `from` into a composer, after what it holds, with their images and their agent. */
export async function returnMessages(from: string, messages: Message[], to = from): Promise<void> {
  const keys = replyKeys(to)
  for (const { text } of messages) appendToDraft(keys.draft, text)
  const agent = messages.find((message) => message.agent)?.agent
  if (agent) setPreference(keys.agent, agent)
  for (const name of messages.flatMap(({ images = [] }) => images))
    addImages(keys.draft, [await host().sessions.image({ id: from, name })])
}
