import { CoppiceError } from '#shared/problem.ts'
import { launch } from './launcher.ts'
import type { Environment, GitOptions, ProcessResult } from './spawn.ts'

export type { Environment, GitOptions, ProcessResult }

export interface GitResult extends ProcessResult {
  /** Standard output as text, less the final newline. */
  readonly text: string
}

export type Git = (args: string[], options?: GitOptions) => Promise<GitResult>

/** The end of what a process printed. */
export const outputOf = ({ stdout, stderr }: ProcessResult) =>
  `${stdout.subarray(-20_000)}${stderr.slice(-20_000)}`.trim()

export class GitError extends CoppiceError {
  /** Git's own last word, without its `fatal:` prefix. */
  readonly reason: string
  readonly output: string

  constructor(command: string, result: ProcessResult) {
    const { stderr, exitCode } = result
    const lines = stderr.trim().split('\n')
    const line = lines.find((text) => /^(fatal|error): /.test(text)) ?? lines.at(-1)
    const reason = line?.replace(/^(fatal|error): /, '').replace(/\.$/, '') || `exit status ${exitCode}`
    const output = outputOf(result)
    super('git-failed', `git ${command} failed: ${reason}.`, output)
    this.reason = reason
    this.output = output
  }
}

const commandIn = (args: string[]) =>
  args.find((arg, at) => !arg.startsWith('-') && args[at - 1] !== '-c') ?? ''

export function checkResult(args: string[], result: ProcessResult, okCodes: number[] = []): GitResult {
  if (result.exitCode !== 0 && !okCodes.includes(result.exitCode)) throw new GitError(commandIn(args), result)
  return {
    ...result,
    get text() {
      return result.stdout.toString().replace(/\n$/, '')
    },
  }
}

/** Variables that aim git at a repository. A host started from a git hook would otherwise inherit them. */
export const LOCATION_VARIABLES = [
  'GIT_DIR',
  'GIT_COMMON_DIR',
  'GIT_WORK_TREE',
  'GIT_INDEX_FILE',
  'GIT_OBJECT_DIRECTORY',
  'GIT_ALTERNATE_OBJECT_DIRECTORIES',
  'GIT_NAMESPACE',
  'GIT_PREFIX',
]

const baseEnvironment: Environment = {
  ...Object.fromEntries(LOCATION_VARIABLES.map((name) => [name, undefined])),
  GIT_DIFF_OPTS: undefined,
  GIT_TERMINAL_PROMPT: '0',
  GIT_OPTIONAL_LOCKS: '0',
  // Some failures can be told apart only by git's English words.
  LANGUAGE: 'en',
}

/** No helper may open a prompt that nobody is there to answer. */
export const NO_PROMPTS = {
  GIT_ASKPASS: '',
  SSH_ASKPASS: '',
  SSH_ASKPASS_REQUIRE: 'never',
  GCM_INTERACTIVE: 'never',
}

/** With these a fetch takes what is named, and changes nothing else. */
export const FETCH_ONLY = [
  '--no-tags',
  '--no-write-fetch-head',
  '--no-recurse-submodules',
  '--no-prune',
  '--no-auto-gc',
]

export interface GitContext {
  cwd: string
  env?: Environment
  config?: Record<string, string>
}

const contexts = new WeakMap<Git, GitContext>()

/** The folder, the whole environment and the settings that a `createGit` runs with. */
export function contextOf(git: Git): Required<GitContext> {
  const { cwd, env, config = {} } = contexts.get(git) as GitContext
  return { cwd, env: { ...process.env, ...baseEnvironment, ...env }, config }
}

export function createGit(context: GitContext): Git {
  const { cwd, config = {} } = context
  const configArgs = Object.entries(config).flatMap(([key, value]) => ['-c', `${key}=${value}`])
  const git: Git = async (args, options = {}) => {
    // With -C rather than cwd, a missing folder is git's error and ENOENT can only mean git itself.
    const result = await launch(['-C', cwd, ...configArgs, ...args], {
      ...options,
      env: { ...contextOf(git).env, ...options.env },
    })
    if (!result) throw gitMissing()
    return checkResult(args, result, options.okCodes)
  }
  contexts.set(git, context)
  return git
}

export function withEnvironment(git: Git, env: Environment): Git {
  return (args, options) => git(args, { ...options, env: { ...env, ...options?.env } })
}

function gitMissing(): CoppiceError {
  return new CoppiceError('git-missing', 'git was not found. Install git 2.38 or newer, then try again.')
}
