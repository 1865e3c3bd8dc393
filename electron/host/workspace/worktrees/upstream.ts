import { setTimeout as sleep } from 'node:timers/promises'
import { LRUCache } from 'lru-cache'
import type { Lag } from '#shared/contract/repositories.ts'
import type { SessionOrigin } from '#shared/events.ts'
import { describeLag } from '#shared/landing-wording.ts'
import { porcelain } from '../../base/git/porcelain.ts'
import { readRef } from '../../base/git/refs.ts'
import { FETCH_ONLY, type Git, NO_PROMPTS } from '../../base/git/run.ts'
import type { KnownRepository } from '../../base/store/repository-table.ts'
import { isPartialClone } from './partial-clone.ts'
import { checkoutGit } from './repositories.ts'

/** The branch and the remote-tracking one that it follows, if both exist. */
export async function withUpstream(git: Git, branch: string) {
  const ref = `refs/heads/${branch}`
  const format = '--format=%(refname)%00%(objectname)%00%(upstream)%00%(HEAD)%00%(worktreepath)'
  const [name, tip = '', tracked, head, worktree] = (await git(['for-each-ref', format, ref])).text.split(
    '\0',
  )
  // One that was pushed without -u follows origin's, unless it is in another worktree, as a session's is.
  const followed = tracked || (head === '*' || !worktree ? `refs/remotes/origin/${branch}` : '')
  const upstreamTip = name === ref && followed.startsWith('refs/remotes/') && (await readRef(git, followed))
  return upstreamTip ? { tip, upstreamTip, upstream: followed.slice('refs/remotes/'.length) } : undefined
}

/** As of the last fetch. */
export async function lagOf(git: Git, branch: string): Promise<Lag | undefined> {
  const pair = await withUpstream(git, branch)
  if (!pair || pair.tip === pair.upstreamTip) return undefined
  const { text } = await git(['rev-list', '--left-right', '--count', `${pair.tip}...${pair.upstreamTip}`])
  const [ahead = 0, behind = 0] = text.split('\t').map(Number)
  return behind > 0 ? { branch, upstream: pair.upstream, ahead, behind } : undefined
}

const PATIENCE_MS = 3000
const FETCH_MS = 60_000

/** A task that is being typed and the sessions that it starts share one fetch. */
const fetches = new LRUCache<string, Promise<'failed' | undefined>>({ max: 100, ttl: 20_000 })

/** Updates the remote-tracking branch that `baseRef` is or follows. A slow fetch goes on after this has returned. */
export async function fetchBase(repository: KnownRepository, baseRef: string): Promise<'failed' | undefined> {
  const key = `${repository.commonDir} ${baseRef}`
  const fetching =
    fetches.get(key) ??
    fetchUpstream(checkoutGit(repository), baseRef).then(
      () => undefined,
      () => 'failed' as const,
    )
  fetches.set(key, fetching, { noUpdateTTL: true })
  return Promise.race([fetching, sleep(PATIENCE_MS, undefined, { ref: false })])
}

async function fetchUpstream(git: Git, baseRef: string): Promise<void> {
  const format = '--format=%(refname) %(upstream:remotename) %(upstream:remoteref) %(upstream)'
  const { text } = await git(['for-each-ref', format, `refs/heads/${baseRef}`, `refs/remotes/${baseRef}`])
  const [name = '', ...followed] = text.split('\n', 1)[0]?.split(' ') ?? []
  const [remote, ref, into = ''] =
    name === `refs/remotes/${baseRef}`
      ? [baseRef.split('/')[0], baseRef.replace(/^[^/]+/, 'refs/heads'), name]
      : name === `refs/heads/${baseRef}`
        ? followed
        : []
  if (!remote || !into.startsWith('refs/remotes/')) return
  await porcelain(git, { env: NO_PROMPTS, signal: AbortSignal.timeout(FETCH_MS) }, (client) =>
    client.fetch([...FETCH_ONLY, '--refmap=', '--', remote, `+${ref}:${into}`]),
  )
}

/** The user's branch stays where it is. One with commits of its own is kept as the base. */
export async function newestBase(
  repository: KnownRepository,
  { baseRef, baseCommit }: Pick<SessionOrigin, 'baseRef' | 'baseCommit'>,
) {
  // A partial clone has to reach the remote for the newer files.
  const lacksFiles = (await fetchBase(repository, baseRef)) === 'failed' && (await isPartialClone(repository))
  const git = checkoutGit(repository)
  const [lag, remoteTip] = await Promise.all([lagOf(git, baseRef), readRef(git, `refs/remotes/${baseRef}`)])
  if (!lag) return { baseRef, baseCommit: remoteTip ?? baseCommit }
  if (lag.ahead > 0 || lacksFiles) return { baseRef, baseCommit, text: describeLag(lag) }
  const newest = await readRef(git, `refs/remotes/${lag.upstream}`)
  return {
    baseRef: lag.upstream,
    baseCommit: newest ?? baseCommit,
    text: `Starts from ${lag.upstream}, since ${describeLag(lag)}`,
  }
}
