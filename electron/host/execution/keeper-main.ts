// A program. It holds one session's sandbox and network proxy, and hands its own standard streams to the
// supervisor inside. The sandbox library keeps one policy per process, so each session has a keeper.
import { spawn } from 'node:child_process'
import { SandboxManager } from '@anthropic-ai/sandbox-runtime'
import { messageOf } from '#shared/problem.ts'
import { shellLine } from '#shared/words.ts'
import type { KeeperReport, KeeperRequest } from './protocol.ts'

const waiting = new Map<number, (allow: boolean) => void>()
let nextId = 0

function askHost({ host, port }: { host: string; port?: number }): Promise<boolean> {
  const id = nextId++
  process.send?.({ type: 'network-question', id, host, port } satisfies KeeperReport)
  return new Promise((resolve) => waiting.set(id, resolve))
}

const literal = (paths: string[]) => paths.map((path) => ({ path, literal: true as const }))

async function open({
  paths,
  scratch,
  argv,
  env,
  ripgrep,
}: Extract<KeeperRequest, { type: 'open' }>): Promise<void> {
  // The library's name for the TMPDIR that it gives to commands.
  process.env.CLAUDE_CODE_TMPDIR = scratch
  const filesystem = (alsoReadable: string[]) => ({
    denyRead: literal(paths.denyRead),
    allowRead: literal([...paths.allowRead, ...alsoReadable]),
    allowWrite: literal(paths.allowWrite),
    denyWrite: literal(paths.denyWrite),
  })
  const network = {
    allowedDomains: [],
    deniedDomains: [],
    allowLocalBinding: true,
    allowUnixSockets: paths.sockets,
    allowAllUnixSockets: paths.anySocket,
  }
  await SandboxManager.initialize(
    { network, filesystem: filesystem([]), ripgrep: { command: ripgrep }, allowPty: true },
    askHost,
  )
  // The way to the proxy is a socket in /tmp, which the sandbox would otherwise hide.
  const sockets = [SandboxManager.getLinuxHttpSocketPath(), SandboxManager.getLinuxSocksSocketPath()]
  const command = await SandboxManager.wrapWithSandbox(
    `exec ${shellLine(argv)}`,
    undefined,
    { filesystem: filesystem(sockets.filter((path) => path !== undefined)) },
    undefined,
    { commandId: 'coppice' },
  )
  // Given its own environment: this process's, which has the user's proxy login, must not show inside.
  spawn('bash', ['--noprofile', '--norc', '-c', command], { env, stdio: 'inherit' })
    .once('exit', (code) => leave(code ?? 1))
    .once('error', fail)
}

function fail(error: unknown): void {
  process.stderr.write(`${messageOf(error)}\n`)
  void leave(1)
}

async function leave(code: number): Promise<void> {
  await SandboxManager.reset()
  process.exit(code)
}

process.on('disconnect', () => leave(0))
process.on('message', (request: KeeperRequest) => {
  if (request.type === 'open') return void open(request).catch(fail)
  waiting.get(request.id)?.(request.allow)
  waiting.delete(request.id)
})
