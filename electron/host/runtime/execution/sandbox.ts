import { spawn } from 'node:child_process'
import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { rgPath } from '@vscode/ripgrep'
import { createBirpc } from 'birpc'
import { CoppiceError, toProblem } from '#shared/problem.ts'
import { programsFolder } from '../../../discovery/installation.ts'
import type { Environment } from '../../base/git/run.ts'
import { ownNode } from '../../base/own-node.ts'
import { platform } from '../../base/platform/index.ts'
import { SANDBOXED_SWITCH } from '../../base/platform/is-sandboxed.ts'
import { killGroup } from '../../base/platform/kill.ts'
import { proxyInSettings } from '../../workspace/ecosystems/user-settings.ts'
import type { Destination } from '../policy/network.ts'
import { type Confinement, type ConfinementRequest, confine } from './confinement.ts'
import type { SandboxCalls, SandboxReports } from './protocol.ts'
import { Supervisor, supervisorProgram } from './supervisor.ts'

export interface SandboxOptions extends ConfinementRequest {
  /** The connection waits for the answer. */
  mayReach(destination: Destination): Promise<boolean>
}

export interface Sandbox extends Supervisor, Pick<Confinement, 'mounts' | 'closedPorts' | 'pathOf'> {
  /** On Linux, a process inside it. */
  pid?: number
  /** Every one that goes through its proxy. */
  closeConnections(): void
}

function usersProxy(): Environment {
  const isSet = Object.entries(process.env).some(([name, value]) => value && /^https?_proxy$/i.test(name))
  return isSet ? {} : proxyInSettings()
}

export async function startSandbox(options: SandboxOptions): Promise<Sandbox> {
  const { ownProcesses } = platform.sandbox
  const { scratch } = options
  // The library plants placeholder files in its working folder when that is writable, so it gets an empty one.
  const cwd = join(options.dataFolder, 'empty')
  await Promise.all([cwd, scratch].map((folder) => mkdir(folder, { recursive: true })))
  const child = spawn(ownNode, [join(programsFolder, 'sandbox.js')], {
    cwd,
    env: { ...process.env, ...usersProxy() },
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
  // While that process starts.
  const { mounts, closedPorts, pathOf, release, ...setup } = await Promise.try(confine, options).catch(
    (error) => {
      supervisor.ready.catch(() => {})
      killGroup(child.pid)
      throw error
    },
  )
  void supervisor.ended.then(release)
  void sandbox.open({ ...setup, argv: [ownNode, supervisorProgram, SANDBOXED_SWITCH], ripgrep: rgPath })
  await supervisor.ready.catch((error) => {
    throw diagnose(toProblem(error).detail ?? '')
  })
  const pid = (ownProcesses && (await Promise.race([started.promise, supervisor.ended]))) || undefined
  return Object.assign(supervisor, {
    mounts,
    closedPorts,
    pathOf,
    pid,
    closeConnections: () => void sandbox.closeConnections(),
  })
}

function diagnose(output: string): CoppiceError {
  const cause = platform.sandbox.diagnose(output) ?? 'it ended while starting. The details say why.'
  return new CoppiceError(
    'sandbox-unavailable',
    `The sandbox is unavailable, so no command was run: ${cause}`,
    output,
  )
}
