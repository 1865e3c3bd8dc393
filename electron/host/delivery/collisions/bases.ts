import { LRUCache } from 'lru-cache'
import { isAncestor, treeOf } from '../../base/git/refs.ts'
import type { KnownRepository } from '../../base/store/repository-table.ts'
import { checkoutGit } from '../../workspace/worktrees/repositories.ts'
import { withUpstream } from '../../workspace/worktrees/upstream.ts'
import { findLocalBase, stampOfBase, tipOfBase } from '../base-branch.ts'

export interface Base {
  name: string
  tip?: string
  tree?: string
  /** The remote's branch, if this one can be fast-forwarded to it. */
  upstream?: { name: string; tree: string }
}

const MOST_BASES = 200

/** Where base branches stand. Git is asked again only once a ref may have moved. */
export class Bases {
  readonly #known = new LRUCache<string, { base: Base; followed: string; stamp: string }>({ max: MOST_BASES })

  async read(repository: KnownRepository, baseRef: string): Promise<Base> {
    const key = stampOfBase(repository, baseRef)
    const known = this.#known.get(key)
    const followed = known?.followed ?? `origin/${baseRef}`
    // Taken first, so that a fetch in the meantime is seen the next time.
    const stamp = stampOfBase(repository, followed)
    if (known?.stamp === stamp) return known.base

    const git = checkoutGit(repository)
    const [tip, pair] = await Promise.all([tipOfBase(git, baseRef), withUpstream(git, baseRef)])
    const isBehind =
      pair && pair.tip !== pair.upstreamTip && (await isAncestor(git, pair.tip, pair.upstreamTip))
    const base = {
      name: (await findLocalBase(git, baseRef))?.name ?? baseRef,
      tip,
      tree: tip && (await treeOf(git, tip)),
      upstream: isBehind ? { name: pair.upstream, tree: await treeOf(git, pair.upstreamTip) } : undefined,
    }
    this.#known.set(key, { base, followed: pair?.upstream ?? followed, stamp })
    return base
  }
}
