import { joinLines, splitLines } from '../../base/git/lines.ts'
import { type Entry, isRegularFile, readBlob, type TreeChange, writeBlob } from '../../base/git/trees.ts'
import type { Settings } from '../../base/settings/settings.ts'
import { type ComparedFile, compareTrees } from './comparisons.ts'
import { mergeAdjacentEdits } from './merge-adjacent-edits.ts'
import type { CheckpointStore } from './store.ts'
import { editTree, type Trees } from './workspace.ts'

/** `onto`, with the changes that lead `from` one tree `to` another. Where they meet its own, they win. */
export async function carryChanges(
  trees: Trees,
  settings: Settings,
  { from, to, onto }: { from: string; to: string; onto: string },
): Promise<string> {
  if (from === to || to === onto) return onto
  if (from === onto) return to
  const { store } = trees
  const [edits, others] = await Promise.all([
    compareTrees(store, settings, from, to),
    compareTrees(store, settings, from, onto),
  ])
  const otherByPath = new Map(others.map((other) => [other.before?.path, other]))
  const moves: TreeChange[] = []
  for (const edit of edits) {
    const other = edit.before && otherByPath.get(edit.before.path)
    moves.push(
      other ? { path: edit.path, before: other.after, after: await combine(store, edit, other) } : edit,
    )
  }
  return editTree(trees, onto, moves)
}

async function combine(
  store: CheckpointStore,
  edit: ComparedFile,
  other: ComparedFile,
): Promise<Entry | undefined> {
  const { before: common, after: edited } = edit
  if (!common || !edited) return undefined
  const pick = <Key extends keyof Entry>(key: Key) =>
    (edited[key] === common[key] ? (other.after ?? edited) : edited)[key]
  const entry = { path: pick('path'), mode: pick('mode'), oid: pick('oid') }
  if (edited.oid === common.oid) return other.after && entry
  if (other.after?.oid === common.oid || other.after?.oid === edited.oid) return entry
  const allText = [common, edited, other.after].every((one) => !one || isRegularFile(one))
  if (!edit.lines || !other.lines || !allText) return { ...edited, path: entry.path }

  const read = async (one?: Entry) => (one ? splitLines(await readBlob(store.git, one.oid)) : [])
  const [commonLines, editedLines, otherLines] = await Promise.all([
    read(common),
    read(edited),
    read(other.after),
  ])
  const lines = mergeAdjacentEdits(
    commonLines,
    { lines: editedLines, hunks: edit.lines },
    { lines: otherLines, hunks: other.lines },
  )
  if (lines.length === 0 && !other.after) return undefined
  return { ...entry, oid: await writeBlob(store.own, joinLines(lines)) }
}
