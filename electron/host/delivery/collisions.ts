import { LRUCache } from 'lru-cache'
import type { Collision, Overlap } from '#shared/landing.ts'
import type { Session } from '#shared/session.ts'
import { ancestorsOf, type BytePath, displayPath } from '../base/git/byte-path.ts'
import { treeOf } from '../base/git/refs.ts'
import type { Git } from '../base/git/run.ts'
import { diffTrees, isRegularFile, readBlob } from '../base/git/trees.ts'
import { type ComparedFile, compareTrees } from '../workspace/checkpoints/comparisons.ts'
import type { CheckpointStore } from '../workspace/checkpoints/store.ts'
import { checkoutGit } from '../workspace/worktrees/repositories.ts'
import { findLocalBase, forkTreeOf, stampOfBase, tipOfBase } from './base-branch.ts'
import { clashesIn, mergeTrees } from './merge-trees.ts'
import type { DeliveryContext } from './readiness.ts'

/** A set of changes, as the two trees that it lies between. */
interface Side {
  from: string
  to: string
}

type Base = Awaited<ReturnType<typeof baseOf>>

const MOST_REMEMBERED = 2000
const MOST_DESCRIBED_FILES = 20
const MOST_CLASHES = 5
const CLASH_CHARACTERS = 2000

/** Finds what would happen if sessions' latest checkpoints were merged, with each other and with their base. */
export class Collisions {
  readonly #context: DeliveryContext
  /** By the trees concerned, so nothing here goes out of date. */
  readonly #overlaps = new LRUCache<string, Overlap[]>({ max: MOST_REMEMBERED })
  readonly #changes = new LRUCache<string, ComparedFile[]>({ max: MOST_REMEMBERED })
  readonly #bases = new LRUCache<string, Base>({ max: MOST_REMEMBERED })

  constructor(context: DeliveryContext) {
    this.#context = context
  }

  async list(repositoryId?: string): Promise<Collision[]> {
    const open = this.#context.log
      .list()
      .filter(
        ({ status, scratch, workspace: { files } }) =>
          status !== 'archived' &&
          status !== 'merged' &&
          !scratch &&
          files &&
          files.canonicalTree !== files.baseTree,
      )
      .filter(
        (session) =>
          !session.workspace.displacement &&
          (!repositoryId || session.workspace.repositoryId === repositoryId),
      )
    const found: Collision[] = []
    for (const [id, sessions] of Map.groupBy(open, (session) => session.workspace.repositoryId)) {
      const { store } = await this.#context.workspaces.trees(sessions[0]?.id ?? '')
      found.push(
        ...(await this.#context.workspaces
          .storeLockOf(id)
          .read(() => this.#inRepository(id, store, sessions))),
      )
    }
    return found
  }

  async #inRepository(id: string, store: CheckpointStore, sessions: Session[]): Promise<Collision[]> {
    const repository = this.#context.repositories.get(id)
    const git = checkoutGit(repository)
    const bases = new Map<string, Base>()
    const sides: (Side & { session: Session; branch: string; baseTree?: string })[] = []
    const found: Collision[] = []
    for (const session of sessions) {
      // A pull request lands on the forge's branch, which the local one may be behind.
      const { remote, base: onForge } = session.workspace.pullRequest ?? {}
      const landsOn = remote ? `${remote}/${onForge}` : session.workspace.baseRef
      const base =
        bases.get(landsOn) ??
        (await remember(this.#bases, stampOfBase(repository, landsOn), () => baseOf(git, landsOn)))
      bases.set(landsOn, base)
      const from =
        session.workspace.merged && base.tip
          ? await forkTreeOf(git, session, base.tip)
          : (session.workspace.files?.baseTree ?? '')
      const side = { from, to: session.workspace.files?.canonicalTree ?? '' }
      const files = base.tree ? await this.#compare(store, side, { from, to: base.tree }) : []
      if (files.length > 0) found.push({ sessions: [session.id], files })
      for (const other of sides) {
        // Only one attempt at a task is ever kept.
        if (other.branch !== base.name || (session.attempts && session.attempts === other.session.attempts))
          continue
        const shared = await this.#compare(store, other, side, base.tree)
        if (shared.length > 0) found.push({ sessions: [other.session.id, session.id], files: shared })
      }
      sides.push({ ...side, session, branch: base.name })
    }
    return found
  }

  async #compare(store: CheckpointStore, a: Side, b: Side, baseTree?: string): Promise<Overlap[]> {
    const [ours, theirs] = [await this.#changesOf(store, a), await this.#changesOf(store, b)]
    const paths = sharedPaths(ours, theirs)
    if (paths.length === 0 && !addsWhereMoved(ours, theirs) && !addsWhereMoved(theirs, ours)) return []
    return remember(
      this.#overlaps,
      [a.from, a.to, b.from, b.to, a.from !== b.from && baseTree].join(),
      async () => {
        // Sessions that left the base at different commits are compared as they would land: one after the other.
        const first =
          a.from === b.from
            ? a.to
            : (await mergeTrees(store, { base: a.from, ours: baseTree ?? b.from, theirs: a.to })).tree
        const merge = await mergeTrees(store, { base: b.from, ours: first, theirs: b.to })
        const touched = new Set(namesOf(ours))
        const conflicts = new Set(merge.conflicts.filter((path) => a.from === b.from || touched.has(path)))
        const marked = conflicts.size > 0 ? await diffTrees(store.git, b.to, merge.tree) : []
        const overlaps: Overlap[] = []
        for (const path of new Set([...conflicts, ...paths])) {
          const entry =
            conflicts.has(path) &&
            overlaps.length < MOST_DESCRIBED_FILES &&
            marked.find((change) => change.path === path)?.after
          const clashes =
            entry && isRegularFile(entry) ? clashesIn(`${await readBlob(store.git, entry.oid)}`) : []
          const linesIn = (files: ComparedFile[]) =>
            overlaps.length < MOST_DESCRIBED_FILES
              ? (files
                  .find((file) => file.path === path)
                  ?.lines?.slice(0, MOST_CLASHES)
                  .map(({ after }) => after) ?? [])
              : []
          overlaps.push({
            path: displayPath(path),
            conflicts: conflicts.has(path),
            clashes: clashes.slice(0, MOST_CLASHES).map((clash) => ({
              ours: clash.ours.slice(0, CLASH_CHARACTERS),
              theirs: clash.theirs.slice(0, CLASH_CHARACTERS),
            })),
            lines: [linesIn(ours), linesIn(theirs)],
          })
        }
        return overlaps
      },
    )
  }

  #changesOf(store: CheckpointStore, { from, to }: Side): Promise<ComparedFile[]> {
    return remember(this.#changes, `${from} ${to}`, () =>
      compareTrees(store, this.#context.settings, from, to),
    )
  }
}

async function baseOf(git: Git, baseRef: string) {
  const tip = await tipOfBase(git, baseRef)
  return {
    name: (await findLocalBase(git, baseRef))?.name ?? baseRef,
    tip,
    tree: tip && (await treeOf(git, tip)),
  }
}

const namesOf = (files: ComparedFile[]) => files.flatMap(({ path, before }) => [path, before?.path ?? path])

/** A file where the other side has a folder counts too. */
function sharedPaths(a: ComparedFile[], b: ComparedFile[]): BytePath[] {
  const [ours, theirs] = [new Set(namesOf(a)), new Set(namesOf(b))]
  const meeting = (some: Set<BytePath>, others: Set<BytePath>) =>
    [...some].flatMap((path) => [path, ...ancestorsOf(path)].filter((name) => others.has(name)))
  return [...new Set([...meeting(ours, theirs), ...meeting(theirs, ours)])]
}

/** Git takes a new file in a folder that the other side has renamed for a conflict. */
function addsWhereMoved(adding: ComparedFile[], moving: ComparedFile[]): boolean {
  const left = new Set(
    moving.flatMap(({ path, before }) => (before && before.path !== path ? ancestorsOf(before.path) : [])),
  )
  return adding.some(
    ({ path, before }) => before?.path !== path && ancestorsOf(path).some((folder) => left.has(folder)),
  )
}

async function remember<Value extends object>(
  known: LRUCache<string, Value>,
  key: string,
  make: () => Promise<Value>,
): Promise<Value> {
  const value = known.get(key) ?? (await make())
  known.set(key, value)
  return value
}
