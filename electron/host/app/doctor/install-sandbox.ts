import { homedir } from 'node:os'
import { CoppiceError } from '#shared/problem.ts'
import { HOST_TERMINALS, type TerminalInfo } from '#shared/terminal.ts'
import { sandboxingPrograms } from '../../../discovery/window-program.ts'
import { profileCommand, restrictsUserNamespaces } from '../../base/platform/apparmor.ts'
import { platform } from '../../base/platform/index.ts'
import { findProgram } from '../../base/settings/locate.ts'
import type { Execution } from '../../runtime/execution/execution.ts'
import type { SandboxHealth } from './sandbox-health.ts'

const PACKAGES = { bwrap: 'bubblewrap', socat: 'socat' }

const MANAGERS = {
  'apt-get': ['update', 'install -y'],
  dnf: ['install -y'],
  pacman: ['-S --needed --noconfirm'],
  zypper: ['install -y'],
  apk: ['add'],
}

function packageCommand(): string | undefined {
  const missing = Object.entries(PACKAGES).flatMap(([program, name]) => (findProgram(program) ? [] : name))
  const [manager, steps] = Object.entries(MANAGERS).find(([program]) => findProgram(program)) ?? []
  if (platform.sandbox.kind !== 'bubblewrap' || missing.length === 0 || !steps) return undefined
  const program = process.getuid?.() === 0 ? manager : `sudo ${manager}`
  return `${steps.map((step) => `${program} ${step}`).join('; ')} ${missing.join(' ')}`
}

/** For a sandbox that does not start. Undefined if nothing is missing, or no package manager is known. */
export function installCommand(): string | undefined {
  const profile = restrictsUserNamespaces() && profileCommand(sandboxingPrograms())
  return [packageCommand(), profile].filter(Boolean).join(' && ') || undefined
}

export async function installSandbox(context: {
  execution: Execution
  sandboxHealth: SandboxHealth
}): Promise<TerminalInfo> {
  const script = installCommand()
  if (!script) throw new CoppiceError('nothing-to-install', 'There is nothing that Coppice can install here.')
  const terminal = await context.execution.shells.open(HOST_TERMINALS, { cwd: homedir(), script })
  void terminal.process?.exited.then(() => context.sandboxHealth.check())
  return terminal.info
}
