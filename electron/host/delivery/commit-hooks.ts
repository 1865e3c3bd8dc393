import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { CoppiceError } from '#shared/problem.ts'
import type { Records } from '../checkpoints/checkpoints.ts'
import { beginStep } from '../checkpoints/record.ts'
import type { Workspace } from '../checkpoints/workspace.ts'
import type { Execution } from '../execution/execution.ts'
import type { Place } from '../execution/place.ts'
import { hooksOf } from '../execution/private-git-setup.ts'
import { GitError } from '../git/run.ts'

export interface CommitContext extends Records {
  execution: Execution
}

export interface CommitRequest {
  message: string
  skipHooks?: boolean
}

const HOOK_MINUTES = 10
const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg']

/** Returns the message as the hooks leave it. */
export async function passHooks(
  context: CommitContext,
  workspace: Workspace,
  tree: string,
  { message: text, skipHooks }: CommitRequest,
): Promise<string> {
  const { execution } = context
  const message = `${text.trim()}\n`
  if (skipHooks) return message
  const hooks = (await hooksOf(workspace.worktree)).folder
  if (!COMMIT_HOOKS.some((hook) => existsSync(join(hooks, hook)))) return message
  context.settings.requireUnderstood(workspace.worktree.repository)
  return execution.keepOpen(workspace.sessionId, async () => {
    const place = await execution.places.get(workspace, execution.defaultPlace(workspace.sessionId))
    const end = await workspace.exclusive(() =>
      beginStep(context, workspace, { by: 'script', label: 'Commit hooks' }),
    )
    return runCommitHooks(place, workspace, { hooks, tree, message }).finally(async () => {
      await place.git(['read-tree', '--reset', 'HEAD'], { okCodes: [128] })
      await workspace.exclusive(end)
    })
  })
}

/** Hooks run the project's code, which the agent may have changed, so they run where its commands do. */
async function runCommitHooks(
  place: Place,
  { worktree }: Workspace,
  commit: { hooks: string; tree: string; message: string },
) {
  // Where `git commit` has it: some hooks look there instead of at their argument.
  const { text: file } = await place.git([
    'rev-parse',
    '--path-format=absolute',
    '--git-path',
    'COMMIT_EDITMSG',
  ])
  const shell = (script: string, input?: string) =>
    place.supervisor.collect({ argv: ['sh', '-c', script, 'sh', file], cwd: worktree.path, input })
  await place.beforeCommand()
  await place.git(['read-tree', '--reset', commit.tree])
  await shell('cat > "$1"', commit.message)
  for (const [hook = '', ...args] of [
    ['pre-commit'],
    ['prepare-commit-msg', file, 'message'],
    ['commit-msg', file],
  ]) {
    const command = [
      '-c',
      `core.hooksPath=${commit.hooks}`,
      'hook',
      'run',
      '--ignore-missing',
      hook,
      '--',
      ...args,
    ]
    const signal = AbortSignal.timeout(HOOK_MINUTES * 60_000)
    await place.git(command, { signal }).catch((error) => {
      if (!(error instanceof GitError) && !signal.aborted) throw error
      const what = signal.aborted ? `did not finish in ${HOOK_MINUTES} minutes` : 'failed'
      const message = `The repository's ${hook} hook ${what}, so nothing was committed. Fix what it reports, or ask the agent to, then try again.`
      throw new CoppiceError('hook-failed', message, error.output)
    })
  }
  return (await shell('cat "$1"')).stdout.toString()
}
