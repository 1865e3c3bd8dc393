// What Coppice takes out of a file must also leave the index, or the next `git commit` would put it back.
import { existsSync } from 'node:fs'
import { appendFile, readFile, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { type BytePath, joinNul } from '../../base/git/byte-path.ts'
import type { Git } from '../../base/git/run.ts'
import { unfinishedOperation } from './interruption.ts'
import type { Workspace } from './workspace.ts'

const listOf = ({ folders }: Workspace) => join(folders.state, 'to-unstage')

async function reset(git: Git, input: Buffer): Promise<void> {
  // An index that another git has locked is no reason to fail the decision.
  const options = { input, env: { GIT_LITERAL_PATHSPECS: '1' }, okCodes: [1, 128] }
  await git(['reset', '--quiet', '--no-refresh', '--pathspec-from-file=-', '--pathspec-file-nul'], options)
}

/** In the worktree's index now, and in the sandbox's before its next command. */
export async function unstage(workspace: Workspace, paths: BytePath[]): Promise<void> {
  // There, the index is how git knows what is still in conflict.
  if (paths.length === 0 || unfinishedOperation(workspace)) return
  await appendFile(listOf(workspace), joinNul(paths))
  if (!workspace.worktree.borrowed) await reset(workspace.worktree.git, joinNul(paths))
}

export async function unstageInSandbox(workspace: Workspace, git: Git): Promise<void> {
  if (!existsSync(listOf(workspace))) return
  await reset(git, await readFile(listOf(workspace)))
  await rm(listOf(workspace))
}
