import type { DiffRequest } from '#shared/contract/review.ts'
import type { FileDiff, Hunk, ShownHunk } from '#shared/review.ts'
import { toBytePath } from '../../base/git/byte-path.ts'
import { attributor } from './attribution.ts'
import { readContent } from './content.ts'
import { findWorkingEntry } from './edit.ts'
import { hunksOf, isWhole, overlapTest } from './hunks.ts'
import { filesInScope, findFile, type ScopedFile } from './scope.ts'
import type { ReviewState } from './state.ts'

export async function readFileDiff(
  state: ReviewState,
  { scope, path, fromBase, evenUnchanged }: DiffRequest,
): Promise<FileDiff> {
  const files = await filesInScope(state, scope)
  if (evenUnchanged && !files.some(({ summary }) => summary.path === path)) return readUnchanged(state, path)
  const found = findFile(files, path)
  const isPast = typeof scope === 'object'
  // A button must act on exactly the lines that are shown under it.
  const hidesSome = found.twins.filter(Boolean).length < found.offered.length
  const againstAccepted = hidesSome && !fromBase
  const file =
    againstAccepted && found.pending ? { ...found, shown: found.pending, twins: found.offered } : found
  const all = state.moments()
  const moments = isPast
    ? all.slice(0, all.findIndex((moment) => 'id' in moment && moment.id === scope.to) + 1)
    : all
  const content = await readContent(state, file.shown, { editable: !isPast, moments: all })
  // Lines that cannot be shown are not offered one by one.
  const hunks =
    content.kind === 'text' || isWhole(file.shown)
      ? hunksOf(file.shown)
      : hunksOf(file.shown).filter(({ kind }) => kind === 'file')
  const authors = await attributor(state, moments)(file.shown, hunks)
  const standing = standingsOf(file)
  return {
    path: file.summary.path,
    revision: file.summary.revision,
    againstAccepted,
    hunks: hunks.map((hunk, index) => ({
      ...hunk,
      by: authors[index] ?? [],
      ...(isPast ? { state: 'past' as const } : standing(hunk, index)),
    })),
    content,
  }
}

async function readUnchanged(state: ReviewState, path: string): Promise<FileDiff> {
  const entry = await findWorkingEntry(state, path)
  const file = { path: toBytePath(path), before: entry, after: entry, lines: [] }
  return {
    path,
    revision: '',
    againstAccepted: false,
    hunks: [],
    content: await readContent(state, file, { editable: true, moments: [] }),
  }
}

function standingsOf({ pending, twins, offered }: ScopedFile) {
  const keyOf = (hunk: Hunk) => (hunk.kind === 'file' ? 0 : hunk.after.start)
  const numbers = new Map(offered.map((hunk, index) => [keyOf(hunk), index + 1]))
  const isPendingAt = overlapTest(pending?.lines?.map(({ after }) => after) ?? [])
  return (hunk: Hunk, index: number): Pick<ShownHunk, 'state' | 'number'> => {
    const twin = twins[index]
    if (twin) return { state: 'pending', number: numbers.get(keyOf(twin)) }
    const touched = pending && (isWhole(pending) || hunk.kind === 'file' || isPendingAt(hunk.after))
    return { state: touched ? 'part' : 'accepted' }
  }
}
