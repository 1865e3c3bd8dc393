import { setImmediate as breathe } from 'node:timers/promises'
import { LRUCache } from 'lru-cache'
import type { Collision, CollisionSummary, Overlap } from '#shared/landing.ts'
import { toProblem } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import { checkoutGit } from '../../workspace/worktrees/repositories.ts'
import { forkTreeOf } from '../base-branch.ts'
import type { DeliveryContext } from '../readiness.ts'
import { type Base, Bases } from './bases.ts'
import { Side } from './side.ts'

/** A session's change, and what its base branch has gained meanwhile. */
interface Entrant {
  session: Session
  own: Side
  ofBase?: Side
  ofUpstream?: Side
  base: Base
}

type Visit = (collision: Collision) => void

const MOST_NAMED = 2
const FETCH_AGAIN_MS = 5 * 60_000

const isOpen = ({ status, scratch, workspace: { files, displacement, checkout } }: Session) =>
  status !== 'archived' &&
  status !== 'merged' &&
  !scratch &&
  !displacement &&
  !checkout &&
  files &&
  files.canonicalTree !== files.baseTree

const buildsOn = (log: SessionLog, { workspace: { builtOn } }: Session, id: string): boolean => {
  const earlier = builtOn && log.find(builtOn.id)
  return earlier !== undefined && (earlier.id === id || buildsOn(log, earlier, id))
}

const anyConflict = (files: Collision['files']) => files.some(({ conflicts }) => conflicts)

/** A merge on the forge leaves the local base behind, and a conflict with what was merged still has to be resolved. */
async function meetBase({ own, ofBase, ofUpstream, base }: Entrant) {
  const meet = async (side?: Side) => (side ? (own.known(side) ?? (await own.meet(side))) : [])
  const files = await meet(ofBase)
  const later = anyConflict(files) ? [] : await meet(ofUpstream)
  return anyConflict(later)
    ? { side: ofUpstream, files: later, upstream: base.upstream }
    : { side: ofBase, files }
}

/** Finds what would happen if sessions' latest checkpoints were merged, with each other and with their base. */
export class Collisions {
  readonly #context: DeliveryContext
  /** For each repository, those of the last look, by their trees. */
  readonly #sides = new Map<string, Map<string, Side>>()
  readonly #bases = new Bases()
  /** The bases' trees whose files a partial clone lacks, and could not fetch. */
  readonly #unreadable = new LRUCache<string, true>({ max: 200, ttl: FETCH_AGAIN_MS })

  constructor(context: DeliveryContext) {
    this.#context = context
  }

  /** With `id`, only that session's. */
  async list(repositoryId?: string, id?: string): Promise<Collision[]> {
    const found: Collision[] = []
    await this.#visitAll((collision) => found.push(collision), repositoryId, id)
    return found
  }

  /** One entry for a session, however many it meets. */
  async summarize(): Promise<CollisionSummary[]> {
    const found = new Map<string, CollisionSummary>()
    await this.#visitAll(({ sessions, files, upstream }) => {
      const kind = anyConflict(files) ? 'conflicts' : 'touches'
      for (const [position, id] of sessions.entries()) {
        const summary = found.get(id) ?? {
          id,
          conflicts: { count: 0, first: [] },
          touches: { count: 0, first: [] },
        }
        if (++summary[kind].count <= MOST_NAMED) summary[kind].first.push(sessions[1 - position] ?? id)
        found.set(id, upstream ? { ...summary, upstream } : summary)
      }
    })
    return [...found.values()]
  }

  async describe([id, otherId]: Collision['sessions']): Promise<Overlap[]> {
    return this.#withEntrants(this.#context.log.get(id).workspace.repositoryId, async (entrants) => {
      const [first, second] = [id, otherId].map((wanted) =>
        entrants.find(({ session }) => session.id === wanted),
      )
      if (!first) return []
      if (otherId) return second ? first.own.describe(second.own, second.base.tree) : []
      const { side, upstream } = await meetBase(first)
      return side ? first.own.describe(side, (upstream ?? first.base).tree) : []
    })
  }

  async #visitAll(visit: Visit, repositoryId?: string, only?: string): Promise<void> {
    const repositories = repositoryId ? [repositoryId] : this.#context.repositories.list().map(({ id }) => id)
    for (const repository of repositories)
      await this.#withEntrants(repository, async (entrants) => {
        for (const [position, entrant] of entrants.entries()) {
          const { session, own, base } = entrant
          const isWanted = !only || session.id === only
          const met = isWanted ? await meetBase(entrant) : undefined
          if (met?.files[0]) visit({ sessions: [session.id], files: met.files, upstream: met.upstream?.name })
          for (const earlier of entrants.slice(0, position)) {
            // Only one attempt at a task is ever kept.
            const isRival = session.attempts && session.attempts === earlier.session.attempts
            if (
              isRival ||
              buildsOn(this.#context.log, session, earlier.session.id) ||
              earlier.base.name !== base.name ||
              !(isWanted || earlier.session.id === only)
            )
              continue
            const files = earlier.own.known(own, base.tree) ?? (await earlier.own.meet(own, base.tree))
            if (files[0]) visit({ sessions: [earlier.session.id, session.id], files })
          }
          await breathe()
        }
      })
  }

  async #withEntrants<Result>(
    repositoryId: string,
    work: (entrants: Entrant[]) => Promise<Result>,
  ): Promise<Result> {
    const { log, workspaces, repositories, settings } = this.#context
    const sessions = log.list().filter((one) => one.workspace.repositoryId === repositoryId && isOpen(one))
    const [earlier, sides] = [this.#sides.get(repositoryId), new Map<string, Side>()]
    if (!sessions[0]) {
      this.#sides.delete(repositoryId)
      return work([])
    }
    const { store } = await workspaces.trees(sessions[0].id)
    const repository = repositories.get(repositoryId)
    async function sideBetween(from: string, to: string) {
      const key = `${from} ${to}`
      const side = sides.get(key) ?? earlier?.get(key) ?? (await Side.between(store, settings, from, to))
      sides.set(key, side)
      return side
    }
    const sideOfBase = async (from: string, tree?: string) => {
      if (!tree || this.#unreadable.has(tree)) return undefined
      return sideBetween(from, tree).catch((error) => {
        if (toProblem(error).code !== 'fetch-failed') throw error
        this.#unreadable.set(tree, true)
        return undefined
      })
    }
    return workspaces.storeLockOf(repositoryId).read(async () => {
      const entrants: Entrant[] = []
      const bases = new Map<string, Base>()
      for (const session of sessions) {
        const { pullRequest, baseRef, merged, files, builtOn } = session.workspace
        // A pull request lands on the forge's branch, which the local one may be behind.
        const landsOn = pullRequest?.remote ? `${pullRequest.remote}/${pullRequest.base}` : baseRef
        const base = bases.get(landsOn) ?? (await this.#bases.read(repository, landsOn))
        bases.set(landsOn, base)
        const from =
          merged && base.tip
            ? await forkTreeOf(checkoutGit(repository), session, base.tip)
            : (builtOn &&
                log.find(builtOn.id)?.workspace.merged?.baseTree === files?.baseTree &&
                builtOn.tree) ||
              (files?.baseTree ?? '')
        const own = await sideBetween(from, files?.canonicalTree ?? '')
        const ofBase = await sideOfBase(from, base.tree)
        entrants.push({
          session,
          base: ofBase ? base : { name: base.name },
          own,
          ofBase,
          ofUpstream: await sideOfBase(from, base.upstream?.tree),
        })
      }
      this.#sides.set(repositoryId, sides)
      return work(entrants)
    })
  }
}
