// Clone, fetch, push, branches and remotes, through simple-git. Plumbing on bytes is in run.ts.

import { randomUUID } from 'node:crypto'
import { addAbortListener } from 'node:events'
import { type SimpleGit, simpleGit } from 'simple-git'
import { withDescendants } from '../platform/descendants.ts'
import { platform } from '../platform/index.ts'
import { kill } from '../platform/kill.ts'
import { contextOf, type Environment, type Git, GitError, type ProcessResult } from './run.ts'
import { transfers } from './transfers.ts'

export interface PorcelainOptions {
  env?: Environment
  config?: Record<string, string>
  signal?: AbortSignal
  /** Such as "Pushing main". The window shows it with the transfer's progress. */
  label?: string
  input?: string
  /** Given what it prints, as it comes. */
  onProgress?(text: string): void
}

/** Runs where `git` does, with its settings, and fails with the same errors. */
export async function porcelain<Result>(
  git: Git,
  { signal, label, input, onProgress, ...more }: PorcelainOptions,
  work: (git: SimpleGit) => Promise<Result>,
): Promise<Result> {
  const context = contextOf(git)
  const mark = randomUUID()
  const config = { ...context.config, ...more.config, 'coppice.call': mark }
  const env = Object.fromEntries(
    Object.entries({ ...context.env, ...more.env }).filter(([, value]) => value !== undefined),
  )
  const configInEnv = Object.entries(env).flatMap(([name, key = '']) =>
    /^GIT_CONFIG_KEY_/.test(name) ? key : [],
  )
  using transfer = label ? transfers.begin(label) : undefined
  // Before simple-git's own listener, while git is still their parent.
  using _ending = signal && addAbortListener(signal, () => endHelpers(mark))
  let failure: ProcessResult | undefined
  const client = simpleGit({
    baseDir: context.cwd,
    config: Object.entries(config).map(([key, value]) => `${key}=${value}`),
    abort: signal,
    input: () => input,
    progress: transfer?.report,
    // It would otherwise drop the user's own set-up, such as GIT_SSH_COMMAND.
    allowEnvironment: Object.keys(env),
    allowConfig: [...Object.keys(config), ...configInEnv],
    unsafe: { allowAbbreviatedOptions: true, allowUnsafeConfigEnvCount: true },
    errors(error, { exitCode, stdOut, stdErr }) {
      if (exitCode !== 0)
        failure = { exitCode, stdout: Buffer.concat(stdOut), stderr: withoutProgress(stdErr) }
      return error ?? (failure && new Error())
    },
  })
  if (onProgress)
    client.outputHandler((_program, _stdout, stderr) => stderr.on('data', (chunk) => onProgress(`${chunk}`)))
  try {
    return await work(client.env(env))
  } catch (error) {
    signal?.throwIfAborted()
    const command = (error as { task?: { commands: string[] } }).task?.commands[0]
    throw failure && command ? new GitError(command, failure) : error
  }
}

/** simple-git signals git alone, which leaves ssh or the HTTP helper waiting on the network. */
function endHelpers(mark: string): void {
  const all = platform.processes.live()
  const children = all.filter(({ parent }) => parent === `${process.pid}`)
  const git = children.filter((one) => platform.processes.commandLineOf(one).includes(mark))
  for (const { pid } of withDescendants(git, all)) kill(pid)
}

const PROGRESS = /^(remote: )?([A-Z][a-z]+ (objects|deltas): |Total \d+ \(delta|Delta compression using)/

const withoutProgress = (chunks: Buffer[]) =>
  Buffer.concat(chunks)
    .toString()
    .split('\n')
    .filter((line) => !PROGRESS.test(line))
    .join('\n')
