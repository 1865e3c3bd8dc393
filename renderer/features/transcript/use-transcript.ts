import { useRef, useState } from 'react'
import type { Chat } from '#shared/chat.ts'
import { eventsOfChat } from '#shared/chats.ts'
import { currentEvents } from '#shared/current-events.ts'
import type { LoggedEvent } from '#shared/events.ts'
import { extendTranscript, type TranscriptItem } from '#shared/transcript.ts'
import { host } from '../../state/host-state.ts'
import { useSubscription } from '../../state/use-subscription.ts'

interface Loaded {
  items: TranscriptItem[]
  /** The first event of the first page that was loaded, and of the earliest. */
  openedAt: number
  startsAt: number
}

/** The end of the conversation, and more of it on request. After a lost connection it resumes from the last event it has. */
export function useTranscript(id: string, chat: Chat) {
  const received = useRef<LoggedEvent[]>([])
  const isLoading = useRef(false)
  const [loaded, setLoaded] = useState<Loaded>()

  function refold() {
    const startsAt = received.current[0]?.seq ?? 1
    const items = extendTranscript([], eventsOfChat(currentEvents(received.current), chat))
    setLoaded((earlier) => ({ items, startsAt, openedAt: earlier?.openedAt ?? startsAt }))
  }

  useSubscription(id, async (client, signal) => {
    if (received.current.length === 0) {
      const latest = await client.sessions.earlier({ id }, { signal })
      if (signal.aborted) return
      received.current = latest
      refold()
    }
    const after = received.current.at(-1)?.seq ?? 0
    for await (const events of await client.sessions.events({ id, after }, { signal })) {
      received.current.push(...events)
      if (events.some(({ type }) => type === 'checkpoint.restored')) refold()
      else if (events[0])
        setLoaded(
          (earlier) =>
            earlier && { ...earlier, items: extendTranscript(earlier.items, eventsOfChat(events, chat)) },
        )
    }
  })

  async function loadEarlier() {
    const before = received.current[0]?.seq ?? 1
    if (before === 1 || isLoading.current) return
    isLoading.current = true
    try {
      const page = await host().sessions.earlier({ id, before })
      received.current = page.concat(received.current)
      refold()
    } finally {
      isLoading.current = false
    }
  }

  return { loaded, loadEarlier }
}
