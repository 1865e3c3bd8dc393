import { existsSync } from 'node:fs'
import { basename, join, resolve } from 'node:path'
import type { Place } from '../../runtime/execution/place.ts'
import { withoutEscapes } from '../../runtime/execution/terminals/plain-text.ts'
import type { Hook } from '../customizations/hooks.ts'
import { firstDifference, stampInWorktree } from './compare-files.ts'
import { type Folders, partsOf } from './hook-files.ts'
import { openShadow } from './script-copies.ts'

const MOST_BYTES = 1024 * 1024

export interface Ran {
  status: number
  stdout: string
  stderr: string
  timedOut: boolean
  /** The worktree's script that it could not use. */
  differing?: string
}

function settingOf(hook: Hook, worktree: string, plugin: string) {
  const roots =
    hook.scope === 'plugin'
      ? ['PLUGIN_ROOT', 'CLAUDE_PLUGIN_ROOT', 'COPILOT_PLUGIN_ROOT'].map((name) => [name, plugin])
      : []
  const known: Record<string, string> = {
    CLAUDE_PROJECT_DIR: worktree,
    workspaceFolder: worktree,
    ...Object.fromEntries(roots),
  }
  const expand = (text: string) => text.replace(/\$\{(\w+)\}/g, (whole, name) => known[name] ?? whole)
  const own = Object.entries(hook.env).flatMap(([name, value]) =>
    value === null ? [] : [[name, expand(value)]],
  )
  // Python would run a compiled file that lay beside a script, whatever the script said.
  const env: Record<string, string> = {
    PYTHONPYCACHEPREFIX: '/dev/null',
    ...known,
    ...Object.fromEntries(own),
  }
  return { cwd: resolve(worktree, expand(hook.cwd ?? '.')), env }
}

/**
 * Runs it where the session's commands run, with `payload` as its input. While the worktree's scripts are the checkout's,
 * it runs as it is written. `mayChange` says whether the agent has anything under way that could write meanwhile.
 */
export async function runHook(
  hook: Hook,
  payload: object,
  place: Place,
  folders: Folders,
  signal: AbortSignal,
  mayChange: boolean,
): Promise<Ran> {
  const { worktree } = folders
  const { cwd, env } = settingOf(hook, worktree, hook.root)
  if (!existsSync(cwd)) throw new Error(`Its cwd, ${hook.cwd}, is not in the worktree.`)
  const parts = await partsOf(hook, folders, cwd, env)
  const run = (command: string, setting: { cwd: string; env: Record<string, string> }) =>
    runLine(
      place,
      { command, ...setting, input: `${JSON.stringify(payload)}\n`, seconds: hook.timeoutSeconds },
      signal,
    )
  const isWatched = parts.pieces.length > 0 && (mayChange || (await place.supervisor.hasProcesses()))
  const stamp = () => isWatched && stampInWorktree(parts.pieces, worktree)
  const before = stamp()
  const differing = firstDifference(parts.pieces, folders)
  if (!differing && !parts.needsCopies) {
    const ran = await run(hook.command, { cwd, env })
    if (stamp() === before) return ran
  }
  const { root, command } = await openShadow(hook, parts, folders)
  return {
    ...(await run(command, settingOf(hook, worktree, join(root, 'plugin', basename(hook.root))))),
    differing,
  }
}

interface Line {
  command: string
  cwd: string
  env: Record<string, string>
  input: string
  seconds: number
}

async function runLine(
  place: Place,
  { command, seconds, ...launch }: Line,
  signal: AbortSignal,
): Promise<Ran> {
  await place.beforeCommand().catch(() => {})
  signal.throwIfAborted()
  const printed = { stdout: [] as Buffer[], stderr: [] as Buffer[] }
  const room = { stdout: MOST_BYTES, stderr: MOST_BYTES }
  const running = place.supervisor.start({ argv: ['bash', '-c', command], ...launch }, (data, stream) => {
    if (room[stream] > 0) printed[stream].push(data)
    room[stream] -= data.length
  })
  let timedOut = false
  const timer = setTimeout(() => {
    timedOut = true
    running.kill()
  }, seconds * 1000)
  signal.addEventListener('abort', running.kill)
  const status = await running.exited
  clearTimeout(timer)
  signal.removeEventListener('abort', running.kill)
  signal.throwIfAborted()
  await place.afterCommand().catch(() => {})
  const [stdout, stderr] = [printed.stdout, printed.stderr].map((chunks) =>
    withoutEscapes(Buffer.concat(chunks).toString()),
  ) as [string, string]
  return { status, stdout, stderr, timedOut }
}
