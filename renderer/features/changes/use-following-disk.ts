import { useEffect, useState } from 'react'
import type { FollowedDisk } from '#shared/contract/review.ts'
import type { Session } from '#shared/session.ts'
import { noteDiskChange } from '../../state/queries.ts'
import { useSubscription } from '../../state/use-subscription.ts'

/** Has the host watch the worktree while the session is on screen. */
export function useFollowingDisk({
  id,
  status,
  workspace: { gitDir, readiness, displacement, worktree },
}: Session): FollowedDisk {
  // Ignored folders are not watched.
  // biome-ignore lint/correctness/useExhaustiveDependencies: these are the moments to look
  useEffect(noteDiskChange, [status])
  const [latest, setLatest] = useState<FollowedDisk>({})
  // Not during preparation, so that folders which it fills are known to be ignored.
  const watched = gitDir && readiness && !displacement ? worktree : undefined
  useSubscription(`${id} ${watched}`, async (client, signal) => {
    if (!watched) return
    for await (const update of await client.review.follow({ id }, { signal })) {
      setLatest((last) => (JSON.stringify(last) === JSON.stringify(update) ? last : update))
      noteDiskChange()
    }
  })
  return watched ? latest : {}
}
