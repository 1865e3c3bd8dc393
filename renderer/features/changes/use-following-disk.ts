import { useEffect, useState } from 'react'
import type { Problem } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { useHost } from '../../state/host-state.ts'

/** Has the host watch the worktree while the session is on screen. Returns why it cannot, if it cannot. */
export function useFollowingDisk({
  id,
  gitDir,
  readiness,
  displacement,
  worktree,
}: Session): Problem | undefined {
  const connection = useHost((state) => state.connection)
  const [problem, setProblem] = useState<Problem>()
  // Not during preparation, so that folders which it fills are known to be ignored.
  const watched = gitDir && readiness && !displacement ? worktree : undefined
  useEffect(() => {
    if (!connection || !watched) return
    const leaving = new AbortController()
    const follow = async () => {
      for await (const update of await connection.client.review.follow({ id }, { signal: leaving.signal }))
        setProblem(update.problem)
    }
    // It ends only by leaving or by losing the connection, which the frame reports.
    follow().catch(() => {})
    return () => leaving.abort()
  }, [connection, id, watched])
  return watched ? problem : undefined
}
