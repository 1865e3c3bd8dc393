// Finds the checkout that a folder names. One repository can have several: its git worktrees.

import { existsSync } from 'node:fs'
import { realpath } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'
import pLimit from 'p-limit'
import { CoppiceError } from '#shared/problem.ts'
import { listed, shellLine } from '#shared/words.ts'
import { currentBranch } from '../../base/git/refs.ts'
import { type Git, GitError } from '../../base/git/run.ts'
import { contains } from '../../base/paths.ts'
import { newId } from '../../base/store/ids.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { KnownRepository, RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import { checkoutGit, requireFolder } from './repositories.ts'
import { createStandIn } from './stand-in.ts'

interface CheckoutsContext {
  log: SessionLog
  repositories: RepositoryTable
}

type AddContext = CheckoutsContext & { layout: DataLayout }

export interface Located {
  path: string
  gitDir: string
  commonDir: string
}

class NoHistory extends CoppiceError {
  readonly folder: string

  constructor(code: string, folder: string, lack: string) {
    super(code, `${folder} ${lack}.`)
    this.folder = folder
  }
}

const realOrSame = (path: string) => realpath(path).catch(() => path)

export async function addRepository(context: AddContext, typedPath: string): Promise<KnownRepository> {
  const found = await locateRepository(typedPath).catch((error) => {
    if (!(error instanceof NoHistory)) throw error
    return error
  })
  if (found instanceof NoHistory) return addPlainFolder(context, await realpath(found.folder))
  const [owner, trusted] = await Promise.all([findOwner(context, found), isTrustedAlready(context, found)])
  // Nothing is awaited from here on, so two calls at once cannot both add it.
  const { path, commonDir } = found
  return owner ?? findExact(context, found) ?? context.repositories.insert(newId(), path, commonDir, trusted)
}

async function addPlainFolder({ layout, repositories }: AddContext, path: string): Promise<KnownRepository> {
  if (contains(path, homedir()) || contains(path, layout.home) || contains(layout.home, path))
    throw new CoppiceError(
      'not-a-repository',
      `${path} is not a git repository, and holds too much to give to an agent. Choose a project's folder.`,
    )
  const find = () => repositories.list().find((known) => known.plain && known.path === path)
  const id = newId()
  if (!find()) await createStandIn(layout.standIn(id), path)
  return find() ?? repositories.insert(id, path, layout.standIn(id), false)
}

const making = pLimit(1)

export const emptyRepository = (context: AddContext): Promise<KnownRepository> =>
  making(async () => {
    const { noFolder } = context.layout
    const known = context.repositories.list().find(({ path }) => path === noFolder)
    if (!known || !existsSync(noFolder)) await createStandIn(join(noFolder, '.git'), noFolder)
    return context.repositories.setTrust((await addRepository(context, noFolder)).id, true)
  })

/** The checkout as `addRepository` would have it, without adding it. */
export async function peekRepository(context: CheckoutsContext, found: Located) {
  const { path, commonDir } = found
  return (
    (await findOwner(context, found)) ??
    findExact(context, found) ?? {
      path,
      trusted: await isTrustedAlready(context, found),
      siblings: context.repositories.siblingsOf(path, commonDir),
    }
  )
}

const findExact = ({ repositories }: CheckoutsContext, { path, commonDir }: Located) =>
  repositories.list().find((known) => known.path === path && known.commonDir === commonDir)

/** A session's worktree stands for the checkout that it came from: an agent wrote its settings and scripts. */
export async function findOwner(
  { repositories, log }: CheckoutsContext,
  { path, gitDir }: Located,
): Promise<KnownRepository | undefined> {
  for (const session of log.list()) {
    if (session.workspace.checkout) continue
    if (session.workspace.gitDir === gitDir || (await realOrSame(session.workspace.worktree)) === path)
      return repositories.get(session.workspace.repositoryId)
  }
  return undefined
}

/** Trust covers a repository's worktrees. The trusted one is asked, since any folder can claim to be one. */
async function isTrustedAlready({ repositories }: CheckoutsContext, { path, commonDir }: Located) {
  for (const known of repositories.list()) {
    if (!known.trusted || known.commonDir !== commonDir) continue
    const checkouts = await listCheckouts(checkoutGit(known)).catch(() => [])
    if (checkouts.some((checkout) => checkout.path === path)) return true
  }
  return false
}

async function listCheckouts(git: Git): Promise<{ path: string; branch?: string }[]> {
  const { text } = await git(['worktree', 'list', '--porcelain', '-z'])
  const entries = text.split('\0\0').map((entry) => entry.split('\0'))
  const field = (lines: string[], start: string) =>
    lines.find((line) => line.startsWith(start))?.slice(start.length)
  return Promise.all(
    entries
      .filter((lines) => lines[0] && !lines.some((line) => /^(bare$|prunable)/.test(line)))
      .map(async (lines) => ({
        path: await realOrSame(field(lines, 'worktree ') ?? ''),
        branch: field(lines, 'branch refs/heads/'),
      })),
  )
}

export async function locateRepository(typedPath: string): Promise<Located> {
  const folder = await requireFolder(typedPath)
  const locate = async (path: string, flag: string) =>
    realpath((await checkoutGit({ path })(['rev-parse', '--path-format=absolute', flag])).text)
  const path = await locate(folder, '--show-toplevel')
    .catch(async (error) => {
      if (!(error instanceof GitError && error.reason.includes('work tree'))) throw error
      return locate(await checkoutOfBare(folder), '--show-toplevel')
    })
    .catch((error) => explainNotARepository(folder, error))
  const [gitDir, commonDir] = await Promise.all([locate(path, '--git-dir'), locate(path, '--git-common-dir')])
  await requireCommits(checkoutGit({ path }), path)
  return { path, gitDir, commonDir }
}

/** A folder with no files of its own stands for the worktree of its default branch, or for its only one. */
async function checkoutOfBare(folder: string): Promise<string> {
  const git = checkoutGit({ path: folder })
  const [checkouts, main] = await Promise.all([listCheckouts(git), currentBranch(git)])
  const chosen = checkouts.find(({ branch }) => (main && branch === main) || checkouts.length === 1)
  if (chosen) return chosen.path
  const fix = checkouts[0]
    ? `Choose one of its worktrees: ${listed(checkouts.map(({ path }) => path))}.`
    : 'Choose a clone that has its files, or make one with `git worktree add`.'
  throw new CoppiceError('not-a-repository', `${folder} is a git directory with no checkout. ${fix}`)
}

function explainNotARepository(folder: string, error: unknown): never {
  if (!(error instanceof GitError)) throw error
  const refuse = (message: string) => new CoppiceError('not-a-repository', message, error.output)
  if (error.reason.includes('not a git repository')) {
    throw new NoHistory('not-a-repository', folder, 'is not a git repository')
  }
  const foreign = /dubious ownership in repository at '(.*)'/.exec(error.reason)?.[1]
  if (foreign) {
    const command = shellLine(['git', 'config', '--global', '--add', 'safe.directory', foreign])
    throw refuse(`${folder} belongs to another user, so git refuses it. To allow it, run \`${command}\`.`)
  }
  if (error.reason.includes('work tree')) {
    throw refuse(`${folder} is a git directory with no checkout. Choose a clone that has its files.`)
  }
  throw error
}

async function requireCommits(git: Git, path: string): Promise<void> {
  // A worktree that git is still making has a HEAD that cannot be read.
  if ((await git(['rev-list', '--max-count=1', '--single-worktree', '--all'])).text) return
  throw new NoHistory('no-commits', path, 'has no commits yet')
}
