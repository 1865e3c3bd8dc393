import { stat } from 'node:fs/promises'
import { dirname, isAbsolute, relative, resolve } from 'node:path'
import type { Branches } from '#shared/contract/repositories.ts'
import { CoppiceError } from '#shared/problem.ts'
import { hasEveryWord } from '#shared/words.ts'
import { currentBranch, listRefs, remoteNames, resolveCommit } from '../../base/git/refs.ts'
import { createGit, type Git } from '../../base/git/run.ts'
import { expandHome } from '../../base/settings/locate.ts'
import type { KnownRepository, RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'

/** Keeps git from running hooks or helpers, and from settings that would hide files from it. */
export const inertConfig = {
  'core.hooksPath': '/dev/null',
  'core.fsmonitor': 'false',
  'core.sparseCheckout': 'false',
  'core.splitIndex': 'false',
  'core.ignoreStat': 'false',
  'core.safecrlf': 'false',
  'submodule.recurse': 'false',
  'gc.auto': '0',
  'core.useReplaceRefs': 'false',
}

/** Git in the user's checkout, for reading and for refs. */
export function checkoutGit(
  checkout: { path: string; plain?: boolean; commonDir?: string },
  config: Record<string, string> = inertConfig,
): Git {
  const { path, plain, commonDir } = checkout
  return createGit({ cwd: path, config, env: plain ? { GIT_DIR: commonDir, GIT_WORK_TREE: path } : {} })
}

/** Git on a git directory or a .git file that is named outright, so safe.directory need not list it. */
export function gitAt(gitDir: string): Git {
  return createGit({ cwd: dirname(gitDir), env: { GIT_DIR: gitDir }, config: inertConfig })
}

export async function requireFolder(typedPath: string): Promise<string> {
  const folder = expandHome(typedPath)
  if (!isAbsolute(folder)) {
    throw new CoppiceError('folder-not-found', `"${typedPath}" is not a full path. Start it with / or ~/.`)
  }
  if (!(await stat(folder).catch(() => undefined))?.isDirectory()) {
    throw new CoppiceError('folder-not-found', `There is no folder at ${folder}. Check the path.`)
  }
  return folder
}

export function removeRepository(table: RepositoryTable, log: SessionLog, id: string): void {
  if (log.list().some(({ workspace: { repositoryId } }) => repositoryId === id)) {
    throw new CoppiceError(
      'repository-in-use',
      `${table.get(id).name} has sessions, so it stays. You can stop trusting it.`,
    )
  }
  table.remove(id)
}

export function requireTrust(repository: KnownRepository): void {
  if (repository.trusted) return
  throw new CoppiceError(
    'repository-untrusted',
    `${repository.path} is not trusted yet. Trust it in Settings, or pass --trust to \`coppice run\`.`,
  )
}

export async function mainRemote(git: Git): Promise<string | undefined> {
  const remotes = await remoteNames(git)
  return remotes.find((name) => name === 'origin') ?? remotes[0]
}

export async function listBranches(repository: KnownRepository): Promise<Branches> {
  const git = checkoutGit(repository)
  const [local, remote] = await Promise.all([listRefs(git, 'refs/heads'), listRefs(git, 'refs/remotes')])
  const names = [...local.keys(), ...remote.keys()].map((ref) => ref.replace(/^refs\/\w+\//, ''))
  return { current: await currentBase(git), names }
}

async function currentBase(git: Git): Promise<string> {
  return (await currentBranch(git)) ?? (await git(['rev-parse', '--short', 'HEAD'])).text
}

export async function resolveBase(repository: KnownRepository, base?: string) {
  const git = checkoutGit(repository)
  const current = await currentBase(git)
  const baseRef = base && base !== 'HEAD' ? base : current
  // Git alone would prefer a tag that shares the branch's name.
  const names = baseRef === current ? ['HEAD'] : [`refs/heads/${baseRef}`, `refs/remotes/${baseRef}`, baseRef]
  const baseCommit = (await Promise.all(names.map((name) => resolveCommit(git, name)))).find(Boolean)
  if (baseCommit) return { baseRef, baseCommit }
  throw new CoppiceError(
    'base-not-found',
    `${repository.name} has no branch or commit "${baseRef}". Choose another base.`,
  )
}

const MOST_FOLDERS = 100

export async function listFolders(repository: KnownRepository, search: string): Promise<string[]> {
  const { text } = await checkoutGit(repository)(['ls-tree', '-r', '-d', '-z', '--name-only', 'HEAD'])
  const depthOf = (folder: string) => folder.split('/').length
  return text
    .split('\0')
    .filter((folder) => folder && hasEveryWord(folder, search))
    .sort((a, b) => depthOf(a) - depthOf(b))
    .slice(0, MOST_FOLDERS)
}

/** From the repository's root. Undefined for the root itself. */
export async function requireSubfolder(
  repository: KnownRepository,
  typed: string,
  commit: string,
): Promise<string | undefined> {
  const folder = relative(repository.path, resolve(repository.path, typed))
  if (!folder) return undefined
  const kind =
    !folder.startsWith('..') &&
    (await checkoutGit(repository)(['cat-file', '-t', `${commit}:${folder}`], { okCodes: [128] })).text
  if (kind === 'tree') return folder
  throw new CoppiceError(
    'folder-not-found',
    `${repository.name} has no committed folder "${typed}". Give its path from the repository's root.`,
  )
}
