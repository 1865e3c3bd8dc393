// While git is in the middle of something, the files are a mix of the session's work and other commits.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { CoppiceError } from '#shared/problem.ts'
import { currentBranch, resolveCommit } from '../../base/git/refs.ts'
import type { Workspace } from './workspace.ts'

/** What git leaves in its directory until each is finished. */
export const OPERATION_FILES = {
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
}

export interface Interruption {
  /** `sandbox` is the agent's own git directory, which a restore resets. The other two are the user's to end. */
  kind: 'sandbox' | 'operation' | 'off-branch'
  message: string
}

const operationIn = (gitDir: string) =>
  Object.entries(OPERATION_FILES).find(([file]) => existsSync(join(gitDir, file)))?.[1]

export function unfinishedOperation({ worktree, folders }: Workspace): Interruption | undefined {
  const [own, agents] = [operationIn(worktree.gitDir), operationIn(folders.privateGit)]
  if (own)
    return {
      kind: 'operation',
      message: `A ${own} is under way in ${worktree.borrowed ? 'your checkout' : 'the worktree'}. Finish it there, or run \`git ${own} --abort\`.`,
    }
  if (!agents) return undefined
  const message = `The agent is in the middle of a ${agents}, so the files hold other commits' changes too. Have it finish or abort that, or restore a checkpoint.`
  return { kind: 'sandbox', message }
}

export async function findInterruption(workspace: Workspace): Promise<Interruption | undefined> {
  const { git, branch, borrowed } = workspace.worktree
  if (borrowed === 'read') return undefined
  const operation = unfinishedOperation(workspace)
  if (operation?.kind === 'operation') return operation
  const current = await currentBranch(git)
  // A branch that is gone altogether is reported as that, by the snapshot.
  if (current === branch || !(await resolveCommit(git, `refs/heads/${branch}`))) return operation
  return {
    kind: 'off-branch',
    message: `${borrowed ? 'Your checkout' : 'The worktree'} has been switched to ${current ?? 'a detached commit'}. Run \`git switch ${branch}\` there to go on.`,
  }
}

export async function requireUninterrupted(
  workspace: Workspace,
  ...tolerated: Interruption['kind'][]
): Promise<void> {
  const found = await findInterruption(workspace)
  if (found && !tolerated.includes(found.kind)) throw new CoppiceError('git-interrupted', found.message)
}
