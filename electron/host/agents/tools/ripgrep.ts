import { spawn } from 'node:child_process'
import { createInterface } from 'node:readline'
import { rgPath } from '@vscode/ripgrep'
import picomatch from 'picomatch'
import { readablePaths } from '../../runtime/policy/readable.ts'
import { type ToolContext, ToolError } from './tool.ts'

/** Runs ripgrep over the worktree, following no link, until it ends or `onLine` returns false. */
export async function ripgrep(
  { workspace, signal }: Pick<ToolContext, 'workspace'> & { signal?: AbortSignal },
  args: string[],
  onLine: (line: string) => boolean,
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
  const status = await new Promise((resolve, reject) => child.once('close', resolve).once('error', reject))
  if (status === 2 && complaint) throw new ToolError(complaint.trim())
}

/** Applied here and not by ripgrep, whose own globs override .gitignore. A folder stands for all it holds. */
export function globMatcher({ workspace, rules }: ToolContext, glob: string): (path: string) => boolean {
  const pattern = glob.replace(`${workspace.worktree.path}/`, '').replace(/^\.\/|\/$/g, '')
  const matches = picomatch(/^\.?$/.test(pattern) ? '**' : [pattern, `**/${pattern}`, `${pattern}/**`], {
    dot: true,
  })
  const isReadable = readablePaths(rules())
  return (path) => matches(path) && isReadable(path)
}
