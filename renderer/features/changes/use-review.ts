import { useRef, useState } from 'react'
import type { DecisionRequest } from '#shared/contract/review.ts'
import type { FileChange, Verdict } from '#shared/review.ts'
import type { Session } from '#shared/session.ts'
import { useCommands } from '../../state/commands.ts'
import { host } from '../../state/host-state.ts'
import { useQuery } from '../../state/use-query.ts'
import { useWindowFocusCount } from '../../state/window-focus.ts'
import { showFailure, showToast } from '../../ui/toasts.tsx'

type Scope = Pick<DecisionRequest, 'path' | 'hunk' | 'revision'>

const isPending = (file: FileChange) => file.pendingHunks > 0

/** The changes, the hunk that the user is on, and what they can do about it. */
export function useReview({ id, changes: totals }: Session) {
  const changes = useQuery(`${totals?.revision} ${useWindowFocusCount()}`, (client) =>
    client.review.changes({ id }),
  )
  const files = changes.data?.files ?? []
  const [cursor, setCursor] = useState({ path: '', hunk: 0 })
  const file = files.find(({ path }) => path === cursor.path) ?? files.find(isPending) ?? files[0]
  const loaded = useQuery(
    `${file?.path} ${file?.revision}`,
    async (client) => file && client.review.diff({ id, path: file.path }),
  )
  const diff = loaded.data?.path === file?.path ? loaded.data : undefined
  const hunk = Math.max(
    0,
    Math.min(file?.path === cursor.path ? cursor.hunk : 0, (diff?.hunks.length ?? 0) - 1),
  )
  const deciding = useRef(false)
  const decisions = useRef<string[]>([])

  /** The nearest file with something pending, going round from `from`. */
  function neighbour(among: FileChange[], from: string, direction: 1 | -1): FileChange | undefined {
    const pending = among.filter(isPending)
    return direction === 1
      ? (pending.find(({ path }) => path > from) ?? pending[0])
      : (pending.findLast(({ path }) => path < from) ?? pending.at(-1))
  }

  function move(direction: 1 | -1) {
    if (!file) return
    if (diff?.hunks[hunk + direction]) return setCursor({ path: file.path, hunk: hunk + direction })
    const next = neighbour(files, file.path, direction)
    if (next) setCursor({ path: next.path, hunk: direction === 1 ? 0 : next.pendingHunks - 1 })
  }

  async function undo() {
    const decisionId = decisions.current.pop()
    if (!decisionId)
      return showToast({ message: 'There is no decision to undo. Earlier states are under Checkpoints.' })
    await host().review.undo({ id, decisionId })
    showToast({ message: 'Undone.' })
  }

  async function decide(verdict: Verdict, scope: Scope) {
    // A key pressed again before the view has caught up was not meant for the hunk that comes next.
    if (deciding.current || (scope.path && (changes.loading || loaded.loading))) return
    deciding.current = true
    try {
      const result = await host().review.decide({ id, verdict, ...scope })
      if (!result.decisionId) return
      decisions.current.push(result.decisionId)
      if (scope.path && scope.path === file?.path) {
        const left = result.changes.files.some((other) => other.path === scope.path && isPending(other))
        const next = left ? undefined : neighbour(result.changes.files, scope.path, 1)
        setCursor(next ? { path: next.path, hunk: 0 } : { path: scope.path, hunk: (scope.hunk ?? 1) - 1 })
      }
      const what = scope.hunk ? `a hunk in ${scope.path}` : (scope.path ?? 'all pending changes')
      showToast({
        message: `${verdict === 'accept' ? 'Accepted' : 'Rejected'} ${what}.`,
        action: { label: 'Undo', run: () => undo().catch(showFailure) },
      })
    } catch (error) {
      showFailure(error)
    } finally {
      deciding.current = false
      changes.reload()
    }
  }

  const decideHunk = (verdict: Verdict, index: number) =>
    decide(verdict, { path: diff?.path, hunk: index + 1, revision: diff?.revision })
  const decideFile = (verdict: Verdict) =>
    decide(verdict, { path: file?.path, revision: (diff ?? file)?.revision })
  const decideAll = (verdict: Verdict) => decide(verdict, { revision: changes.data?.totals.revision })

  const anyPending = files.some(isPending)
  useCommands([
    anyPending && { title: 'Next hunk', keys: 'J', run: () => move(1) },
    anyPending && { title: 'Previous hunk', keys: 'K', run: () => move(-1) },
    diff?.hunks[hunk] && { title: 'Accept this hunk', keys: 'A', run: () => decideHunk('accept', hunk) },
    diff?.hunks[hunk] && { title: 'Reject this hunk', keys: 'R', run: () => decideHunk('reject', hunk) },
    diff?.pending && { title: 'Accept this file', run: () => decideFile('accept') },
    diff?.pending && { title: 'Reject this file', run: () => decideFile('reject') },
    anyPending && { title: 'Accept all changes', run: () => decideAll('accept') },
    anyPending && { title: 'Reject all changes', run: () => decideAll('reject') },
    { title: 'Undo the last accept or reject', keys: 'U', run: undo },
  ])

  return {
    changes: changes.data,
    problem: changes.problem,
    reload: changes.reload,
    catchingUp: changes.loading || loaded.loading,
    file,
    diff,
    diffProblem: loaded.problem,
    hunk,
    select: (path: string, index = 0) => setCursor({ path, hunk: index }),
    decideHunk,
    decideFile,
    decideAll,
  }
}

export type Review = ReturnType<typeof useReview>
