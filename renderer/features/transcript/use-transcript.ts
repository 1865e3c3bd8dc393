import { useEffect, useRef, useState } from 'react'
import { currentEvents } from '#shared/current-events.ts'
import type { LoggedEvent } from '#shared/events.ts'
import { extendTranscript, type TranscriptItem } from '#shared/transcript.ts'
import { useHost } from '../../state/host-state.ts'

/** Undefined until the first events arrive. After a lost connection it resumes from the last one it has. */
export function useTranscript(id: string): TranscriptItem[] | undefined {
  const connection = useHost((state) => state.connection)
  const received = useRef<LoggedEvent[]>([])
  const [items, setItems] = useState<TranscriptItem[]>()
  useEffect(() => {
    if (!connection) return
    const { client } = connection
    const leaving = new AbortController()
    async function follow() {
      const after = received.current.at(-1)?.seq ?? 0
      for await (const events of await client.sessions.events({ id, after }, { signal: leaving.signal })) {
        received.current.push(...events)
        if (events.some(({ type }) => type === 'checkpoint.restored'))
          setItems(extendTranscript([], currentEvents(received.current)))
        else setItems((earlier = []) => extendTranscript(earlier, events))
      }
    }
    // It ends only by leaving or by losing the connection, which the frame reports.
    follow().catch(() => {})
    return () => leaving.abort()
  }, [connection, id])
  return items
}
