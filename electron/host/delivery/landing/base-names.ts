import { existsSync } from 'node:fs'
import { CoppiceError } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { listRefs, resolveCommit } from '../../base/git/refs.ts'
import type { Git } from '../../base/git/run.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import { checkoutGit } from '../../workspace/worktrees/repositories.ts'
import { stampOfBase, tipOfBase } from '../base-branch.ts'

/** Keeps each session on its base branch when that is renamed, and notes one that is gone. */
export class BaseNames {
  readonly #log: SessionLog
  readonly #repositories: RepositoryTable
  /** For each base, its stamp when it was last found. */
  readonly #found = new Map<string, string>()

  constructor(log: SessionLog, repositories: RepositoryTable) {
    this.#log = log
    this.#repositories = repositories
  }

  /** It starts no git while the branches stand still. A repository that cannot be read is reported elsewhere. */
  async check(sessions = this.#log.list()): Promise<void> {
    const landable = sessions.filter(({ status, scratch }) => status !== 'archived' && !scratch)
    for (const group of Map.groupBy(
      landable,
      ({ workspace: { repositoryId, baseRef } }) => `${repositoryId} ${baseRef}`,
    ))
      await this.#check(...group).catch(() => {})
  }

  /** The files and the review stay as they are. */
  async choose(idOrPrefix: string, baseRef: string): Promise<Session> {
    const {
      id,
      workspace: { repositoryId, branch },
    } = this.#log.get(idOrPrefix)
    const repository = this.#repositories.get(repositoryId)
    await this.check([this.#log.get(id)])
    const session = this.#log.get(id)
    if (session.workspace.baseRef === baseRef && !session.workspace.baseMissing) return session
    if (!session.workspace.baseMissing)
      throw new CoppiceError(
        'base-in-place',
        `This session's base is ${session.workspace.baseRef}, which is still there.`,
      )
    const refs = await listRefs(checkoutGit(repository), 'refs/heads', 'refs/remotes')
    if (baseRef === branch || !(refs.has(`refs/heads/${baseRef}`) || refs.has(`refs/remotes/${baseRef}`)))
      throw new CoppiceError(
        'base-not-found',
        `${repository.name} has no other branch "${baseRef}". Choose another base.`,
      )
    return this.#log.append(id, { type: 'base.changed', baseRef })
  }

  async #check(key: string, sessions: Session[]): Promise<void> {
    const [
      {
        workspace: { repositoryId, baseRef },
      },
    ] = sessions as [Session]
    const repository = this.#repositories.get(repositoryId)
    if (!existsSync(repository.path)) return
    const stamp = stampOfBase(repository, baseRef)
    const git = checkoutGit(repository)
    // A session may also have started from a tag or a commit.
    const isThere =
      this.#found.get(key) === stamp || (await tipOfBase(git, baseRef)) || (await resolveCommit(git, baseRef))
    if (isThere) this.#found.set(key, stamp)
    const renames = isThere ? [] : await readRenames(git)
    for (const { id, createdAt } of sessions) {
      const session = this.#log.find(id)
      if (session?.workspace.baseRef !== baseRef) continue
      const renamed = nameNow(renames, baseRef, createdAt)
      if (renamed) this.#log.append(id, { type: 'base.changed', baseRef: renamed })
      else if (!isThere !== (session.workspace.baseMissing ?? false))
        this.#log.append(id, { type: 'base.checked', missing: !isThere })
    }
  }
}

interface Rename {
  /** The branch whose reflog tells of it. */
  branch: string
  seconds: number
  from: string
  to: string
}

async function readRenames(git: Git): Promise<Rename[]> {
  const flags = [
    '--walk-reflogs',
    '--no-show-signature',
    '--date=unix',
    '--grep-reflog=renamed refs/',
    '--format=%gD %gs',
  ]
  const refs = [...(await listRefs(git, 'refs/heads', 'refs/remotes')).keys()]
  const { text } = await git(['log', ...flags, '--stdin'], { input: `${refs.join('\n')}\n` })
  const entry = /^refs\/\w+\/(\S+)@\{(\d+)\} \w+: renamed refs\/\w+\/(\S+) to refs\/\w+\/(\S+)$/gm
  return [...text.matchAll(entry)].map(([, branch = '', seconds, from = '', to = '']) => ({
    branch,
    seconds: Number(seconds),
    from,
    to,
  }))
}

/**
 * A reflog moves with its branch. A rename from before the session was of another branch with that name, and a copy
 * of a branch has its reflog too, but was never renamed to its own name.
 */
function nameNow(renames: Rename[], old: string, since: number): string | undefined {
  const heirs = renames
    .filter(({ from, seconds }) => from === old && seconds >= Math.floor(since / 1000))
    .map(({ branch }) => branch)
    .filter((heir) => renames.some(({ branch, to }) => branch === heir && to === heir))
  return new Set(heirs).size === 1 ? heirs[0] : undefined
}
