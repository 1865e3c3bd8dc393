import { CoppiceError, invalidInput } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { today } from '#shared/words.ts'
import { readConfig } from '../../base/git/config.ts'
import { listRefs, readRef } from '../../base/git/refs.ts'
import type { Settings } from '../../base/settings/settings.ts'
import { worktreeSettings } from '../../base/settings/worktree-settings.ts'
import type { KnownRepository, RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import { withRefs } from '../../workspace/checkpoints/transaction.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import type { Workspaces } from '../../workspace/checkpoints/workspaces.ts'
import { branchFor, slugOf } from '../../workspace/worktrees/naming.ts'
import { checkoutGit } from '../../workspace/worktrees/repositories.ts'
import type { Scheduler } from '../turns/scheduler.ts'

interface Context {
  log: SessionLog
  settings: Settings
  repositories: RepositoryTable
}

export interface RenameContext extends Context {
  workspaces: Workspaces
  scheduler: Scheduler
}

/** Those of every checkout of the repository, which all have the same branches. */
export function sessionsSharing({ log, repositories }: Context, { commonDir }: KnownRepository): Session[] {
  const ids = repositories.list().flatMap((known) => (known.commonDir === commonDir ? known.id : []))
  return log.list().filter(({ workspace: { repositoryId } }) => ids.includes(repositoryId))
}

const nests = (a: string, b: string) => `${a}/`.toLowerCase().startsWith(`${b}/`.toLowerCase())

/** Git cannot have both `a` and `a/b`, and some disks do not tell case apart. */
export const clashes = (a: string, b: string) => nests(a, b) || nests(b, a)

/** Log a name with nothing awaited after it is given, or two sessions could get the same. */
export async function branchNamer(context: Context, repository: KnownRepository) {
  const git = checkoutGit(repository)
  const [refs, { text: tags }, email] = await Promise.all([
    listRefs(git, 'refs/heads', 'refs/remotes'),
    git(['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/tags']),
    readConfig(git, 'user.email'),
  ])
  const taken = () => [
    ...[...refs.keys()].map((ref) => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, '')),
    ...sessionsSharing(context, repository).map(({ workspace: { branch } }) => branch),
  ]
  return {
    /** By the user's pattern, and numbered if that is taken. */
    fromWords(id: string, words: string): string {
      const values = {
        name: slugOf(words, 'task'),
        id,
        user: slugOf(email?.split('@')[0] ?? '', 'user'),
        date: today(),
      }
      return branchFor(
        worktreeSettings(context.settings, repository).branchPattern,
        values,
        taken(),
        tags.split('\n'),
      )
    },
    /** Like `name`, and free both here and among `elsewhere`. */
    beside(name: string, elsewhere: string[]): string {
      const all = [...taken(), ...elsewhere]
      const stem = all.some((other) => nests(name, other) && !nests(other, name))
        ? name.replaceAll('/', '-')
        : name
      for (let number = 1; ; number++) {
        const candidate = number > 1 ? `${stem}-${number}` : stem
        if (!all.some((other) => clashes(other, candidate))) return candidate
      }
    },
    /** Exactly `name`, or an error. */
    chosen(name: string): string {
      if (/^(-|HEAD$|@$)|[\s\p{Cc}~^:?*[\\]|\.\.|@\{|(^|\/)([./]|$)|\.lock(\/|$)|\.$/u.test(name))
        throw invalidInput(`Git does not take "${name}" as a branch's name. Use letters, digits, - and /.`)
      const obstacle =
        taken().find((other) => clashes(other, name)) ?? tags.split('\n').find((tag) => tag === name)
      if (obstacle)
        throw new CoppiceError(
          'branch-taken',
          `${obstacle} already exists, so the branch cannot be ${name}. Choose another name.`,
        )
      return name
    },
  }
}

const isMakingWorktree = ({ status, workspace }: Session) => status === 'starting' && !workspace.gitDir

/** The agent may be at work. Its git follows at its next command, and so do sessions that are based on this one. */
export async function renameBranch(
  context: RenameContext,
  idOrPrefix: string,
  name: { exactly: string } | { words: string },
): Promise<Session> {
  const { log, workspaces } = context
  const { id, workspace: before } = log.get(idOrPrefix)
  if ('exactly' in name && name.exactly === before.branch) return log.get(id)
  if (before.checkout && !before.onlyReads)
    throw invalidInput('This session works in your checkout, and has no branch of its own.')
  const repository = context.repositories.get(before.repositoryId)
  const { gitDir } = (await log.until(id, (session) => !isMakingWorktree(session))).workspace
  const workspace = gitDir ? await workspaces.open(id) : undefined
  const renamed = await withRefs(await workspaces.trees(id), async () => {
    const namer = await branchNamer(context, repository)
    const session = log.get(id)
    if (isMakingWorktree(session) || session.workspace.gitDir !== gitDir) return undefined
    const { branch: old, pushedCommit, pullRequest } = session.workspace
    if (pushedCommit || pullRequest || session.chat.cloud || context.scheduler.isPaused(id))
      throw new CoppiceError(
        'branch-pushed',
        `${old} is on the remote, or on its way there, so it keeps its name.`,
      )
    const branch = 'exactly' in name ? namer.chosen(name.exactly) : namer.fromWords(id, name.words)
    return moveName(context, session, branch, workspace)
  })
  return renamed ?? renameBranch(context, id, name)
}

/** Gives the branch a name that none of `elsewhere` stands in the way of. Sessions that are based on it follow. */
export function renameBeside(context: Context, workspace: Workspace, elsewhere: string[]): Promise<Session> {
  return withRefs(workspace, async () => {
    const namer = await branchNamer(context, workspace.worktree.repository)
    const session = context.log.get(workspace.sessionId)
    return moveName(context, session, namer.beside(session.workspace.branch, elsewhere), workspace)
  })
}

async function moveName(
  { log, repositories }: Context,
  { id, status, workspace: { branch: old, checkout, files, repositoryId } }: Session,
  branch: string,
  workspace?: Workspace,
): Promise<Session> {
  const git = checkoutGit(repositories.get(repositoryId))
  if (!checkout && (files || status !== 'queued') && (await readRef(git, `refs/heads/${old}`)))
    await git(['branch', '--move', '--', old, branch])
  if (workspace && !workspace.worktree.borrowed) workspace.worktree.branch = branch
  const note = { key: 'branch', text: `The session's branch is now named ${branch}.` }
  return log.append(id, { type: 'branch.renamed', branch }, { type: 'agent.noted', note })
}
