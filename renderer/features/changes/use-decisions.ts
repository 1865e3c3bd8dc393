import { useState } from 'react'
import type { DecisionRequest } from '#shared/contract/review.ts'
import { toProblem } from '#shared/problem.ts'
import {
  type FileChange,
  type FileDiff,
  type HunkGroup,
  nameGroup,
  type ShownHunk,
  type Verdict,
} from '#shared/review.ts'
import type { Session } from '#shared/session.ts'
import { count, listed } from '#shared/words.ts'
import { useCommands } from '../../state/commands.ts'
import { host } from '../../state/host-state.ts'
import { showFailure, showToast } from '../../ui/toasts.tsx'
import { isCurrentInSight } from './page/current.ts'
import type { ChangesView } from './use-changes.ts'

type Reach = Pick<DecisionRequest, 'path' | 'paths' | 'hunk' | 'group' | 'revision' | 'unknown'>

interface Subject {
  reach: Reach
  /** Completes "Accepted". */
  name: string
  /** Its section, and its place among that one's stops. */
  key?: string
  place?: number
}

/** Accepting, rejecting, and undoing either. */
export function useDecisions({ id, workspace: { gitDir } }: Session, view: ChangesView, editing: boolean) {
  const { scope, changes, section, file, diff, hunk } = view
  const [doubt, setDoubt] = useState<{ paths: string[]; subject: Subject }>()
  /** It is shown at once, until the diff that has it comes. */
  const [latest, setLatest] = useState<{ verdict: Verdict; reach: Reach }>()
  const mustWait = view.deciding || view.catchingUp

  async function undo(decisionId?: string) {
    const { verdict, paths } = (await host().review.undo({ id, decisionId })).undone
    showToast({ message: `Undid ${verdict}ing changes to ${listed(paths, 2)}.` })
  }

  async function decide(verdict: Verdict, subject: Subject) {
    const { reach, name, key, place = 0 } = subject
    // A key pressed again before the view has caught up was not meant for the hunk that comes next.
    if (view.deciding || (key && !reach.unknown && view.catchingUp)) return
    view.setDeciding(true)
    setLatest({ verdict, reach })
    try {
      const { decisionId, changes: left } = await host().review.decide({ id, scope, verdict, ...reach })
      if (!decisionId) return
      if (key) view.goOn(left, key, place)
      const mixed = scope === 'turn' && !key && !reach.paths && verdict === 'reject' && left.files.length > 0
      const rest = mixed
        ? ' The rest of this turn is accepted, or mixed with earlier changes. Restore its checkpoint to take all of it back.'
        : ''
      showToast({
        message: `${verdict === 'accept' ? 'Accepted' : 'Rejected'} ${name}.${rest}`,
        action: { label: 'Undo', run: () => undo(decisionId).catch(showFailure) },
      })
    } catch (error) {
      const { code, detail = '' } = toProblem(error)
      setLatest(undefined)
      if (code === 'unknown-author') setDoubt({ paths: detail.split('\n'), subject })
      else showFailure(error)
    } finally {
      view.setDeciding(false)
      view.reload()
    }
  }

  function decideHunk(verdict: Verdict, { path, revision }: FileDiff, { number = 1 }: ShownHunk) {
    const own = view.sections.find(({ key }) => key === path)
    const repeatsAbove = own?.file ? [...own.repeats.keys()].filter((one) => one < number).length : 0
    const reach = { path, hunk: number, revision }
    return decide(verdict, { reach, name: `a hunk in ${path}`, key: path, place: number - 1 - repeatsAbove })
  }
  const decideFile = (verdict: Verdict, { path, revision }: FileChange, shown?: FileDiff) =>
    decide(verdict, { reach: { path, revision: shown?.revision ?? revision }, name: path, key: path })
  const decideGroup = (verdict: Verdict, group: HunkGroup) =>
    decide(verdict, {
      reach: { group: group.id, revision: changes?.totals.revision },
      name: `${count(group.hunks.length, 'hunk')}: ${nameGroup(group)}`,
      key: `/${group.id}`,
    })
  const decideAll = (verdict: Verdict) =>
    decide(verdict, {
      reach: {
        paths: view.filter ? view.sections.map(({ key }) => key) : undefined,
        revision: changes?.totals.revision,
      },
      name: 'the pending changes',
    })

  function decideHere(verdict: Verdict) {
    // What has been scrolled away is brought back, and not decided unseen.
    if (!view.editor && !isCurrentInSight()) return view.reveal()
    if (section?.group) return decideGroup(verdict, section.group)
    // A file whose lines are not shown is decided whole.
    return diff && hunk?.number ? decideHunk(verdict, diff, hunk) : file && decideFile(verdict, file, diff)
  }

  const bulkName = view.filter ? 'shown' : 'all'
  const isOpen = gitDir !== undefined && !changes?.interruption
  const canDecideAll = isOpen && view.sections.some(({ left }) => left > 0)
  const canDecideFile = isOpen && file !== undefined && file.pendingHunks > 0 && !editing
  const isWhole = section && (diff ? diff.content.kind !== 'text' : !view.isOpen(section)) && section.left > 0
  const here =
    isOpen && section?.group
      ? 'this repeated change'
      : canDecideFile && (hunk?.number ? 'this hunk' : isWhole && 'this whole file')
  useCommands([
    here && { title: `Accept ${here}`, keys: 'A', inReview: true, run: () => decideHere('accept') },
    here && { title: `Reject ${here}`, keys: 'R', inReview: true, run: () => decideHere('reject') },
    canDecideFile && {
      title: 'Accept this file',
      keys: 'Shift+A',
      inReview: true,
      run: () => decideFile('accept', file, diff),
    },
    canDecideFile && { title: 'Reject this file', run: () => decideFile('reject', file, diff) },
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
    ...{
      bulkName,
      mustWait,
      isOpen,
      canDecideAll,
      canDecideFile,
      decideHunk,
      decideFile,
      decideGroup,
      decideAll,
    },
    verdictOn({ path, revision }: FileDiff, { number }: ShownHunk): Verdict | undefined {
      const { reach, verdict } = (mustWait && latest) || {}
      return reach?.path === path && reach.revision === revision && (reach.hunk ?? number) === number
        ? verdict
        : undefined
    },
    doubtfulPaths: doubt?.paths,
    settleDoubt(unknown?: Reach['unknown']) {
      setDoubt(undefined)
      if (doubt && unknown)
        void decide('reject', { ...doubt.subject, reach: { ...doubt.subject.reach, unknown } })
    },
  }
}

export type Decisions = ReturnType<typeof useDecisions>
