import { CoppiceError } from '#shared/problem.ts'
import { readConfigMatching } from '../../base/git/config.ts'
import { readLooseRef } from '../../base/git/ref-files.ts'
import { resolveCommit } from '../../base/git/refs.ts'
import { createGit, type Git, LOCATION_VARIABLES } from '../../base/git/run.ts'
import type { KnownRepository } from '../../base/store/repository-table.ts'
import { checkoutGit, inertConfig } from './repositories.ts'

export interface Worktree {
  repository: KnownRepository
  path: string
  gitDir: string
  branch: string
  /** It is the user's own checkout, which the session may `read` or also `write`. The branch and the index are theirs, and never change. */
  borrowed?: 'read' | 'write'
  /** Git on this worktree with the user's conversions and filters, and nothing that its content can supply. */
  git: Git
}

// A worktree's .lfsconfig could name any server, so Git LFS gets only what is already on this machine.
const OFFLINE_LFS = { 'lfs.url': 'file:///dev/null', 'lfs.skipDownloadErrors': 'true' }

export async function openWorktree(place: Omit<Worktree, 'git'>): Promise<Worktree> {
  const git = createGit({
    cwd: place.path,
    env: { GIT_DIR: place.gitDir, GIT_WORK_TREE: place.path, COPPICE_CHECKOUT: place.repository.path },
    config: { ...inertConfig, ...OFFLINE_LFS, ...(await filtersRunFromCheckout(place.repository)) },
  })
  return { ...place, git }
}

export async function openCheckout(
  repository: KnownRepository,
  branch: string,
  borrowed: Worktree['borrowed'],
): Promise<Worktree> {
  const { text: gitDir } = await checkoutGit(repository)(['rev-parse', '--absolute-git-dir'])
  return openWorktree({ repository, path: repository.path, gitDir, branch, borrowed })
}

/**
 * Git starts a filter inside the worktree, where `./clean.sh` or `python -m x` would be the agent's code.
 * Git LFS is left as it is: it loads no code from there, and it looks at the file that it is given.
 */
async function filtersRunFromCheckout(repository: KnownRepository): Promise<Record<string, string>> {
  const filters = await readConfigMatching(checkoutGit(repository), '^filter\\..*\\.(clean|smudge|process)$')
  const leaveWorktree = `unset ${LOCATION_VARIABLES.join(' ')}; cd "$COPPICE_CHECKOUT" || exit;`
  return Object.fromEntries(
    Object.entries(filters)
      .filter(([, command]) => command && !/^git[- ]lfs /.test(command))
      .map(([key, command]) => [key, `${leaveWorktree} ${command}`]),
  )
}

export async function branchTip({ git, branch, repository, borrowed }: Worktree): Promise<string> {
  if (borrowed) return (await git(['rev-parse', 'HEAD'])).text
  const ref = `refs/heads/${branch}`
  const tip = readLooseRef(repository.commonDir, ref) ?? (await resolveCommit(git, ref))
  if (tip) return tip
  throw new CoppiceError(
    'branch-missing',
    `The branch ${branch} was renamed or deleted. Recover the worktree to make it again.`,
  )
}
