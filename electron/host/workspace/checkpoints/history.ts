import { LRUCache } from 'lru-cache'
import type { Author } from '#shared/author.ts'
import type { Checkpoint, CheckpointChange } from '#shared/checkpoint.ts'
import type { BytePath } from '../../base/git/byte-path.ts'
import { diffTreePairs, type Entry, sameEntry, type TreeChange } from '../../base/git/trees.ts'
import type { CheckpointStore } from './store.ts'

/** A checkpoint, or the files as they are now if they are ahead of the last one. */
export type FileState = Pick<Checkpoint, 'turn' | 'change' | 'chat'> & {
  files: Pick<Checkpoint['files'], 'rawTree' | 'canonicalTree'>
}

export interface Transition {
  moment: FileState
  /** `base` is what a move of the base brought in. */
  by: CheckpointChange['by'] | 'base'
  from: string
  to: string
  changes: Map<BytePath, TreeChange>
}

/** One transition's change to one file. */
export type FileStep = [Transition, TreeChange]

/** By the form and the two trees. */
const remembered = new LRUCache<string, Transition['changes']>({
  maxSize: 100_000,
  sizeCalculation: ({ size }) => size + 1,
})

/** What each moment changed, oldest first. Renames are found among canonical trees only. */
export async function readTransitions(
  store: CheckpointStore,
  moments: FileState[],
  form: 'rawTree' | 'canonicalTree',
): Promise<Transition[]> {
  const steps = moments.flatMap((moment): Omit<Transition, 'changes'>[] => {
    const { change, files } = moment
    if (!change) return []
    const whole = { moment, by: change.by, from: change[form], to: files[form] }
    const rebased = form === 'canonicalTree' && change.rebasedTree
    const ofBase = rebased
      ? [{ ...whole, by: 'base' as const, from: change.operationStart ?? whole.from, to: rebased }]
      : []
    const from = rebased || whole.from
    const own = form === 'canonicalTree' && change.ownTree
    return own
      ? [...ofBase, { ...whole, from, to: own }, { ...whole, by: 'agent', from: own }]
      : [...ofBase, { ...whole, from }]
  })
  const pairOf = ({ from, to }: { from: string; to: string }) => `${from} ${to}`
  const known = new Map(steps.map(pairOf).map((pair) => [pair, remembered.get(`${form} ${pair}`)]))
  const missing = [...known.keys()].filter((pair) => !known.get(pair))
  const diffs = await diffTreePairs(store.git, missing, ...(form === 'rawTree' ? [] : ['-M']))
  missing.forEach((pair, index) => {
    const changes = new Map(diffs[index]?.map((change) => [change.path, change]))
    known.set(pair, changes)
    remembered.set(`${form} ${pair}`, changes)
  })
  return steps.map((step) => ({ ...step, changes: known.get(pairOf(step)) ?? new Map() }))
}

/**
 * The changes that took a file from `before` to `after`, newest first. Content belongs to whoever first wrote
 * it, which steps over whatever a restore, an undo or a stash took back and brought again.
 */
export function* fileHistory(
  transitions: Transition[],
  { path, before, after }: TreeChange,
): Generator<FileStep> {
  let [wantedPath, wanted, end] = [path, after, transitions.length]
  const isOwnWork = ({ by, moment }: Transition) =>
    by !== 'reject' && by !== 'undo' && !moment.change?.midOperation
  const keyOf = (entry?: Entry) => (entry ? `${entry.mode} ${entry.oid}` : '')
  const places = new Map(transitions.map((transition, index) => [transition, index]))
  const byResult = new Map<BytePath, Map<string, Transition[]>>()
  for (;;) {
    const name = wantedPath
    const results =
      byResult.get(name) ??
      Map.groupBy(
        transitions.filter(({ changes }) => changes.has(name)),
        ({ changes }) => keyOf(changes.get(name)?.after),
      )
    byResult.set(name, results)
    const giving = (results.get(keyOf(wanted)) ?? []).filter((one) => (places.get(one) ?? 0) < end)
    const transition = (wanted ? giving.find(isOwnWork) : giving.findLast(isOwnWork)) ?? giving.at(-1)
    const change = transition?.changes.get(wantedPath)
    if (!transition || !change) return
    yield [transition, change]
    if (sameEntry(change.before, before)) return
    end = places.get(transition) ?? 0
    wanted = change.before
    wantedPath = change.before?.path ?? wantedPath
  }
}

/** Undefined for a change that Coppice itself made. */
export function authorOf([{ by, moment }, { path }]: FileStep): Author | undefined {
  if (by !== 'base' && moment.change?.revealed?.includes(path)) return 'unknown'
  if (by === 'reject' || by === 'undo' || by === 'base') return undefined
  return moment.change?.doubtful?.includes(path) ? 'either' : by
}

/**
 * Finds the bytes that a file had on disk when git would have committed it as a given entry. With
 * `sinceHandEdit`, it looks no further back than the user's last edit to the file, which may have respelled it.
 */
export async function rawFormFinder(store: CheckpointStore, moments: FileState[]) {
  const plain = moments.map((moment) => ({
    ...moment,
    change: moment.change && { ...moment.change, rebasedTree: undefined, ownTree: undefined },
  }))
  const [raw, canonical] = await Promise.all([
    readTransitions(store, plain, 'rawTree'),
    readTransitions(store, plain, 'canonicalTree'),
  ])
  const sides = canonical.map(
    ({ changes }) => new Map([...changes.values()].map(({ before }) => [before?.path, before])),
  )
  return (entry: Entry, { sinceHandEdit = false } = {}): Entry | undefined => {
    for (let index = raw.length - 1; index >= 0; index--) {
      const onDisk = raw[index]?.changes.get(entry.path)
      if (!onDisk) continue
      if (sameEntry(canonical[index]?.changes.get(entry.path)?.after, entry)) return onDisk.after
      if (sinceHandEdit && raw[index]?.by === 'user') break
      if (sameEntry(sides[index]?.get(entry.path), entry)) return onDisk.before
    }
    return undefined
  }
}
