import { useRef, useState } from 'react'
import type { Scope } from '#shared/review.ts'
import type { Session } from '#shared/session.ts'
import { useHostQuery } from '../../state/queries.ts'

/** The changes in scope, as the host last listed them. */
export function useListing(
  { id, status, workspace: { changes: totals, turn, gitDir, displacement, localTree } }: Session,
  scope: Scope,
  interruption?: string,
) {
  const scopeKey = JSON.stringify(scope)
  const [knownBehind, setKnownBehind] = useState(false)
  // When one of these changes, the list is known to be behind. Other reloads are only to make sure, and must not swallow a click.
  const version = `${scopeKey} ${totals?.revision} ${localTree} ${turn}`
  const moment = `${gitDir} ${displacement?.code} ${interruption} ${status}`
  const lastAsked = useRef({ moment: '', version: '' })
  const listed = useHostQuery(
    (_, client) => ({
      queryKey: ['changes', id],
      queryFn: async () => {
        // New totals and decisions come from a scan, so they need no other.
        const isScanned = lastAsked.current.moment === moment && lastAsked.current.version !== version
        lastAsked.current = { moment, version }
        const known = isScanned ? totals?.revision : undefined
        return { ...(await client.review.changes({ id, scope, known })), scopeKey, version }
      },
    }),
    { version: [version, moment], onFocus: true },
  )
  const changes = listed.data?.scopeKey === scopeKey ? listed.data : undefined
  return {
    changes,
    problem: listed.problem,
    loading: listed.loading,
    isBehind: knownBehind || (listed.loading && changes?.version !== version),
    reload() {
      lastAsked.current.version = ''
      setKnownBehind(true)
      void listed.reload().then(() => setKnownBehind(false))
    },
  }
}
