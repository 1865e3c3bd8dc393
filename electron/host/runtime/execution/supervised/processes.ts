import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { constants } from 'node:os'
import { platform } from '../../../base/platform/index.ts'
import { isSandboxed } from '../../../base/platform/is-sandboxed.ts'
import { readProc } from '../../../base/platform/proc.ts'
import type { Program } from '../protocol.ts'
import { family, MARK_VARIABLE } from './family.ts'
import { reportExit, reportFailure, reportOutput } from './report.ts'

const KILL_GRACE_MS = 1500
const KILL_ROUNDS = 5
const DRAIN_GRACE_MS = 200

const ownMark = randomBytes(8).toString('hex')

/** Each command's first process, by request. It stays here after the command exits, while its group lives. */
export const leaders = new Map<number, number>()

/** Processes that write nothing: they only keep a terminal open, or are frozen. */
export const holders = new Set<number>()

export const markFor = (id: number) => ({ [MARK_VARIABLE]: `${ownMark}.${id}.` })

const { ownProcesses } = platform.sandbox

/** Seatbelt shows the machine's processes, but lets a sandbox signal only its own. Its parent is not one of them. */
const isolated = isSandboxed && (ownProcesses || !send(process.ppid, 0))
const inSandbox = () => platform.processes.live().filter(({ pid }) => ownProcesses || send(pid, 0))

// In a sandbox, every new process belongs to a command.
const atStart = isolated && ownProcesses ? inSandbox() : []
const residents = new Set([process.pid, ...atStart.map(({ pid }) => pid)])

// These carry connections to the proxy, each in a child of its own.
const relays = new Set(atStart.flatMap(({ entry }) => (readProc(entry, 'comm') === 'socat\n' ? entry : [])))

export function send(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal)
  } catch {
    return false
  }
}

export const anyLeftBehind = () => commandProcesses().length > 0

export function commandProcesses(): number[] {
  const pids = isolated
    ? inSandbox().flatMap(({ pid, parent }) => (relays.has(parent) ? [] : pid))
    : family([...leaders.values()], ownMark)
  return pids.filter((pid) => !residents.has(pid) && !holders.has(pid))
}

/** With no `input`, its standard input stays open. */
export function start(
  id: number,
  { argv, cwd, env }: Program,
  input?: string,
): ChildProcessWithoutNullStreams {
  const [program, ...args] = argv
  const child = spawn(program, args, { cwd, env: { ...process.env, ...env, ...markFor(id) }, detached: true })
  if (child.pid) leaders.set(id, child.pid)
  let finished = false
  const finish = (code: number) => {
    if (!finished) reportExit(id, code)
    finished = true
  }
  child.stdout.on('data', (data) => finished || reportOutput(id, data))
  child.stderr.on('data', (data) => finished || reportOutput(id, data, 'stderr'))
  child.stdin.on('error', () => {})
  if (input !== undefined) child.stdin.end(Buffer.from(input, 'base64'))
  child.once('error', (error) => reportFailure(id, error))
  child.once('exit', (code, signal) => {
    const status = code ?? 128 + (signal ? constants.signals[signal] : 0)
    child.once('close', () => finish(status))
    // After `server &` the pipes never close. The immediate lets what is already in them be read first.
    setTimeout(() => setImmediate(finish, status), DRAIN_GRACE_MS)
  })
  return child
}

function targets(ofLeaders: number[], mark: string): number[] {
  return [...ofLeaders.map((leader) => -leader), ...family(ofLeaders, mark)]
}

/** Ends a command and all that it started. */
export function kill(id: number): void {
  const leader = leaders.get(id)
  const find = () => targets(leader ? [leader] : [], markFor(id)[MARK_VARIABLE])
  const first = find()
  for (const pid of first) send(pid, 'SIGTERM')
  setTimeout(() => {
    for (const pid of [...first, ...find()]) send(pid, 'SIGKILL')
  }, KILL_GRACE_MS)
}

export function killAll(): void {
  for (const pid of targets([...leaders.values()], ownMark)) send(pid, 'SIGKILL')
  // With no namespace of its own, nothing ends with the sandbox. One that is being killed may just have forked.
  for (let round = 0; isolated && !ownProcesses && round < KILL_ROUNDS; round++) {
    const left = inSandbox().filter(({ pid }) => pid !== process.pid)
    if (left.length === 0) break
    for (const { pid } of left) send(pid, 'SIGKILL')
  }
}

// The system reuses the number of a group that has emptied.
setInterval(() => {
  for (const [id, leader] of leaders) if (!send(-leader, 0)) leaders.delete(id)
}, 2000)
