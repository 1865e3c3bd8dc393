import { spawn } from 'node:child_process'
import { resolve } from 'node:path'
import { createInterface } from 'node:readline'
import { rgPath } from '@vscode/ripgrep'
import picomatch from 'picomatch'
import { contains } from '../../base/paths.ts'
import { readablePaths } from '../../runtime/policy/readable.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import { type ToolContext, ToolError } from './tool.ts'

/** Runs ripgrep over the worktrees, following no link, until it ends or `onLine` returns false. The paths in further repositories are absolute. */
export async function ripgrep(
  {
    workspace,
    parts = [],
    signal,
  }: Pick<ToolContext, 'workspace'> & Partial<Pick<ToolContext, 'parts' | 'signal'>>,
  args: string[],
  onLine: (line: string) => boolean,
): Promise<void> {
  await search(workspace, args, onLine, signal)
  for (const part of parts)
    await search(part, args, (line) => onLine(`${part.worktree.path}/${line}`), signal)
}

async function search(
  workspace: Workspace,
  args: string[],
  onLine: (line: string) => boolean,
  signal?: AbortSignal,
): Promise<void> {
  const common = [
    '--no-config',
    '--hidden',
    '--glob=!.git',
    '--no-ignore-parent',
    '--no-require-git',
    '--no-messages',
  ]
  const child = spawn(rgPath, [...common, ...args], {
    cwd: workspace.worktree.path,
    stdio: ['ignore', 'pipe', 'pipe'],
    signal,
  })
  let complaint = ''
  child.stderr.on('data', (data) => {
    complaint += data
  })
  createInterface({ input: child.stdout }).on('line', (line) => child.killed || onLine(line) || child.kill())
  const status = await new Promise((done, reject) => child.once('close', done).once('error', reject))
  if (status === 2 && complaint) throw new ToolError(complaint.trim())
}

/** Applied here and not by ripgrep, whose own globs override .gitignore. A folder stands for all it holds. */
export function globMatcher(
  { workspace, parts, rules }: ToolContext,
  glob: string,
): (path: string) => boolean {
  const named = resolve(workspace.worktree.path, glob)
  if (glob.startsWith('~/') || ![workspace, ...parts].some(({ worktree }) => contains(worktree.path, named)))
    throw new ToolError(
      `${glob} is outside the worktree, which is all that this searches. Use read_file or a command.`,
    )
  const pattern = glob.replace(`${workspace.worktree.path}/`, '').replace(/^\.\/|\/$/g, '')
  const matches = picomatch(/^\.?$/.test(pattern) ? '**' : [pattern, `**/${pattern}`, `${pattern}/**`], {
    dot: true,
  })
  const isReadable = readablePaths(rules())
  return (path) => matches(path) && isReadable(path)
}
