import { spawn } from 'node:child_process'
import { mkdir, rm, symlink } from 'node:fs/promises'
import { join } from 'node:path'
import { rgPath } from '@vscode/ripgrep'
import { createBirpc } from 'birpc'
import { CoppiceError, toProblem } from '#shared/problem.ts'
import { programsFolder } from '../../../discovery/installation.ts'
import type { Environment } from '../../base/git/run.ts'
import { platform } from '../../base/platform/index.ts'
import { shortHash } from '../../workspace/dependencies/snapshots.ts'
import { proxyInSettings } from '../../workspace/ecosystems/user-settings.ts'
import type { Destination } from '../policy/network.ts'
import { mountArguments } from './mounts/bubblewrap.ts'
import type { MountTable } from './mounts/mount.ts'
import { allowsSockets, planMounts, type SandboxScope } from './mounts/plan.ts'
import { seatbeltLists } from './mounts/seatbelt.ts'
import type { SandboxCalls, SandboxReports } from './protocol.ts'
import { Supervisor, supervisorArgv } from './supervisor.ts'

export interface SandboxOptions extends SandboxScope {
  /** One of the writable folders, for TMPDIR. */
  scratch: string
  /** The connection waits for the answer. */
  mayReach(destination: Destination): Promise<boolean>
}

export interface Sandbox extends Supervisor {
  mounts: MountTable
  /** On Linux, a process inside it. */
  pid?: number
  /** Every one that goes through its proxy. */
  closeConnections(): void
}

// A socket's whole path may have about a hundred bytes, and programs make theirs in TMPDIR.
const LONGEST_TMPDIR = 64

function usersProxy(): Environment {
  const isSet = Object.entries(process.env).some(([name, value]) => value && /^https?_proxy$/i.test(name))
  return isSet ? {} : proxyInSettings()
}

export async function startSandbox(options: SandboxOptions): Promise<Sandbox> {
  const { kind, ownProcesses } = platform.sandbox
  if (!kind) throw diagnose('Unsupported platform')
  const { scratch, access } = options
  // The library plants placeholder files in its working folder when that is writable, so it gets an empty one.
  const cwd = join(options.dataFolder, 'empty')
  await Promise.all([cwd, scratch].map((folder) => mkdir(folder, { recursive: true })))
  const child = spawn(process.execPath, [join(programsFolder, 'sandbox.js')], {
    cwd,
    env: { ...process.env, ...usersProxy(), ELECTRON_RUN_AS_NODE: '1' },
    stdio: ['pipe', 'pipe', 'pipe', 'ipc'],
    detached: true,
  })
  const started = Promise.withResolvers<number>()
  const reports: SandboxReports = {
    started: started.resolve,
    mayReach: (destination) => options.mayReach(destination).catch(() => false),
  }
  const sandbox = createBirpc<SandboxCalls, SandboxReports>(reports, {
    post: (message) => void (child.connected && child.send(message)),
    on: (receive) => void child.on('message', receive),
    eventNames: ['open', 'closeConnections'],
  })
  const supervisor = new Supervisor(child)
  const isLong = Buffer.byteLength(scratch) > LONGEST_TMPDIR
  const temporary = isLong ? `/tmp/coppice-${shortHash(scratch)}` : scratch
  const table = planMounts({
    ...options,
    mounts: [
      ...(options.mounts ?? []),
      ...(isLong ? [{ kind: 'link', path: temporary, target: scratch } as const] : []),
    ],
  })
  // Outside too, so that file tools find the paths that commands print.
  if (
    isLong &&
    (await symlink(scratch, temporary).then(
      () => true,
      () => false,
    ))
  )
    void supervisor.ended.then(() => rm(temporary, { force: true })).catch(() => {})
  void sandbox.open({
    ...(kind === 'bubblewrap' ? { mounts: mountArguments(table) } : { lists: seatbeltLists(table) }),
    sockets: [...access.sockets, ...(access.ownSockets ? [scratch] : [])],
    anySocket: allowsSockets(access),
    temporary,
    argv: [...supervisorArgv, '--sandboxed'],
    env: { ...options.env, ELECTRON_RUN_AS_NODE: '1' },
    ripgrep: rgPath,
  })
  await supervisor.ready.catch((error) => {
    throw diagnose(toProblem(error).detail ?? '')
  })
  const pid = (ownProcesses && (await Promise.race([started.promise, supervisor.ended]))) || undefined
  return Object.assign(supervisor, {
    mounts: table,
    pid,
    closeConnections: () => void sandbox.closeConnections(),
  })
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
