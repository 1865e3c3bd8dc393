// Turns a table of mounts into what this system's sandbox is started with.

import { homedir } from 'node:os'
import { join } from 'node:path'
import type { Environment } from '../../base/git/run.ts'
import { trustedCertificatesFile } from '../../base/network/certificates.ts'
import { platform } from '../../base/platform/index.ts'
import { newId } from '../../base/store/ids.ts'
import { dataLayout } from '../../base/store/layout.ts'
import { discardFolder } from '../../workspace/worktrees/remove.ts'
import { mountArguments } from './mounts/bubblewrap.ts'
import { Mirror } from './mounts/mirror.ts'
import type { Mount, MountTable } from './mounts/mount.ts'
import { allowsSockets, planMounts, type SandboxScope } from './mounts/plan.ts'
import { seatbeltRules } from './mounts/seatbelt.ts'
import type { SandboxSetup } from './protocol.ts'
import { seatbeltEnvironment, withCertificates } from './seatbelt-environment.ts'
import { shortPathTo } from './short-path.ts'

export interface ConfinementRequest extends SandboxScope {
  /** One of the writable folders, for TMPDIR. */
  scratch: string
  /** Keeps its home folder at one path from start to start, where that has to be made. */
  name?: string
  /** The folder that a session's worktree lies in. */
  around?: string
  /** Those of the machine that it may reach. */
  ports?: number[]
}

export interface Confinement {
  mounts: MountTable
  env: Environment
  rules: SandboxSetup['rules']
  /** Where commands share the machine's loopback, the ports that they are kept from. */
  closedPorts: number[]
  /** Where commands find what the mounts show at `path`. */
  pathOf(path: string): string
  temporary: string
  /** Call once the sandbox has ended. */
  release(): void
}

function withMounts(request: ConfinementRequest, more: Mount[]): MountTable {
  return planMounts({ ...request, mounts: [...(request.mounts ?? []), ...more] })
}

export function confine(request: ConfinementRequest): Confinement {
  const { scratch, access, env, ports = [] } = request
  const { path: temporary, release } = shortPathTo(scratch)
  if (platform.sandbox.kind === 'bubblewrap') {
    const link: Mount[] = temporary === scratch ? [] : [{ kind: 'link', path: temporary, target: scratch }]
    const mounts = withMounts(request, link)
    return {
      mounts,
      env,
      temporary,
      release,
      rules: { kind: 'bubblewrap', ...mountArguments(mounts), anySocket: allowsSockets(access) },
      closedPorts: [],
      pathOf: (path) => path,
    }
  }
  const certificates = trustedCertificatesFile(request.dataFolder)
  const mounts = withMounts(request, [{ kind: 'read', path: certificates }])
  const mirror = new Mirror(mounts, join(dataLayout(request.dataFolder).mirrors, request.name ?? newId()))
  mirror.build()
  if (request.around) mirror.linkAround(request.around)
  const open = [...ports, ...(access.agent?.ports ?? []), Number(env.PORT)]
  const closedPorts = [...new Set(platform.processes.portsInUse())].filter((port) => !open.includes(port))
  return {
    mounts,
    env: seatbeltEnvironment(
      withCertificates(
        mirror.environment({ ...env, HOME: homedir() }),
        certificates,
        access.agent !== undefined,
      ),
      temporary,
    ),
    rules: { kind: 'seatbelt', text: seatbeltRules(mounts, mirror.root, access, closedPorts) },
    closedPorts,
    temporary,
    release() {
      release()
      discardFolder(mirror.root)
    },
    pathOf: (path) => mirror.pathOf(path),
  }
}
