import { randomBytes } from 'node:crypto'
import { type IPty, spawn } from '@lydell/node-pty'
import { platform } from '../../../base/platform/index.ts'
import { isSandboxed } from '../../../base/platform/is-sandboxed.ts'
import type { Program } from '../protocol.ts'
import { holders, leaders, markFor, send } from './processes.ts'
import { reportExit, reportOutput } from './report.ts'

const LONGEST_ARGUMENT = 128 * 1024
const SIZE = { name: 'xterm-256color', cols: 120, rows: 30 }

const NICE = isSandboxed && !platform.sandbox.allowsNice ? '' : 'nice -n 10'

/**
 * A terminal loses its last output when its first process exits, and hangs up on whatever `&` left running.
 * So that process prints the command's status as an escape sequence, and then stays.
 * Linux weighs niceness only within a session, unless the session's own is set too. Out of memory, it ends a command first.
 */
const HOLDER = String.raw`trap : INT QUIT; exec 3>&2 2>/dev/null; echo 10 > /proc/self/autogroup
echo 1000 > /proc/self/oom_score_adj
${NICE} bash -c "$1" 2>&3 3>&-; printf '\033]%s;%03d' "$2" $?; kill -STOP $$`

export const ptys = new Map<number, IPty>()

/** The user's own shells. They are hung up on, as by closing a terminal, so that `nohup` and `tmux` survive. */
export const shells = new Set<number>()

export function startShell(id: number, { argv: [program, ...args], cwd, env }: Program): void {
  const pty = spawn(program, args, { ...SIZE, cwd, env: { ...process.env, ...env } })
  ptys.set(id, pty)
  shells.add(id)
  pty.onData((text) => reportOutput(id, text))
  pty.onExit(({ exitCode, signal }) => {
    ptys.delete(id)
    reportExit(id, signal ? 128 + signal : exitCode)
  })
}

export function startCommand(id: number, command: string, cwd: string): void {
  // The first would silently cut the command short, and Linux refuses the second.
  if (command.includes('\0')) throw new Error('A command cannot hold null bytes.')
  if (Buffer.byteLength(command) >= LONGEST_ARGUMENT) throw new Error('It is past the limit of 128 KB.')
  const nonce = randomBytes(8).toString('hex')
  const opening = `\x1b]${nonce};`
  const env = { ...process.env, ...markFor(id) }
  const pty = spawn('bash', ['--norc', '-c', HOLDER, 'bash', command, nonce], { ...SIZE, cwd, env })
  ptys.set(id, pty)
  leaders.set(id, pty.pid)
  let held = ''
  let sweep: NodeJS.Timeout | undefined
  const isInUse = () =>
    platform.processes.live().some(({ pid, session }) => session === pty.pid && pid !== pty.pid)
  // One look can miss a process that is handing over to its child.
  let emptyLooks = 0
  const release = () => {
    emptyLooks = isInUse() ? 0 : emptyLooks + 1
    if (emptyLooks > 1) send(pty.pid, 'SIGKILL')
  }

  pty.onData((text) => {
    if (sweep) return
    const all = held + text
    const start = all.indexOf(opening)
    const last = all.lastIndexOf('\x1b')
    const cut = start !== -1 ? start : last !== -1 && opening.startsWith(all.slice(last)) ? last : all.length
    reportOutput(id, all.slice(0, cut))
    held = all.slice(cut)
    if (held.length < opening.length + 3) return
    holders.add(pty.pid)
    reportExit(id, Number(held.slice(opening.length, opening.length + 3)))
    sweep = setInterval(release, 1000)
  })
  pty.onExit(({ exitCode, signal }) => {
    clearInterval(sweep)
    holders.delete(pty.pid)
    ptys.delete(id)
    if (!sweep) reportExit(id, signal ? 128 + signal : exitCode)
  })
}
