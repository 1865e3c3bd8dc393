// Worktrees and repositories that have been moved or removed behind Coppice's back.
import { existsSync } from 'node:fs'
import { mkdtemp, readFile, realpath, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { basename, dirname, join, resolve } from 'node:path'
import { CoppiceError, type Problem } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { resolveCommit } from '../../base/git/refs.ts'
import { createGit } from '../../base/git/run.ts'
import type { KnownRepository } from '../../base/store/repository-table.ts'
import { ensureBranch, register } from './create.ts'
import { checkoutGit, gitAt, inertConfig, requireFolder } from './repositories.ts'

export function findDisplacement(
  repository: KnownRepository,
  { id, workspace: { gitDir, worktree, checkout } }: Session,
): Problem | undefined {
  const problem = (code: string, what: string, how: string) => ({
    code,
    message: `${what} ${how.replace('COMMAND', `coppice recover ${id}`)}`,
  })
  if (!existsSync(repository.commonDir) || !existsSync(repository.path)) {
    return problem(
      'repository-missing',
      `The repository at ${repository.path} was moved or removed.`,
      'Say where it is now, or where a new clone is, here or with `COMMAND --repo DIR`.',
    )
  }
  if (!gitDir || checkout) return undefined
  if (!existsSync(worktree)) {
    return problem(
      'worktree-missing',
      `The worktree at ${worktree} was moved or removed.`,
      'Make it again from the last checkpoint, or say where it is now, here or with `COMMAND [--worktree DIR]`.',
    )
  }
  if (!existsSync(gitDir) || !existsSync(join(worktree, '.git'))) {
    return problem(
      'worktree-unlinked',
      `The worktree at ${worktree} has lost its link to git.`,
      'Recover it, here or with `COMMAND`. Its files stay as they are.',
    )
  }
  return undefined
}

/** The folder that one of git's worktree entries names. `git worktree move` keeps it up to date. */
export async function folderOfEntry(gitDir: string): Promise<string | undefined> {
  const text = await readFile(join(gitDir, 'gitdir'), 'utf8').catch(() => undefined)
  return text && dirname(resolve(gitDir, text.replace(/\n$/, '')))
}

export async function requireMovedWorktree(typedPath: string, gitDir: string): Promise<string> {
  const path = await realpath(await requireFolder(typedPath))
  const link = await readFile(join(path, '.git'), 'utf8').catch(() => '')
  if (link.trimEnd().endsWith(`/worktrees/${basename(gitDir)}`)) return path
  throw new CoppiceError(
    'not-the-worktree',
    `${path} is not this session's worktree. Choose the folder that it was moved to.`,
  )
}

/**
 * Joins the files at `path` to the repository and the session's branch again, and returns their git directory.
 * `git worktree repair` would also rewrite the user's other worktrees.
 */
export async function relink(
  repository: KnownRepository,
  { workspace: { branch, files, baseCommit, gitDir: oldGitDir } }: Session,
  path: string,
): Promise<string> {
  let gitDir = join(repository.commonDir, 'worktrees', basename(oldGitDir ?? path))
  const gitOn = () =>
    createGit({ cwd: path, env: { GIT_DIR: gitDir, GIT_WORK_TREE: path }, config: inertConfig })
  const hasEntry = existsSync(join(gitDir, 'HEAD'))
  const hadBranch = await resolveCommit(checkoutGit(repository), `refs/heads/${branch}`)
  await ensureBranch(repository, branch, [
    hasEntry ? await resolveCommit(gitOn(), 'HEAD') : undefined,
    files?.head,
    baseCommit,
  ])
  if (!hasEntry) {
    const draft = await mkdtemp(join(tmpdir(), 'coppice-'))
    const standIn = join(draft, basename(gitDir))
    await register(repository, standIn, branch)
    gitDir = (await gitAt(join(standIn, '.git'))(['rev-parse', '--absolute-git-dir'])).text
    await rm(draft, { recursive: true })
  }
  await writeFile(join(gitDir, 'gitdir'), `${join(path, '.git')}\n`)
  await rm(join(path, '.git'), { force: true })
  await writeFile(join(path, '.git'), `gitdir: ${gitDir}\n`)
  if (!hadBranch) await gitOn()(['symbolic-ref', 'HEAD', `refs/heads/${branch}`])
  if (!hasEntry) await gitOn()(['read-tree', '--reset', 'HEAD'])
  return gitDir
}
