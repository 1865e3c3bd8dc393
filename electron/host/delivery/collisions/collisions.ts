import { setImmediate as breathe } from 'node:timers/promises'
import { LRUCache } from 'lru-cache'
import type { Collision, CollisionSummary, Overlap } from '#shared/landing.ts'
import type { Session } from '#shared/session.ts'
import { treeOf } from '../../base/git/refs.ts'
import type { Git } from '../../base/git/run.ts'
import type { KnownRepository } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import { checkoutGit } from '../../workspace/worktrees/repositories.ts'
import { findLocalBase, forkTreeOf, stampOfBase, tipOfBase } from '../base-branch.ts'
import type { DeliveryContext } from '../readiness.ts'
import { Side } from './side.ts'

/** A session's change, and what its base branch has gained meanwhile. */
interface Entrant {
  session: Session
  own: Side
  ofBase?: Side
  base: Base
}

type Base = Awaited<ReturnType<typeof baseOf>>

type Visit = (sessions: Collision['sessions'], files: Collision['files']) => void

const MOST_BASES = 200
const MOST_NAMED = 2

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

/** Finds what would happen if sessions' latest checkpoints were merged, with each other and with their base. */
export class Collisions {
  readonly #context: DeliveryContext
  /** For each repository, those of the last look, by their trees. */
  readonly #sides = new Map<string, Map<string, Side>>()
  readonly #bases = new LRUCache<string, Base>({ max: MOST_BASES })

  constructor(context: DeliveryContext) {
    this.#context = context
  }

  /** With `id`, only that session's. */
  async list(repositoryId?: string, id?: string): Promise<Collision[]> {
    const found: Collision[] = []
    await this.#visitAll((sessions, files) => found.push({ sessions, files }), repositoryId, id)
    return found
  }

  /** One entry for a session, however many it meets. */
  async summarize(): Promise<CollisionSummary[]> {
    const found = new Map<string, CollisionSummary>()
    await this.#visitAll((sessions, files) => {
      const kind = files.some(({ conflicts }) => conflicts) ? 'conflicts' : 'touches'
      for (const [position, id] of sessions.entries()) {
        const summary = found.get(id) ?? {
          id,
          conflicts: { count: 0, first: [] },
          touches: { count: 0, first: [] },
        }
        if (++summary[kind].count <= MOST_NAMED) summary[kind].first.push(sessions[1 - position] ?? id)
        found.set(id, summary)
      }
    })
    return [...found.values()]
  }

  async describe([id, otherId]: Collision['sessions']): Promise<Overlap[]> {
    return this.#withEntrants(this.#context.log.get(id).workspace.repositoryId, async (entrants) => {
      const [first, second] = [id, otherId].map((wanted) =>
        entrants.find(({ session }) => session.id === wanted),
      )
      const other = otherId ? second?.own : first?.ofBase
      return first && other ? first.own.describe(other, (second ?? first).base.tree) : []
    })
  }

  async #visitAll(visit: Visit, repositoryId?: string, only?: string): Promise<void> {
    const repositories = repositoryId ? [repositoryId] : this.#context.repositories.list().map(({ id }) => id)
    for (const repository of repositories)
      await this.#withEntrants(repository, async (entrants) => {
        for (const [position, { session, own, ofBase, base }] of entrants.entries()) {
          const isWanted = !only || session.id === only
          const withBase = isWanted && ofBase ? (own.known(ofBase) ?? (await own.meet(ofBase))) : []
          if (withBase[0]) visit([session.id], withBase)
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
            if (files[0]) visit([earlier.session.id, session.id], files)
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
    return workspaces.storeLockOf(repositoryId).read(async () => {
      const entrants: Entrant[] = []
      const bases = new Map<string, Base>()
      for (const session of sessions) {
        const { pullRequest, baseRef, merged, files, builtOn } = session.workspace
        // A pull request lands on the forge's branch, which the local one may be behind.
        const landsOn = pullRequest?.remote ? `${pullRequest.remote}/${pullRequest.base}` : baseRef
        const base = bases.get(landsOn) ?? (await this.#baseOf(repository, landsOn))
        bases.set(landsOn, base)
        const from =
          merged && base.tip
            ? await forkTreeOf(checkoutGit(repository), session, base.tip)
            : (builtOn &&
                log.find(builtOn.id)?.workspace.merged?.baseTree === files?.baseTree &&
                builtOn.tree) ||
              (files?.baseTree ?? '')
        const own = await sideBetween(from, files?.canonicalTree ?? '')
        entrants.push({
          session,
          base,
          own,
          ofBase: base.tree ? await sideBetween(from, base.tree) : undefined,
        })
      }
      this.#sides.set(repositoryId, sides)
      return work(entrants)
    })
  }

  async #baseOf(repository: KnownRepository, name: string): Promise<Base> {
    const stamp = stampOfBase(repository, name)
    const base = this.#bases.get(stamp) ?? (await baseOf(checkoutGit(repository), name))
    this.#bases.set(stamp, base)
    return base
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
