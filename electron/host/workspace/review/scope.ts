import type { Files } from '#shared/checkpoint.ts'
import { currentEvents } from '#shared/current-events.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { FileChange, Hunk, Scope } from '#shared/review.ts'
import { displayPath } from '../../base/git/byte-path.ts'
import { carryChanges } from '../checkpoints/carry.ts'
import { findCheckpoint } from '../checkpoints/checkpoints.ts'
import type { ComparedFile } from '../checkpoints/comparisons.ts'
import { hunksOf, isWhole, overlapTest } from './hunks.ts'
import { countLines, type ReviewState, withPending } from './state.ts'

export interface ScopedFile {
  summary: FileChange
  /** What the scope compares. */
  shown: ComparedFile
  /** Accepted against working. */
  pending?: ComparedFile
  /** For each hunk of `shown`, the pending hunk that is exactly the same change, if there is one. */
  twins: (Hunk | undefined)[]
  /** The pending hunks that a decision in this scope reaches. */
  offered: Hunk[]
}

/** Sorted by path. */
export async function filesInScope(state: ReviewState, scope: Scope): Promise<ScopedFile[]> {
  const { acceptedTree, canonicalTree } = state.files
  const [from, to] = await sidesOf(state, scope)
  const isPast = typeof scope === 'object'
  const [compared, pending, moved] = await Promise.all([
    state.compare(from, to),
    isPast ? [] : state.compare(acceptedTree, canonicalTree),
    isPast ? [] : state.compare(from, acceptedTree),
  ])
  const pendingByPath = new Map(pending.map((file) => [file.path, file]))
  const movedByPath = new Map(moved.map((file) => [file.before?.path ?? file.path, file]))
  return (scope === 'session' ? withPending(compared, pending) : compared)
    .toSorted((a, b) => (a.path < b.path ? -1 : 1))
    .map((shown) => {
      const own = pendingByPath.get(shown.path)
      const twins = twinsOf(shown, own, movedByPath.get(shown.before?.path ?? shown.path))
      const offered = own && scope !== 'turn' ? hunksOf(own) : twins.filter((twin) => twin !== undefined)
      return { summary: summarize(shown, own, offered), shown, pending: own, twins, offered }
    })
}

export async function sidesOf(
  { log, settings, trees, files }: ReviewState,
  scope: Scope,
): Promise<[string, string]> {
  const { sessionId } = trees
  // What a move of the base brought in is not the session's work.
  const onBaseOf = (later: Files, { baseTree, canonicalTree }: Files) =>
    carryChanges(trees, settings, { from: baseTree, to: canonicalTree, onto: later.baseTree })
  if (scope === 'session') return [files.baseTree, files.canonicalTree]
  if (scope === 'unreviewed') return [files.acceptedTree, files.canonicalTree]
  if (scope === 'turn') {
    const start = currentEvents(log.eventsOfType(sessionId, 'checkpoint.created', 'checkpoint.restored'))
      .flatMap((event) => (event.type === 'checkpoint.created' ? event.checkpoint : []))
      .findLast(({ kind, turn }) => kind === 'message' && turn < log.get(sessionId).workspace.turn)
    return [start ? await onBaseOf(files, start.files) : files.canonicalTree, files.canonicalTree]
  }
  const { files: later, change } = findCheckpoint(log, sessionId, scope.to)
  const earlier = scope.from
    ? await onBaseOf(later, findCheckpoint(log, sessionId, scope.from).files)
    : (change?.rebasedTree ?? change?.canonicalTree ?? later.canonicalTree)
  return [earlier, later.canonicalTree]
}

/** `moved` leads from the left side of `shown` to what was accepted. Where it is silent, the two agree. */
function twinsOf(
  shown: ComparedFile,
  pending: ComparedFile | undefined,
  moved: ComparedFile | undefined,
): (Hunk | undefined)[] {
  if (!pending) return hunksOf(shown).map(() => undefined)
  if (shown === pending) return hunksOf(pending)
  const keyOf = (hunk: Hunk) =>
    hunk.kind === 'file' ? hunk.description : `${hunk.before.count} ${hunk.after.start} ${hunk.after.count}`
  const byKey = new Map(hunksOf(pending).map((hunk) => [keyOf(hunk), hunk]))
  const differsAt = overlapTest(moved?.lines?.map(({ before }) => before) ?? [])
  return hunksOf(shown).map((hunk) => {
    const differs =
      moved && (isWhole(shown) || isWhole(moved) || (hunk.kind === 'lines' && differsAt(hunk.before)))
    return differs ? undefined : byKey.get(keyOf(hunk))
  })
}

function summarize(file: ComparedFile, pending: ComparedFile | undefined, offered: Hunk[]): FileChange {
  const { before, after } = file
  const renamed = before && after && before.path !== after.path
  return {
    path: displayPath(file.path),
    oldPath: renamed ? displayPath(before.path) : undefined,
    status: !before ? 'added' : !after ? 'deleted' : renamed ? 'renamed' : 'modified',
    ...countLines(file),
    pendingHunks: offered.length,
    revision: [
      offered.length,
      ...[before, after, pending?.before].map((entry) => entry && `${entry.mode}.${entry.oid}`),
    ].join(':'),
  }
}

export function findFile(files: ScopedFile[], path: string): ScopedFile {
  const file =
    files.find(({ summary }) => summary.path === path) ??
    files.find(({ summary }) => summary.oldPath === path)
  if (file) return file
  throw new CoppiceError(
    'file-not-changed',
    `${path} has no changes here. Give its path from the worktree's root.`,
  )
}
