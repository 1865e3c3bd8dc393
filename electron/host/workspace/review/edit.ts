import type { Edit } from '#shared/contract/review.ts'
import { requireNoNewMarkers } from '#shared/merge-text.ts'
import { CoppiceError } from '#shared/problem.ts'
import { displayPath } from '../../base/git/byte-path.ts'
import { keepByteOrderMark, keepEndings } from '../../base/git/lines.ts'
import {
  diffTrees,
  type Entry,
  isRegularFile,
  listEntries,
  readBlob,
  writeBlob,
} from '../../base/git/trees.ts'
import { carryChanges } from '../checkpoints/carry.ts'
import type { Transaction } from '../checkpoints/transaction.ts'
import { editTree } from '../checkpoints/workspace.ts'
import { isEditable } from './content.ts'
import { rewriteFiles } from './rewrite.ts'
import type { ReviewState } from './state.ts'

export async function findWorkingEntry(
  { trees, files }: ReviewState,
  path: string,
): Promise<Entry | undefined> {
  return (await listEntries(trees.store.git, files.canonicalTree)).find(
    (entry) => displayPath(entry.path) === path,
  )
}

/** Saves the user's edit of a file. */
export async function saveEdit(
  state: ReviewState,
  transaction: Transaction,
  { path, text, version }: Edit,
): Promise<string> {
  const { workspace } = transaction
  const { store } = workspace
  const working = state.files.canonicalTree
  const entry = await findWorkingEntry(state, path)
  if (!entry || !isRegularFile(entry)) {
    throw new CoppiceError(
      'file-gone',
      `${path} has been moved or deleted since you began, so your edit was not saved. Its text is still in the editor.`,
    )
  }
  const original = await readBlob(store.git, version)
  if (!isEditable(original))
    throw new CoppiceError(
      'not-editable',
      `${path} is not plain UTF-8 text, so it cannot be edited here. Use your editor.`,
    )
  requireNoNewMarkers(text, original.toString(), path)
  // The editor always ends the last line.
  const ended = original.length === 0 || original.at(-1) === 0x0a
  const wanted = keepEndings(
    original,
    keepByteOrderMark(original, Buffer.from(ended ? text : text.replace(/\r?\n$/, ''))),
  )
  const withFileAs = (oid: string) =>
    editTree(workspace, working, [{ path: entry.path, after: { ...entry, oid } }])
  const saved = await writeBlob(store.own, wanted)
  const [from, to] = await Promise.all([withFileAs(version), withFileAs(saved)])
  const moves = await diffTrees(
    store.git,
    working,
    await carryChanges(workspace, state.settings, { from, to, onto: working }),
  )
  if (moves.length > 0)
    await rewriteFiles(state, transaction, moves, { by: 'user', label: `You changed ${path}` })
  return saved
}
