// A program. It starts a session's commands, inside the sandbox or outside it, and ends them all when its
// standard input closes, which also happens when the host is killed.
import { spawn } from 'node:child_process'
import { connect, type Socket } from 'node:net'
import { constants } from 'node:os'
import { createInterface } from 'node:readline'
import { liveProcesses } from './census.ts'
import type { SupervisorReport, SupervisorRequest } from './protocol.ts'

const KILL_GRACE_MS = 1500
const DRAIN_GRACE_MS = 200

// Agents clear up with `pkill node`.
process.title = 'coppice-supervisor'
delete process.env.ELECTRON_RUN_AS_NODE

/** Process groups by request. One stays here after its command exits, while anything it started lives. */
const groups = new Map<number, number>()

const sockets = new Map<number, Socket>()

// A Linux sandbox has its own processes, so there even one that has left its group is seen.
const isolated = process.platform === 'linux' && process.argv.includes('--sandboxed')
const residents = new Set(isolated ? liveProcesses().map(({ pid }) => pid) : [])

function anyLeftBehind(): boolean {
  if (isolated) return liveProcesses().some(({ pid }) => !residents.has(pid))
  const alive = [...groups.values()].filter((group) => signalGroup(group, 0))
  return (
    alive.length > 0 &&
    (process.platform !== 'linux' || liveProcesses().some(({ group }) => alive.includes(group)))
  )
}

function relay(id: number, port: number): void {
  const socket = connect({ port, host: 'localhost' }, () => report({ type: 'connected', id }))
  sockets.set(id, socket)
  socket.on('data', (data) => report({ type: 'stdout', id, data: Buffer.from(data).toString('base64') }))
  socket.on('error', () => {})
  socket.on('close', () => {
    sockets.delete(id)
    report({ type: 'exit', id, code: 0 })
  })
}

function report(message: SupervisorReport): void {
  process.stdout.write(`${JSON.stringify(message)}\n`)
}

function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal)
  } catch {
    return false
  }
}

function start({
  id,
  argv: [program, ...args],
  cwd,
  env,
  input,
}: Extract<SupervisorRequest, { type: 'start' }>): void {
  const child = spawn(program, args, { cwd, env: { ...process.env, ...env }, detached: true })
  if (child.pid) groups.set(id, child.pid)
  let finished = false
  const finish = (code: number) => {
    if (!finished) report({ type: 'exit', id, code })
    finished = true
  }
  const forward = (type: 'stdout' | 'stderr', data: Buffer) => {
    if (!finished) report({ type, id, data: data.toString('base64') })
  }
  child.stdout.on('data', (data) => forward('stdout', data))
  child.stderr.on('data', (data) => forward('stderr', data))
  child.stdin.on('error', () => {}).end(Buffer.from(input ?? '', 'base64'))
  child.once('error', (error) => refuse(id, error))
  child.once('exit', (code, signal) => {
    const status = code ?? 128 + (signal ? constants.signals[signal] : 0)
    child.once('close', () => finish(status))
    // After `server &` the pipes never close. The immediate lets what is already in them be read first.
    setTimeout(() => setImmediate(finish, status), DRAIN_GRACE_MS)
  })
}

function refuse(id: number, error: unknown): void {
  report({ type: 'stderr', id, data: Buffer.from(`It could not be started. ${error}`).toString('base64') })
  report({ type: 'exit', id, code: 127 })
}

function kill(id: number): void {
  sockets.get(id)?.destroy()
  const group = groups.get(id)
  if (group && signalGroup(group, 'SIGTERM')) setTimeout(() => signalGroup(group, 'SIGKILL'), KILL_GRACE_MS)
}

function leave(): void {
  for (const group of groups.values()) signalGroup(group, 'SIGKILL')
  process.exit(0)
}

// The system reuses the number of a group that has emptied.
setInterval(() => {
  for (const [id, group] of groups) if (!signalGroup(group, 0)) groups.delete(id)
}, 2000)

process.stdout.on('error', leave)
process.on('SIGTERM', leave)
createInterface({ input: process.stdin })
  .on('line', (line) => {
    const request: SupervisorRequest = JSON.parse(line)
    const { id } = request
    if (request.type === 'kill') return kill(id)
    if (request.type === 'census') return report({ type: 'exit', id, code: Number(anyLeftBehind()) })
    if (request.type === 'connect') return relay(id, request.port)
    if (request.type === 'write')
      return request.data ? sockets.get(id)?.write(request.data, 'base64') : sockets.get(id)?.end()
    try {
      start(request)
    } catch (error) {
      // Such as a command that is too long for the system.
      refuse(id, error)
    }
  })
  .on('close', leave)
report({ type: 'ready' })
