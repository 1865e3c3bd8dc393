import { existsSync, globSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { CoppiceError } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { checkoutOf, currentBranch, isAncestor, readRef, resolveCommit } from '../base/git/refs.ts'
import { createGit, type Git, GitError } from '../base/git/run.ts'
import type { KnownRepository } from '../base/store/repository-table.ts'
import { checkoutGit } from '../workspace/worktrees/repositories.ts'
import { type CarriedFile, mergingOver } from './carried-files.ts'

export interface Branch {
  name: string
  tip: string
}

/** Undefined for a session that started from a tag or a commit. */
export async function tipOfBase(git: Git, baseRef: string): Promise<string | undefined> {
  return (await resolveCommit(git, `refs/heads/${baseRef}`)) ?? resolveCommit(git, `refs/remotes/${baseRef}`)
}

/** Changes whenever the base branch may have moved. It starts no git, so an idle window can ask often. */
export function stampOfBase({ commonDir }: KnownRepository, baseRef: string): string {
  const refs = [`heads/${baseRef}`, `remotes/${baseRef}`, `heads/${baseRef.replace(/^[^/]+\//, '')}`]
  const stamps = ['packed-refs', 'reftable/tables.list', ...refs.map((ref) => `refs/${ref}`)].map((name) => {
    const file = join(commonDir, name)
    const stats = existsSync(file) ? statSync(file) : undefined
    return `${stats?.ino} ${stats?.ctimeMs}`
  })
  return [commonDir, baseRef, ...stamps].join()
}

/** The local branch that a session's work lands on. For `origin/main` that is `main`. */
export async function findLocalBase(git: Git, baseRef: string): Promise<Branch | undefined> {
  const isRemote = await readRef(git, `refs/remotes/${baseRef}`)
  for (const name of [baseRef, ...(isRemote ? [baseRef.replace(/^[^/]+\//, '')] : [])]) {
    const tip = await readRef(git, `refs/heads/${name}`)
    if (tip) return { name, tip }
  }
  return undefined
}

export async function requireLocalBase(git: Git, baseRef: string): Promise<Branch> {
  const branch = await findLocalBase(git, baseRef)
  if (branch) return branch
  throw new CoppiceError(
    'base-not-local',
    `There is no local branch ${baseRef} to merge into. Create one, apply the changes to your checkout, or open a pull request.`,
  )
}

/** The tree that a session's changes count from, when merged with `tip`. What it has landed before is not new. */
export async function forkTreeOf(git: Git, session: Session, tip: string): Promise<string> {
  const { files, merged, restoredSinceMerge } = session.workspace
  const baseTree = files?.baseTree ?? ''
  const buildsOnIt = merged?.baseTree === baseTree && !restoredSinceMerge
  return buildsOnIt && (await isAncestor(git, merged.commit, tip)) ? merged.tree : baseTree
}

/** Moves the branch forward, and the files of the checkout that has it. Git refuses to overwrite uncommitted work. */
export async function advanceBranch(
  repository: KnownRepository,
  { name, tip }: Branch,
  to: string,
  sessions: Session[],
  carried: CarriedFile[] = [],
): Promise<void> {
  const git = checkoutGit(repository)
  // For a checkout whose git directory is elsewhere, git's list of worktrees has that directory.
  const folder = (await currentBranch(git)) === name ? repository.path : await checkoutOf(git, name)
  if (sessions.some(({ workspace: { worktree } }) => worktree === folder))
    throw new CoppiceError(
      'base-in-session',
      `${name} is another session's branch. Merge that session first, or open a pull request.`,
    )
  const { commonDir: cwd } = repository
  const rebased = globSync('{,worktrees/*/}rebase-*/head-name', { cwd })
  if (rebased.some((file) => readFileSync(join(cwd, file), 'utf8').trim() === `refs/heads/${name}`))
    throw new CoppiceError('merge-failed', `Nothing was merged: ${name} is being rebased. Finish that first.`)
  // No hook runs: a post-merge one would run the agent's code outside the sandbox.
  const config = {
    'core.hooksPath': '/dev/null',
    'submodule.recurse': 'false',
  }
  // With -c, a name that holds = would end the key.
  const noOptions = `--config-env=branch.${name}.mergeOptions=COPPICE_EMPTY`
  const flags = [
    '--ff-only',
    '--no-autostash',
    '--no-overwrite-ignore',
    '--no-verify-signatures',
    '--no-squash',
    '--quiet',
  ]
  try {
    if (folder)
      await mergingOver(folder, folder === repository.path ? carried : [], { from: tip, to }, () =>
        createGit({ cwd: folder, config })([noOptions, 'merge', ...flags, to], {
          env: { GIT_REFLOG_ACTION: 'coppice: merge', COPPICE_EMPTY: '' },
        }),
      )
    else await git(['update-ref', '-m', 'coppice: merge', `refs/heads/${name}`, to, tip])
  } catch (error) {
    if (!(error instanceof GitError)) throw error
    const paths = [...error.output.matchAll(/^\t(.+)$/gm)].map(([, path]) => path)
    throw new CoppiceError(
      paths.length > 0 ? 'uncommitted-work' : 'merge-failed',
      paths.length > 0
        ? `Nothing was merged: it would overwrite uncommitted work in ${folder}, in ${paths.slice(0, 5).join(', ')}. Commit or stash that, then try again.`
        : `Nothing was merged into ${name}: ${/fast-forward|but expected/.test(error.output) ? 'it has just moved. Try again' : error.reason}.`,
      error.output,
    )
  }
}
