// A program. It holds one session's sandbox and network proxy, and hands its own standard streams to the
// supervisor inside. The sandbox library keeps one policy per process, so each session has one of these.

import { type ChildProcess, execFileSync, spawn } from 'node:child_process'
import { subscribe } from 'node:diagnostics_channel'
import type { Socket } from 'node:net'
import type { Readable, Writable } from 'node:stream'
import { json } from 'node:stream/consumers'
import { SandboxManager } from '@anthropic-ai/sandbox-runtime'
import { createBirpc } from 'birpc'
import { messageOf } from '#shared/problem.ts'
import { shellLine } from '#shared/words.ts'
import { findProgram } from '../../base/settings/locate.ts'
import type { MountArguments } from './mounts/bubblewrap.ts'
import type { SandboxCalls, SandboxReports, SandboxSetup } from './protocol.ts'
import { filterAgainstUserNamespaces } from './user-namespaces.ts'

// The library's proxy is this process's only server, and does not list its connections.
const connections = new Set<Socket>()
subscribe('net.server.socket', (message) => {
  const { socket } = message as { socket: Socket }
  connections.add(socket.once('close', () => connections.delete(socket)))
})

let bubblewrap: { child: ChildProcess; firstProcess: Promise<number | undefined> } | undefined

const calls: SandboxCalls = {
  open: (setup) => void open(setup).catch(fail),
  closeConnections() {
    for (const socket of connections) socket.destroy()
  },
}

const host = createBirpc<SandboxReports, SandboxCalls>(calls, {
  // With no callback, this would throw once the host has been killed.
  post: (message) => void process.send?.(message, () => {}),
  on: (receive) => void process.on('message', receive),
  eventNames: ['started'],
  timeout: -1,
})

const literal = (paths: string[] = []) => paths.map((path) => ({ path, literal: true as const }))

async function open(setup: SandboxSetup): Promise<void> {
  const { lists, mounts, sockets, anySocket, temporary, argv, env, ripgrep } = setup
  // The library's name for the TMPDIR that it gives to commands.
  process.env.CLAUDE_CODE_TMPDIR = temporary
  const filesystem = {
    denyRead: literal(lists?.denyRead),
    allowRead: literal(lists?.allowRead),
    allowWrite: literal(lists?.allowWrite),
    denyWrite: literal(lists?.denyWrite),
  }
  const network = {
    allowedDomains: [],
    deniedDomains: [],
    allowLocalBinding: true,
    allowUnixSockets: sockets,
    allowAllUnixSockets: anySocket,
  }
  await SandboxManager.initialize(
    { network, filesystem, ripgrep: { command: ripgrep }, allowPty: true },
    ({ host: name, port }) => host.mayReach({ host: name, port }),
  )
  const command = await SandboxManager.wrapWithSandbox(
    `exec ${shellLine(argv)}`,
    undefined,
    undefined,
    undefined,
    {
      commandId: 'coppice',
    },
  )
  // Given its own environment: this process's, which has the user's proxy login, must not show inside.
  const child = mounts
    ? startBubblewrap(command, mounts, setup)
    : spawn('bash', ['--noprofile', '--norc', '-c', command], { env, stdio: 'inherit' })
  child.once('exit', (code) => leave(code ?? 1)).once('error', fail)
}

/** The library starts from a readable root and has no overlays, so its mounts are replaced and the rest is kept. */
function startBubblewrap(
  command: string,
  { mounting, sealing }: MountArguments,
  { env, anySocket }: SandboxSetup,
): ChildProcess {
  const words = execFileSync('bash', ['--noprofile', '--norc', '-c', `printf '%s\\0' ${command}`], {
    env: { PATH: process.env.PATH },
  })
  const [program = '', ...args] = `${words}`.split('\0').slice(0, -1)
  const first = args.findIndex((_, index) => args.slice(index, index + 3).join(' ') === '--ro-bind / /')
  const [devices, end] = [args.indexOf('--dev'), args.indexOf('--')]
  if (program !== 'bwrap' || first === -1 || devices < first || end < devices)
    throw new Error('The sandbox library made a command that Coppice does not know.')
  const proxy = new Set([SandboxManager.getLinuxHttpSocketPath(), SandboxManager.getLinuxSocksSocketPath()])
  const needsFilter = anySocket && !args.includes('--disable-userns')
  const options = [
    ...args.slice(0, first),
    ...mounting,
    ...[...proxy].flatMap((socket) => (socket ? ['--bind', socket, socket] : [])),
    ...args.slice(devices, end),
    ...sealing,
    ...['--info-fd', '4', ...(needsFilter ? ['--seccomp', '5'] : [])],
  ]
  const child = spawn(findProgram(program) ?? program, ['--args', '3', ...args.slice(end)], {
    env,
    stdio: ['inherit', 'inherit', 'inherit', 'pipe', 'pipe', needsFilter ? 'pipe' : 'ignore'],
  })
  const [, , , optionsPipe, info, filterPipe] = child.stdio as unknown as [
    0,
    0,
    0,
    Writable,
    Readable,
    Writable?,
  ]
  optionsPipe.on('error', () => {}).end(options.map((word) => `${word}\0`).join(''))
  filterPipe?.on('error', () => {}).end(filterAgainstUserNamespaces())
  const firstProcess = json(info).then(
    (told) => (told as { 'child-pid': number })['child-pid'],
    () => undefined,
  )
  void firstProcess.then((pid) => (pid ? host.started(pid) : undefined))
  bubblewrap = { child, firstProcess }
  return child
}

function fail(error: unknown): void {
  process.stderr.write(`${messageOf(error)}\n`)
  void leave(1)
}

async function leave(code: number): Promise<void> {
  await SandboxManager.reset()
  // A sandbox that is still being set up does not yet die with its parent. Ending its first process ends them all.
  const pid = bubblewrap && (await bubblewrap.firstProcess)
  try {
    if (pid && bubblewrap?.child.exitCode === null) process.kill(pid, 'SIGKILL')
  } catch {
    // It has ended by itself.
  }
  // The proxy's helpers are in this process's group, and can miss the library's signal.
  process.once('exit', () => process.kill(-process.pid, 'SIGKILL'))
  process.exit(code)
}

process.stderr.on('error', () => {})
process.on('uncaughtException', fail)
process.on('disconnect', () => leave(0))
