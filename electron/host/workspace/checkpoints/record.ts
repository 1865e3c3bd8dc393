// Turns what is on disk into checkpoints with authors.
import { existsSync, lstatSync } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import type { CheckpointChange, Files } from '#shared/checkpoint.ts'
import type { SessionEvent } from '#shared/events.ts'
import { listed } from '#shared/words.ts'
import { type BytePath, displayPath, onDisk } from '../../base/git/byte-path.ts'
import { diffTreePairs, diffTrees, type TreeChange } from '../../base/git/trees.ts'
import { findBase } from './base.ts'
import { carryChanges } from './carry.ts'
import { allCheckpoints, buildCheckpoint, filesOf, type Records } from './checkpoints.ts'
import { findCoverageChanges, withoutHidden } from './coverage.ts'
import { type ChangedFile, doubtfulPaths, type FinishedCommand } from './doubt.ts'
import { unfinishedOperation } from './interruption.ts'
import { saveLocalFiles } from './local-files.ts'
import { handEditNote } from './notes.ts'
import { ownEdits, readShelved, shelve } from './own-edits.ts'
import { type Extent, type Snapshot, takeSnapshot } from './snapshot.ts'
import type { Workspace } from './workspace.ts'
import type { Step } from './writers.ts'

const RECENT_HAND_EDITS = 20

/** Unless `always`, a process that is still writing is left to finish. */
export async function observe(
  records: Records,
  workspace: Workspace,
  always: boolean,
  extent?: Extent,
): Promise<Snapshot> {
  const { writers } = workspace
  const quiet = !writers.step && (await writers.areQuiet())
  // What the session's last process wrote unseen must be found now, or it would later pass for the user's.
  const snapshot = await takeSnapshot(
    workspace,
    records.settings,
    quiet && writers.isUnattended ? 'all' : extent,
  )
  if (always || quiet || snapshot.head !== filesOf(records.log, workspace).head)
    await record(records, workspace, snapshot)
  if (quiet) writers.trustAgain()
  return snapshot
}

export async function record(
  records: Records,
  workspace: Workspace,
  snapshot: Snapshot,
  { command, leavesLocal }: { command?: FinishedCommand; leavesLocal?: boolean } = {},
): Promise<Snapshot> {
  const { log, settings } = records
  const { sessionId, writers } = workspace
  const { rawTree, canonicalTree, head } = snapshot
  const last = filesOf(log, workspace)
  // It fails when a file goes as it is read, and the next step then saves them.
  if (!leavesLocal) await saveLocalFiles(records, workspace, snapshot, writers.suspect).catch(() => {})
  if (rawTree === last.rawTree && canonicalTree === last.canonicalTree && head === last.head) return snapshot
  const { baseRef, beforeHandEdits, beforeOperation } = log.get(sessionId).workspace
  const base =
    (head !== last.head && writers.step?.base) || (await findBase(workspace.worktree, baseRef, last, head))
  const rebased = (files: Files, tree: 'acceptedTree' | 'canonicalTree') =>
    carryChanges(workspace, settings, { from: files.baseTree, to: files[tree], onto: base.baseTree })
  const operation = unfinishedOperation(workspace)
  // Halfway through the user's own rebase, the files are not what they wrote.
  const by = operation?.kind === 'operation' && !writers.step ? 'unknown' : writers.suspect
  const ended = operation ? undefined : beforeOperation
  const rebasedTree =
    ended || base.baseTree !== last.baseTree ? await rebased(ended ?? last, 'canonicalTree') : undefined
  const changes = await changesSince(workspace, rebasedTree ?? last.canonicalTree, snapshot)
  const coverage = await findCoverageChanges(workspace, changes, head !== last.head)

  const events: SessionEvent[] = []
  // A run of hand edits counts as one, so a save caught halfway, or a stash and its pop, accepts nothing.
  const start = by === 'user' ? (ended ?? beforeHandEdits ?? last) : last
  let acceptedTree =
    (head !== last.head && writers.step?.acceptedTree) || (await rebased(start, 'acceptedTree'))
  let byHand: Partial<CheckpointChange> = {}
  if (by === 'user') {
    const from = await rebased(start, 'canonicalTree')
    const known = await readShelved(workspace, log.get(sessionId).workspace.shelvedBlob)
    const shelved = await shelve(workspace, known, last, canonicalTree)
    const ownSince = (before: string, accepted: string) =>
      ownEdits(workspace, settings, { accepted, from: before, to: canonicalTree }, shelved)
    const own = await ownSince(from, acceptedTree)
    acceptedTree = await carryChanges(workspace, settings, { from, to: own.tree, onto: acceptedTree })
    const latest =
      start === last
        ? own
        : await ownSince(rebasedTree ?? last.canonicalTree, await rebased(last, 'acceptedTree'))
    byHand = {
      ownTree: latest.tree === canonicalTree ? undefined : latest.tree,
      doubtful: unlessEmpty(latest.mixed),
      shelvedBlob: isDeepStrictEqual(shelved, known)
        ? undefined
        : workspace.store.objects.write('blob', Buffer.from(JSON.stringify(shelved))),
    }
    // A commit changes no file, and must not read as edits taken back.
    if (changes.length > 0 || from !== canonicalTree)
      events.push({ type: 'agent.noted', note: await handEditNote(workspace, from, canonicalTree) })
  } else if (coverage.hidden.length > 0) {
    acceptedTree = await withoutHidden(workspace, base.baseTree, acceptedTree, coverage.hidden)
  }
  const paths = changes.map(({ path }) => path)
  const doubtful =
    command &&
    (await doubtfulPaths(command, changes.map(onDiskIn(workspace)), () => editedByHand(records, workspace)))
  const checkpoint = await buildCheckpoint(log, workspace, snapshot, {
    kind: 'step',
    label: writers.step?.label ?? describe(by, paths, head !== last.head),
    files: { rawTree, canonicalTree, acceptedTree, head, ...base },
    change: {
      by,
      rawTree: last.rawTree,
      canonicalTree: last.canonicalTree,
      doubtful: unlessEmpty(doubtful),
      revealed: unlessEmpty(by === 'user' ? [] : coverage.revealed),
      midOperation: operation && true,
      operationStart: ended?.canonicalTree,
      rebasedTree,
      ...byHand,
    },
  })
  log.append(sessionId, ...events, { type: 'checkpoint.created', checkpoint })
  return snapshot
}

const onDiskIn =
  ({ worktree }: Workspace) =>
  ({ path, before, after }: TreeChange): ChangedFile => {
    const file = onDisk(worktree.path, path)
    const writtenAt = existsSync(file) ? lstatSync(file).ctimeMs : 0
    return { path, writtenAt, isModified: before?.path === path && after !== undefined }
  }

async function editedByHand({ log }: Records, { sessionId, store }: Workspace): Promise<Set<BytePath>> {
  const pairs = allCheckpoints(log, sessionId).flatMap(({ change, files }) =>
    change?.by === 'user' ? `${change.canonicalTree} ${files.canonicalTree}` : [],
  )
  const changes = await diffTreePairs(store.git, pairs.slice(-RECENT_HAND_EDITS))
  return new Set(changes.flat().map(({ path }) => path))
}

const unlessEmpty = (some?: string[]) => (some?.length ? some : undefined)

async function changesSince({ store }: Workspace, from: string, { canonicalTree, since }: Snapshot) {
  const known = since?.canonicalTree === from ? since.changes : undefined
  const mayRename = known?.some(({ before }) => !before) && known.some(({ after }) => !after)
  return known && !mayRename ? known : diffTrees(store.git, from, canonicalTree, '-M')
}

function describe(by: Step['by'], paths: BytePath[], headMoved: boolean): string {
  if (paths.length === 0 && headMoved) return 'The branch moved'
  return `${by === 'user' ? 'You' : 'Something'} changed ${listed(paths.map(displayPath), 2) || 'what git does not show, such as line endings'}`
}
