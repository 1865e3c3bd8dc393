import { spawn } from 'node:child_process'
import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { rgPath } from '@vscode/ripgrep'
import { CoppiceError, toProblem } from '#shared/problem.ts'
import { programsFolder } from '../../discovery/installation.ts'
import type { Environment } from '../git/run.ts'
import type { Destination } from '../policy/network.ts'
import type { KeeperReport, KeeperRequest } from './protocol.ts'
import { type SandboxScope, sandboxPaths } from './sandbox-paths.ts'
import { Supervisor, supervisorArgv } from './supervisor.ts'

export interface SandboxOptions extends SandboxScope {
  /** One of the writable folders, for TMPDIR. */
  scratch: string
  env: Environment
  /** The connection waits for the answer. */
  mayReach(destination: Destination): Promise<boolean>
}

export async function startSandbox(options: SandboxOptions): Promise<Supervisor> {
  if (process.platform !== 'linux' && process.platform !== 'darwin') throw diagnose('Unsupported platform')
  // The library plants placeholder files in its working folder when that is writable, so it gets an empty one.
  const cwd = join(options.dataFolder, 'empty')
  await Promise.all([cwd, options.scratch].map((folder) => mkdir(folder, { recursive: true })))
  const keeper = spawn(process.execPath, [join(programsFolder, 'keeper.js')], {
    cwd,
    env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
    stdio: ['pipe', 'pipe', 'pipe', 'ipc'],
    detached: true,
  })
  const tell = (request: KeeperRequest) => keeper.connected && keeper.send(request)
  keeper.on('message', async ({ id, host, port }: KeeperReport) => {
    tell({ type: 'network-answer', id, allow: await options.mayReach({ host, port }).catch(() => false) })
  })
  const supervisor = new Supervisor(keeper)
  tell({
    type: 'open',
    paths: sandboxPaths(options),
    scratch: options.scratch,
    argv: [...supervisorArgv, '--sandboxed'],
    env: { ...options.env, ELECTRON_RUN_AS_NODE: '1' },
    ripgrep: rgPath,
  })
  await supervisor.ready.catch((error) => {
    throw diagnose(toProblem(error).detail ?? '')
  })
  return supervisor
}

const DIAGNOSES: [RegExp, string][] = [
  [/Unsupported platform/i, 'it runs on Linux and macOS only. On Windows, run Coppice under WSL 2.'],
  [
    /(bwrap|bubblewrap|socat).* not (installed|found)/i,
    'bubblewrap or socat is missing. Install both, for example with `sudo apt-get install bubblewrap socat`, then retry.',
  ],
  [
    /permission|not permitted|namespace|uid.map/i,
    'the system does not let bubblewrap create a user namespace. On Ubuntu 24.04 or newer, run `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0` or give bwrap an AppArmor profile, then retry.',
  ],
]

function diagnose(output: string): CoppiceError {
  const cause =
    DIAGNOSES.find(([pattern]) => pattern.test(output))?.[1] ??
    'it ended while starting. The details say why.'
  return new CoppiceError(
    'sandbox-unavailable',
    `The sandbox is unavailable, so no command was run: ${cause}`,
    output,
  )
}
