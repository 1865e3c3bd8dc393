import { useState } from 'react'
import type { DecisionRequest } from '#shared/contract/review.ts'
import { toProblem } from '#shared/problem.ts'
import type { ShownHunk, Verdict } from '#shared/review.ts'
import type { Session } from '#shared/session.ts'
import { useCommands } from '../../state/commands.ts'
import { host } from '../../state/host-state.ts'
import { showFailure, showToast } from '../../ui/toasts.tsx'
import { type ChangesView, isPending } from './use-changes.ts'

type Reach = Pick<DecisionRequest, 'path' | 'paths' | 'hunk' | 'revision' | 'unknown'>

/** Accepting, rejecting, and undoing either. */
export function useDecisions({ id, workspace: { gitDir } }: Session, view: ChangesView, editing: boolean) {
  const { scope, changes, file, diff, hunk, stops } = view
  const [deciding, setDeciding] = useState(false)
  const [doubt, setDoubt] = useState<{ paths: string[]; reach: Reach }>()

  async function undo(decisionId?: string) {
    await host().review.undo({ id, decisionId })
    showToast({ message: 'Undone.' })
  }

  async function decide(verdict: Verdict, reach: Reach, stay = 0) {
    // A key pressed again before the view has caught up was not meant for the hunk that comes next.
    if (deciding || (reach.path && !reach.unknown && view.catchingUp)) return
    setDeciding(true)
    try {
      const { decisionId, changes: left } = await host().review.decide({ id, scope, verdict, ...reach })
      if (!decisionId) return
      const { path } = reach
      if (path) {
        const next = left.files.some((one) => one.path === path && isPending(one))
          ? undefined
          : view.neighbour(left.files, path, 1)
        view.select(next?.path ?? path, next ? 0 : stay)
      }
      const mixed = scope === 'turn' && !path && !reach.paths && verdict === 'reject' && left.files.length > 0
      const rest = mixed
        ? ' The rest of this turn is accepted, or mixed with earlier changes. Restore its checkpoint to take all of it back.'
        : ''
      showToast({
        message: `${verdict === 'accept' ? 'Accepted' : 'Rejected'} ${reach.hunk ? `a hunk in ${path}` : (path ?? 'the pending changes')}.${rest}`,
        action: { label: 'Undo', run: () => undo(decisionId).catch(showFailure) },
      })
    } catch (error) {
      const { code, detail = '' } = toProblem(error)
      if (code === 'unknown-author') setDoubt({ paths: detail.split('\n'), reach })
      else showFailure(error)
    } finally {
      setDeciding(false)
      view.reload()
    }
  }

  const decideHunk = (verdict: Verdict, one: ShownHunk) =>
    decide(verdict, { path: diff?.path, hunk: one.number, revision: diff?.revision }, stops.indexOf(one))
  const decideFile = (verdict: Verdict) =>
    decide(verdict, { path: file?.path, revision: (diff ?? file)?.revision })
  const decideAll = (verdict: Verdict) =>
    decide(verdict, {
      paths: view.filter ? view.files.map(({ path }) => path) : undefined,
      revision: changes?.totals.revision,
    })
  // A file whose lines are not shown is decided whole.
  const decideHere = (verdict: Verdict) => (hunk?.number ? decideHunk(verdict, hunk) : decideFile(verdict))

  const bulkName = view.filter ? 'shown' : 'all'
  const open = gitDir !== undefined && !changes?.interruption
  const canDecideAll = open && view.files.some(isPending)
  const canDecideFile = open && file !== undefined && isPending(file) && !editing
  const here =
    canDecideFile && (hunk?.number || view.folded || (diff && diff.content.kind !== 'text'))
      ? hunk
        ? 'this hunk'
        : 'this whole file'
      : undefined
  useCommands([
    here && { title: `Accept ${here}`, keys: 'A', inReview: true, run: () => decideHere('accept') },
    here && { title: `Reject ${here}`, keys: 'R', inReview: true, run: () => decideHere('reject') },
    canDecideFile && { title: 'Accept this file', run: () => decideFile('accept') },
    canDecideFile && { title: 'Reject this file', run: () => decideFile('reject') },
    canDecideAll && { title: `Accept ${bulkName} changes`, run: () => decideAll('accept') },
    canDecideAll && { title: `Reject ${bulkName} changes`, run: () => decideAll('reject') },
    gitDir !== undefined && {
      title: 'Undo the last accept or reject',
      keys: 'U',
      inReview: true,
      run: () => undo(),
    },
  ])

  return {
    bulkName,
    mustWait: deciding || view.catchingUp,
    canDecideAll,
    canDecideFile,
    decideHunk,
    decideFile,
    decideAll,
    doubtfulPaths: doubt?.paths,
    settleDoubt(unknown?: Reach['unknown']) {
      setDoubt(undefined)
      if (doubt && unknown) void decide('reject', { ...doubt.reach, unknown })
    },
  }
}

export type Decisions = ReturnType<typeof useDecisions>
