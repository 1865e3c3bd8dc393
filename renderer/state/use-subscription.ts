import { useEffect, useRef } from 'react'
import type { HostClient } from '#shared/client.ts'
import { useConnection } from './host-state.ts'

/** Runs `follow` until the component goes, and again whenever `key` changes or the connection returns. */
export function useSubscription(
  key: string,
  follow: (client: HostClient, signal: AbortSignal) => Promise<void>,
): void {
  const connection = useConnection()
  const latest = useRef(follow)
  latest.current = follow
  // biome-ignore lint/correctness/useExhaustiveDependencies: the key stands for what `follow` follows
  useEffect(() => {
    if (!connection) return
    const leaving = new AbortController()
    // It ends only by leaving or by losing the connection, which the frame reports.
    latest.current(connection.client, leaving.signal).catch(() => {})
    return () => leaving.abort()
  }, [connection, key])
}
