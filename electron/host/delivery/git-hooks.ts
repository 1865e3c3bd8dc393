import { existsSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { CoppiceError } from '#shared/problem.ts'
import { type BytePath, joinNul, splitNul } from '../base/git/byte-path.ts'
import { GitError, outputOf } from '../base/git/run.ts'
import { isFile } from '../base/settings/locate.ts'
import type { Settings } from '../base/settings/settings.ts'
import type { SessionLog } from '../base/store/session-log.ts'
import type { Execution } from '../runtime/execution/execution.ts'
import { type Place, pathIn } from '../runtime/execution/place.ts'
import { hooksOf } from '../runtime/execution/private-git-setup.ts'
import type { BlockedReports } from '../sessions/approvals/blocked.ts'
import { runStep } from '../workspace/checkpoints/transaction.ts'
import type { Workspace } from '../workspace/checkpoints/workspace.ts'
import { textOf } from '../workspace/ecosystems/locations.ts'
import { withoutLogins } from '../workspace/ecosystems/redact.ts'

export interface CommitContext {
  log: SessionLog
  settings: Settings
  execution: Execution
  blocked: BlockedReports
}

export interface CommitRequest {
  message: string
  skipHooks?: boolean
}

interface Staging {
  tree: string
  /** Whether the delivery would take this file as a hook rewrites it. */
  takesRewrite(path: BytePath): boolean
}

const HOOK_MINUTES = 10
const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg']

/** Hooks run the project's code, which the agent may have changed, so they run where its commands do. */
function whereCommandsRun<Result>(
  context: CommitContext,
  workspace: Workspace,
  label: string,
  work: (place: Place) => Promise<Result>,
): Promise<Result> {
  const { execution } = context
  const { sessionId } = workspace
  return execution.keepOpen(sessionId, async () => {
    const place = await execution.places.get(workspace, execution.defaultPlace(sessionId))
    return runStep(context, workspace, { by: 'script', label }, () =>
      place.beforeCommand().then(() => work(place)),
    )
  })
}

/** Returns what to add to the message of a hook that failed. */
function reportBlocked(
  context: CommitContext,
  { sessionId }: Workspace,
  hook: string,
  output: string,
): string {
  const blocked = context.blocked.report(sessionId, `Running the ${hook} hook`, { command: '', output })
  return blocked ? ` ${blocked}` : ''
}

/** Returns the message as the hooks leave it, and if any ran, the paths that they staged. */
export async function passHooks(
  context: CommitContext,
  workspace: Workspace,
  { parent, ...staging }: Staging & { parent: string },
  { message: text, skipHooks }: CommitRequest,
): Promise<{ message: string; staged?: BytePath[] }> {
  const message = `${text.trim()}\n`
  if (skipHooks) return { message }
  const hooks = (await hooksOf(workspace.worktree)).folder
  if (!COMMIT_HOOKS.some((hook) => existsSync(join(hooks, hook)))) return { message }
  return whereCommandsRun(context, workspace, 'Commit hooks', async (place) => {
    const { text: head } = await place.git(['rev-parse', 'HEAD'])
    // Hooks check what is staged, which must be all of the commit's changes, those that the agent committed included.
    const moveHead = (from: string, to: string) =>
      from !== to && place.git(['update-ref', '-m', 'coppice: hooks', 'HEAD', to])
    try {
      await moveHead(head, parent)
      const passed = await runCommitHooks(context, place, workspace, { ...staging, hooks, message })
      const { stdout } = await place.git(['diff-index', '--cached', '--name-only', '-z', staging.tree])
      return { message: passed, staged: splitNul(stdout) }
    } finally {
      await moveHead(parent, head)
      await place.git(['read-tree', '--reset', 'HEAD'], { okCodes: [128] })
    }
  })
}

async function runCommitHooks(
  context: CommitContext,
  place: Place,
  workspace: Workspace,
  commit: Staging & { hooks: string; message: string },
) {
  // Where `git commit` has it: some hooks look there instead of at their argument.
  const { text: file } = await place.git([
    'rev-parse',
    '--path-format=absolute',
    '--git-path',
    'COMMIT_EDITMSG',
  ])
  const shell = (script: string, input?: string) =>
    place.supervisor.collect({ argv: ['sh', '-c', script, 'sh', file], cwd: workspace.worktree.path, input })
  await place.git(['read-tree', '--reset', commit.tree])
  await shell('cat > "$1"', commit.message)
  for (const [hook = '', ...args] of [
    ['pre-commit'],
    ['prepare-commit-msg', file, 'message'],
    ['commit-msg', file],
  ]) {
    const command = [
      '-c',
      `core.hooksPath=${pathIn(place, commit.hooks)}`,
      'hook',
      'run',
      '--ignore-missing',
      hook,
      '--',
      ...args,
    ]
    const signal = AbortSignal.timeout(HOOK_MINUTES * 60_000)
    const run = () => place.git(command, { signal })
    const againIfRewritten = async (error: unknown) =>
      hook === 'pre-commit' && error instanceof GitError && (await stageRewritten(place, commit))
        ? run()
        : Promise.reject(error)
    const passed = await run()
      .catch(againIfRewritten)
      .catch((error) => {
        if (!(error instanceof GitError) && !signal.aborted) throw error
        const what = signal.aborted ? `did not finish in ${HOOK_MINUTES} minutes` : 'failed'
        const message = `The repository's ${hook} hook ${what}, so nothing was committed.${reportBlocked(context, workspace, hook, error.output ?? '')} Fix what it reports, or ask the agent to, then try again.`
        throw new CoppiceError('hook-failed', message, error.output)
      })
    reportBlocked(context, workspace, hook, outputOf(passed))
  }
  return (await shell('cat "$1"')).stdout.toString()
}

/** The formatters of pre-commit fail when they rewrite a file, and leave it to the user to stage it and try again. */
async function stageRewritten(place: Place, { takesRewrite }: Staging): Promise<boolean> {
  const { stdout } = await place.git(['diff', '--name-only', '-z', '--diff-filter=M', '--ignore-submodules'])
  const paths = splitNul(stdout).filter(takesRewrite)
  if (paths[0]) await place.git(['update-index', '-z', '--stdin'], { input: joinNul(paths) })
  return paths.length > 0
}

/** The host uploads Git LFS files itself, so a hook that does no more than that needs no sandbox. */
function hasOwnPushHook(file: string): boolean {
  if (!isFile(file) || (statSync(file).mode & 0o111) === 0) return false
  return textOf(file)
    .split('\n')
    .some((line) => !/^\s*(#|$|command -v git-lfs|git lfs pre-push "\$@"\s*$)/.test(line))
}

/** `update` is the line that git gives the hook: the local ref and commit, then the remote's. */
export async function passPushHook(
  context: CommitContext,
  workspace: Workspace,
  remote: { name: string; url: string },
  update: string,
): Promise<void> {
  const hook = join((await hooksOf(workspace.worktree)).folder, 'pre-push')
  if (!hasOwnPushHook(hook)) return
  const result = await whereCommandsRun(context, workspace, 'Pre-push hook', (place) =>
    place.supervisor.collect(
      {
        argv: ['sh', '-c', '"$0" "$@"', pathIn(place, hook), remote.name, withoutLogins(remote.url)],
        cwd: workspace.worktree.path,
        env: { GIT_LFS_SKIP_PUSH: '1' },
        input: update,
      },
      AbortSignal.timeout(HOOK_MINUTES * 60_000),
    ),
  )
  const output = outputOf(result)
  const blocked = reportBlocked(context, workspace, 'pre-push', output)
  if (result.exitCode === 0) return
  throw new CoppiceError(
    'push-rejected',
    `The repository's pre-push hook stopped the push.${blocked} Fix what it reports, or ask the agent to, then try again.`,
    output,
  )
}
