// Works out which hunks a decision reaches, and the change of entries that carries it out.

import { type Attribution, isUncertain } from '#shared/author.ts'
import type { DecisionRequest } from '#shared/contract/review.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { Hunk, Verdict } from '#shared/review.ts'
import { count, listed } from '#shared/words.ts'
import { displayPath } from '../../base/git/byte-path.ts'
import { isSubmoduleChange, readBlob, reversed, type TreeChange, writeBlob } from '../../base/git/trees.ts'
import type { ComparedFile } from '../checkpoints/comparisons.ts'
import { attributor } from './attribution.ts'
import { membersOf } from './groups.ts'
import { applyHunks, hunksOf } from './hunks.ts'
import { filesInScope, findFile, type ScopedFile } from './scope.ts'
import type { ReviewState } from './state.ts'

interface Chosen {
  file: ComparedFile
  hunks: Hunk[]
}

/** An accept moves the accepted tree toward the working one; a reject moves the other way. */
export async function selectMoves(state: ReviewState, request: DecisionRequest): Promise<TreeChange[]> {
  const files = await filesInScope(state, request.scope)
  const file = request.path === undefined ? undefined : findFile(files, request.path)
  if (request.revision && request.revision !== (file?.summary ?? state.totals).revision) {
    throw new CoppiceError(
      'review-outdated',
      `${request.path ?? 'The files'} changed since you looked. Review the new diff, then decide.`,
    )
  }
  const named = request.paths && new Set(request.paths)
  const reached = file ? [file] : files.filter(({ summary }) => named?.has(summary.path) ?? true)
  let chosen = request.hunk
    ? [chooseHunk(file, request.hunk)]
    : request.group
      ? await chooseGroup(state, files, request.group)
      : reached.flatMap(({ pending, offered }) => (pending ? { file: pending, hunks: offered } : []))
  if (request.verdict === 'reject') {
    chosen = withoutSubmodules(chosen)
    if (request.unknown !== 'reject') chosen = await withoutUnknown(state, chosen, request)
  }
  const moves: TreeChange[] = []
  for (const one of chosen) if (one.hunks.length > 0) moves.push(await moveFor(state, one, request.verdict))
  return moves
}

function chooseHunk(file: ScopedFile | undefined, number: number): Chosen {
  if (!file) throw new CoppiceError('hunk-not-found', 'Name the file that the hunk is in.')
  const hunk = file.offered[number - 1]
  if (file.pending && hunk) return { file: file.pending, hunks: [hunk] }
  const { path, pendingHunks } = file.summary
  throw new CoppiceError(
    'hunk-not-found',
    `${path} has ${count(pendingHunks, 'pending hunk')}, so there is no hunk ${number}.`,
  )
}

async function chooseGroup(state: ReviewState, files: ScopedFile[], id: string): Promise<Chosen[]> {
  const byPath = Map.groupBy(await membersOf(state, files, id), ({ path }) => path)
  return files.flatMap(({ summary, pending, offered }) => {
    const hunks = byPath.get(summary.path)?.flatMap(({ number }) => offered[number - 1] ?? [])
    return pending && hunks ? { file: pending, hunks } : []
  })
}

function withoutSubmodules(chosen: Chosen[]): Chosen[] {
  const rest = chosen.filter(({ file }) => !isSubmoduleChange(file))
  if (rest.length > 0 || !chosen[0]) return rest
  throw new CoppiceError(
    'submodule-change',
    `${displayPath(chosen[0].file.path)} is a submodule that a commit moved. Restore a checkpoint from before that commit, or ask the agent to revert it.`,
  )
}

async function withoutUnknown(
  state: ReviewState,
  chosen: Chosen[],
  { unknown }: DecisionRequest,
): Promise<Chosen[]> {
  const attribute = attributor(state, state.moments())
  const known: Chosen[] = []
  const doubtful: string[] = []
  for (const { file, hunks } of chosen) {
    const authors = await attribute(file, hunks)
    // A file that the user created is pending only by some detour, such as having been ignored for a while.
    const mayBeTheirs = ({ author }: Attribution) =>
      isUncertain(author) || (author === 'user' && !file.before)
    const sure = hunks.filter((_, index) => !authors[index]?.some(mayBeTheirs))
    if (sure.length < hunks.length) doubtful.push(displayPath(file.path))
    known.push({ file, hunks: sure })
  }
  if (doubtful.length === 0 || unknown === 'keep') return known
  throw new CoppiceError(
    'unknown-author',
    `Nothing was rejected yet. Some changes to ${listed(doubtful)} may be yours.`,
    doubtful.join('\n'),
  )
}

async function moveFor(
  { trees: { store } }: ReviewState,
  { file, hunks }: Chosen,
  verdict: Verdict,
): Promise<TreeChange> {
  const move = verdict === 'accept' ? file : reversed(file)
  const { before, after } = move
  if (!before || !after || hunks.length === hunksOf(file).length) return move
  // Beside line hunks, the file hunk stands for the name and mode alone.
  const entry = hunks.some(({ kind }) => kind === 'file') ? after : before
  const lines = hunks
    .filter((hunk) => hunk.kind === 'lines')
    .map((hunk) => (verdict === 'accept' ? hunk : { ...hunk, before: hunk.after, after: hunk.before }))
  const [old, fresh] = await Promise.all([readBlob(store.git, before.oid), readBlob(store.git, after.oid)])
  return {
    path: entry.path,
    before,
    after: { ...entry, oid: await writeBlob(store.own, applyHunks(old, fresh, lines)) },
  }
}
