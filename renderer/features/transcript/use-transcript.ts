import { useRef, useState } from 'react'
import { currentEvents } from '#shared/current-events.ts'
import type { LoggedEvent } from '#shared/events.ts'
import { extendTranscript, type TranscriptItem } from '#shared/transcript.ts'
import { useSubscription } from '../../state/use-subscription.ts'

/** Undefined until the first events arrive. After a lost connection it resumes from the last one it has. */
export function useTranscript(id: string): TranscriptItem[] | undefined {
  const received = useRef<LoggedEvent[]>([])
  const [items, setItems] = useState<TranscriptItem[]>()
  useSubscription(id, async (client, signal) => {
    const after = received.current.at(-1)?.seq ?? 0
    for await (const events of await client.sessions.events({ id, after }, { signal })) {
      received.current.push(...events)
      if (events.some(({ type }) => type === 'checkpoint.restored'))
        setItems(extendTranscript([], currentEvents(received.current)))
      else setItems((earlier = []) => extendTranscript(earlier, events))
    }
  })
  return items
}
