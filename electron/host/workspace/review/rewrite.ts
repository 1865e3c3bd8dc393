// Makes files match given canonical entries, and changes no byte that it does not have to.
import { CoppiceError } from '#shared/problem.ts'
import { displayPath } from '../../base/git/byte-path.ts'
import { keepEndings } from '../../base/git/lines.ts'
import {
  diffTrees,
  type Entry,
  isRegularFile,
  readBlob,
  type TreeChange,
  writeBlob,
} from '../../base/git/trees.ts'
import { rawFormFinder } from '../checkpoints/history.ts'
import { announceWrites } from '../checkpoints/rollback.ts'
import type { Snapshot } from '../checkpoints/snapshot.ts'
import type { Transaction } from '../checkpoints/transaction.ts'
import { unstage } from '../checkpoints/unstage.ts'
import type { Workspace } from '../checkpoints/workspace.ts'
import { planWrites, writeFiles } from '../checkpoints/write-files.ts'
import type { Step } from '../checkpoints/writers.ts'
import type { ReviewState } from './state.ts'

/** `moves` lead from the working canonical tree. */
export async function rewriteFiles(
  state: ReviewState,
  transaction: Transaction,
  moves: TreeChange[],
  step: Step,
): Promise<Snapshot> {
  const { workspace } = transaction
  const { store } = workspace
  const converted = new Map(
    (await diffTrees(store.git, state.files.canonicalTree, state.files.rawTree)).map(({ path, after }) => [
      path,
      after,
    ]),
  )
  const formerBytes = step.by === 'reject' ? await rawFormFinder(store, state.moments()) : undefined
  const [raw, canonical]: [TreeChange[], TreeChange[]] = [[], []]
  for (const { before, after } of moves) {
    const onDisk = before && (converted.get(before.path) ?? before)
    const stays = onDisk?.path === after?.path ? onDisk : undefined
    if (onDisk && !stays) raw.push({ path: onDisk.path, before: onDisk })
    if (!after) continue
    const bytes =
      formerBytes?.(after, { sinceHandEdit: true }) ??
      (before && onDisk && (await respell(workspace, before, onDisk, after)))
    ;(bytes ? raw : canonical).push({ path: after.path, before: stays, after: bytes ?? after })
  }
  // A deleted file that is on disk again, ignored, stays pending and does not hold back the others.
  const returning = new Set(moves.flatMap(({ path, before }) => (before ? [] : path)))
  const { kept } = await planWrites(workspace, [...raw, ...canonical], state.uncovered)
  const skipped = new Set(kept.length < moves.length ? kept.filter(({ path }) => returning.has(path)) : [])
  const wanted = (changes: TreeChange[]) => changes.filter((change) => !skipped.has(change))
  return writeChanges(state, transaction, { raw: wanted(raw), canonical: wanted(canonical) }, step)
}

/** `wanted`, spelled as the file now is on disk. Undefined where only git's filters can do that. */
async function respell(
  { store }: Workspace,
  now: Entry,
  onDisk: Entry,
  wanted: Entry,
): Promise<Entry | undefined> {
  if (!isRegularFile(now) || !isRegularFile(wanted)) return undefined
  const entry = { path: wanted.path, mode: wanted.mode === now.mode ? onDisk.mode : wanted.mode }
  if (wanted.oid === now.oid) return { ...entry, oid: onDisk.oid }
  if (onDisk.oid === now.oid) return { ...entry, oid: wanted.oid }
  const [bytes, committed, target] = await Promise.all([
    readBlob(store.git, onDisk.oid),
    readBlob(store.git, now.oid),
    readBlob(store.git, wanted.oid),
  ])
  if (bytes.toString('latin1').replaceAll('\r\n', '\n') !== committed.toString('latin1')) return undefined
  return { ...entry, oid: await writeBlob(store.own, keepEndings(bytes, target)) }
}

/** Writes all of the changes, or none if something that no checkpoint covers is in the way. */
export async function writeChanges(
  state: ReviewState,
  transaction: Transaction,
  { raw, canonical = [] }: { raw: TreeChange[]; canonical?: TreeChange[] },
  step: Step,
): Promise<Snapshot> {
  const { workspace } = transaction
  const [blocked] = (await planWrites(workspace, [...raw, ...canonical], state.uncovered)).kept
  if (blocked) {
    throw new CoppiceError(
      'file-in-the-way',
      `Nothing was changed: something else now stands at ${displayPath(blocked.path)}. Reject that first, or move it away, then try again.`,
    )
  }
  if (step.by !== 'user') announceWrites(transaction, [...raw, ...canonical])
  return transaction.write(step, async () => {
    await writeFiles(workspace, raw, 'raw')
    await writeFiles(workspace, canonical, 'canonical')
    await unstage(
      workspace,
      [...raw, ...canonical].map(({ path }) => path),
    )
  })
}
