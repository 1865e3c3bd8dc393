// A program. It holds one session's sandbox and network proxy, and hands its own standard streams to the
// supervisor inside. The sandbox library keeps one policy per process, so each session has one of these.

import { execFileSync } from 'node:child_process'
import { subscribe } from 'node:diagnostics_channel'
import type { Socket } from 'node:net'
import { SandboxManager } from '@anthropic-ai/sandbox-runtime'
import { createBirpc } from 'birpc'
import { messageOf } from '#shared/problem.ts'
import { shellLine } from '#shared/words.ts'
import { startBubblewrap } from './launch/bubblewrap.ts'
import type { Launched } from './launch/launch.ts'
import { startSeatbelt } from './launch/seatbelt.ts'
import type { SandboxCalls, SandboxReports, SandboxSetup } from './protocol.ts'

// The library's proxy is this process's only server, and does not list its connections.
const connections = new Set<Socket>()
subscribe('net.server.socket', (message) => {
  const { socket } = message as { socket: Socket }
  connections.add(socket.once('close', () => connections.delete(socket)))
})

/** A command that forks without end still leaves the host and the desktop a quarter of the user's processes. */
const FEWER_PROCESSES = 'n=$(ulimit -u); [ "$n" = unlimited ] || ulimit -u $((n / 4 * 3)) 2>/dev/null'

let launched: Launched | undefined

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

async function open({ rules, temporary, argv, env, ripgrep }: SandboxSetup): Promise<void> {
  // The library's name for the TMPDIR that it gives to commands.
  process.env.CLAUDE_CODE_TMPDIR = temporary
  // The library passes the user's on, which may name their proxy and its login.
  process.env.JAVA_TOOL_OPTIONS = (process.env.JAVA_TOOL_OPTIONS ?? '')
    .replace(/-D[^\s=]*(proxy|password|token|secret)[^\s=]*=\S*/gi, '')
    .trim()
  const filesystem = { denyRead: [], allowWrite: [], denyWrite: [] }
  const network = {
    allowedDomains: [],
    deniedDomains: [],
    allowLocalBinding: true,
    allowAllUnixSockets: rules.kind === 'bubblewrap' && rules.anySocket,
  }
  await SandboxManager.initialize(
    { network, filesystem, ripgrep: { command: ripgrep } },
    ({ host: name, port }) => host.mayReach({ host: name, port }),
  )
  const command = await SandboxManager.wrapWithSandbox(
    `${FEWER_PROCESSES}; exec ${shellLine(argv)}`,
    undefined,
    undefined,
    undefined,
    {
      commandId: 'coppice',
    },
  )
  const printed = execFileSync('bash', ['--noprofile', '--norc', '-c', `printf '%s\\0' ${command}`], {
    env: { PATH: process.env.PATH },
  })
  const words = `${printed}`.split('\0').slice(0, -1)
  // Given its own environment: this process's, which has the user's proxy login, must not show inside.
  launched =
    rules.kind === 'bubblewrap' ? startBubblewrap(words, rules, env) : startSeatbelt(words, rules.text, env)
  void launched.firstProcess?.then((pid) => (pid ? host.started(pid) : undefined))
  launched.child.once('exit', (code) => leave(code ?? 1)).once('error', fail)
}

function fail(error: unknown): void {
  process.stderr.write(`${messageOf(error)}\n`)
  void leave(1)
}

async function leave(code: number): Promise<void> {
  await SandboxManager.reset()
  await launched?.end()
  // The proxy's helpers are in this process's group, and can miss the library's signal.
  process.once('exit', () => process.kill(-process.pid, 'SIGKILL'))
  process.exit(code)
}

process.stderr.on('error', () => {})
process.on('uncaughtException', fail)
process.on('disconnect', () => leave(0))
