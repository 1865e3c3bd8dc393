import type { Overlap, SharedFile } from '#shared/landing.ts'
import { ancestorsOf, type BytePath, displayPath } from '../../base/git/byte-path.ts'
import { diffTrees, isRegularFile, readBlob, sameEntry } from '../../base/git/trees.ts'
import type { Settings } from '../../base/settings/settings.ts'
import { type ComparedFile, compareTrees } from '../../workspace/checkpoints/comparisons.ts'
import { fetchChanges } from '../../workspace/checkpoints/fetch-changes.ts'
import type { CheckpointStore } from '../../workspace/checkpoints/store.ts'
import { clashesIn, mergeTrees } from '../merge-trees.ts'
import { type Edits, editsBetween, editsConflict } from './edits.ts'

const MOST_DESCRIBED_FILES = 20
const MOST_CLASHES = 5
const CLASH_CHARACTERS = 2000

/** The change between two trees. It remembers how it meets each other side, for as long as both exist. */
export class Side {
  readonly from: string
  readonly to: string
  readonly #met = new WeakMap<Side, { baseTree?: string; files: SharedFile[] }>()
  readonly #store: CheckpointStore
  readonly #maxBytes: number
  /** A renamed file is here under both of its names. */
  readonly #files: Map<BytePath, ComparedFile>
  readonly #folders: Set<BytePath>
  readonly #addsTo: Set<BytePath>
  readonly #movesFrom: Set<BytePath>
  #edits?: Edits

  static async between(store: CheckpointStore, settings: Settings, from: string, to: string): Promise<Side> {
    await fetchChanges(store, from, to)
    const files = await compareTrees(store, settings, from, to)
    return new Side(store, settings.get('coppice.limits.diffBytes'), { from, to }, files)
  }

  private constructor(
    store: CheckpointStore,
    maxBytes: number,
    trees: { from: string; to: string },
    files: ComparedFile[],
  ) {
    this.#store = store
    this.#maxBytes = maxBytes
    this.from = trees.from
    this.to = trees.to
    this.#files = new Map(
      files.flatMap((file) => [[file.path, file] as const, [file.before?.path ?? file.path, file] as const]),
    )
    this.#folders = new Set([...this.#files.keys()].flatMap(ancestorsOf))
    const arrived = files.filter(({ path, before }) => before?.path !== path)
    this.#addsTo = new Set(arrived.flatMap(({ path }) => ancestorsOf(path)))
    this.#movesFrom = new Set(arrived.flatMap(({ before }) => (before ? ancestorsOf(before.path) : [])))
  }

  /** What `meet` last gave, if that still holds. */
  known(other: Side, baseTree?: string): SharedFile[] | undefined {
    const met = this.#met.get(other)
    return this.from === other.from || met?.baseTree === baseTree ? met?.files : undefined
  }

  /** Sides that left the base at different commits are compared as they would land on `baseTree`: one after the other. */
  async meet(other: Side, baseTree?: string): Promise<SharedFile[]> {
    const paths = this.#sharedPaths(other)
    // Git takes a new file in a folder that the other side has renamed for a conflict.
    const addsWhereMoved =
      !this.#addsTo.isDisjointFrom(other.#movesFrom) || !other.#addsTo.isDisjointFrom(this.#movesFrom)
    const conflicts =
      (!addsWhereMoved && (await this.#conflictsByEdits(other, paths))) ||
      (await this.#merge(other, baseTree)).conflicts
    const files = [...new Set([...conflicts, ...paths])].map((path) => ({
      path: displayPath(path),
      conflicts: conflicts.has(path),
    }))
    this.#met.set(other, { baseTree, files })
    return files
  }

  /** The first of the shared files, with their lines. */
  async describe(other: Side, baseTree?: string): Promise<Overlap[]> {
    const { git } = this.#store
    const { tree, conflicts } = await this.#merge(other, baseTree)
    const marked = conflicts.size > 0 ? await diffTrees(git, other.to, tree) : []
    const paths = [...new Set([...conflicts, ...this.#sharedPaths(other)])].slice(0, MOST_DESCRIBED_FILES)
    return Promise.all(
      paths.map(async (path): Promise<Overlap> => {
        const entry = conflicts.has(path) && marked.find((change) => change.path === path)?.after
        const clashes = entry && isRegularFile(entry) ? clashesIn(`${await readBlob(git, entry.oid)}`) : []
        const linesOf = (side: Side) =>
          side.#files
            .get(path)
            ?.lines?.slice(0, MOST_CLASHES)
            .map(({ after }) => after) ?? []
        return {
          path: displayPath(path),
          conflicts: conflicts.has(path),
          clashes: clashes.slice(0, MOST_CLASHES).map(({ ours, theirs }) => ({
            ours: ours.slice(0, CLASH_CHARACTERS),
            theirs: theirs.slice(0, CLASH_CHARACTERS),
          })),
          lines: [linesOf(this), linesOf(other)],
        }
      }),
    )
  }

  /** A file where the other side has a folder counts too. */
  #sharedPaths(other: Side): BytePath[] {
    const [few, many] = this.#files.size <= other.#files.size ? [this, other] : [other, this]
    return [
      ...[...few.#files.keys()].filter((path) => many.#files.has(path) || many.#folders.has(path)),
      ...[...few.#folders].filter((path) => many.#files.has(path) && !few.#files.has(path)),
    ].sort()
  }

  /** Undefined unless both sides only edit the same text files. */
  async #conflictsByEdits(other: Side, paths: BytePath[]): Promise<Set<BytePath> | undefined> {
    const conflicts = new Set<BytePath>()
    for (const path of paths) {
      const [a, b] = [this.#files.get(path), other.#files.get(path)]
      if (
        a?.path !== path ||
        b?.path !== path ||
        !sameEntry(a.before, b.before) ||
        (a.before && a.before.path !== path)
      )
        return undefined
      if (sameEntry(a.after, b.after)) continue
      if (
        ![a.before, a.after, b.after].every((entry) => !entry || isRegularFile(entry)) ||
        a.after?.mode !== b.after?.mode
      )
        return undefined
      const [ours, theirs] = [await this.#editsOf(a), await other.#editsOf(b)]
      const verdict = ours && theirs && editsConflict(ours, theirs)
      if (verdict === undefined) return undefined
      if (verdict) conflicts.add(path)
    }
    return conflicts
  }

  async #editsOf({ before, after }: ComparedFile) {
    this.#edits ??= await editsBetween(this.#store.git, this.from, this.to, this.#maxBytes)
    return this.#edits.get(`${before?.oid ?? ''} ${after?.oid}`)
  }

  async #merge(other: Side, baseTree = other.from) {
    const isLevel = this.from === other.from
    const ours = isLevel
      ? this.to
      : (await mergeTrees(this.#store, { base: this.from, ours: baseTree, theirs: this.to })).tree
    const { tree, conflicts } = await mergeTrees(this.#store, { base: other.from, ours, theirs: other.to })
    return { tree, conflicts: new Set(conflicts.filter((path) => isLevel || this.#files.has(path))) }
  }
}
