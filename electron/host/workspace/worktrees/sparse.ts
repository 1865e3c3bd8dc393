import { existsSync, readFileSync } from 'node:fs'
import { copyFile, mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { readConfig } from '../../base/git/config.ts'
import { createGit, type Git } from '../../base/git/run.ts'
import { readBlob } from '../../base/git/trees.ts'
import { openCheckout, type Worktree } from './worktree.ts'

const PATTERNS = 'info/sparse-checkout'

/** Git's settings for it, if the worktree is sparse. */
export async function sparseSettings({
  repository,
  gitDir,
  path,
}: Worktree): Promise<Record<string, string> | undefined> {
  if (!existsSync(join(gitDir, PATTERNS))) return undefined
  const git = createGit({ cwd: repository.path, env: { GIT_DIR: gitDir, GIT_WORK_TREE: path } })
  const [isOn, isCone] = await Promise.all(
    ['', 'Cone'].map((kind) => readConfig(git, `core.sparseCheckout${kind}`, 'bool')),
  )
  return isOn === 'true'
    ? { 'core.sparseCheckout': 'true', 'core.sparseCheckoutCone': isCone ?? 'false' }
    : undefined
}

/** Undefined for a worktree that has never been sparse. */
export function patternsOf({ gitDir }: Worktree): string | undefined {
  const file = join(gitDir, PATTERNS)
  return existsSync(file) ? readFileSync(file, 'latin1') : undefined
}

/** Takes over what `git sparse-checkout` has done in the sandbox, where `git` runs. */
export async function followPatterns(worktree: Worktree, git: Git, privateGit: string): Promise<void> {
  const known = patternsOf(worktree)
  if (known === undefined || !(await sparseSettings(worktree))) return
  const [isOn, { text: blob }] = await Promise.all([
    readConfig(git, 'core.sparseCheckout', 'bool'),
    git(['hash-object', '-w', '--no-filters', '--', join(privateGit, PATTERNS)], { okCodes: [128] }),
  ])
  const patterns = isOn === 'true' && blob ? (await readBlob(git, blob)).toString('latin1') : '/*\n'
  if (patterns !== known) await writeFile(join(worktree.gitDir, PATTERNS), patterns, 'latin1')
}

export async function copyPatterns(from: string, to: string): Promise<void> {
  await mkdir(join(to, 'info'), { recursive: true })
  await copyFile(join(from, PATTERNS), join(to, PATTERNS))
}

/** Gives a new worktree the checkout's patterns, and `folder` besides. Says whether there were any. */
export async function inheritSparseness(worktree: Worktree, folder?: string): Promise<boolean> {
  const checkout = await openCheckout(worktree.repository, '', 'read')
  const settings = await sparseSettings(checkout)
  if (!settings) return false
  await copyPatterns(checkout.gitDir, worktree.gitDir)
  // Where the repository has no settings by worktree, the checkout's hold here too.
  for (const setting of Object.entries(settings))
    await worktree.git(['config', '--file', join(worktree.gitDir, 'config.worktree'), ...setting])
  await worktree.git([...flagsOf(settings), 'read-tree', '--reset', '-u', 'HEAD'], {
    env: { GIT_LFS_SKIP_SMUDGE: '1' },
  })
  if (folder)
    await worktree.git([...flagsOf(settings), 'sparse-checkout', 'add', '--', folder], {
      env: { GIT_LFS_SKIP_SMUDGE: '1' },
    })
  return true
}

export const flagsOf = (settings: Record<string, string>) =>
  Object.entries(settings).flatMap(([key, value]) => ['-c', `${key}=${value}`])
