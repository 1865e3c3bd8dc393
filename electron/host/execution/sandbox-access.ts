import { existsSync } from 'node:fs'
import type { AgentReach } from '#shared/target.ts'
import { pathLists } from '../policy/files.ts'
import { followLinks, isGlob } from '../policy/paths.ts'
import type { Rules } from '../policy/rules.ts'

/** What settings and grants add to a sandbox or take from it. It is fixed when the sandbox starts. */
export interface SandboxAccess {
  allowRead: string[]
  allowWrite: string[]
  sockets: string[]
  ownSockets: boolean
  denyRead: string[]
  denyWrite: string[]
  agent?: AgentReach
}

export const noAccess: SandboxAccess = {
  allowRead: [],
  allowWrite: [],
  sockets: [],
  ownSockets: false,
  denyRead: [],
  denyWrite: [],
}

export function accessOf(rules: Rules): SandboxAccess {
  const present = (paths: string[]) => paths.filter((path) => isGlob(path) || existsSync(path))
  // A grant names a real path. One that has since become a link is not what the user saw.
  const granted = (kind: 'file' | 'socket') =>
    rules.grants.flatMap(({ permit }) =>
      permit.kind === kind && followLinks(permit.path) === permit.path && !isGlob(permit.path)
        ? permit.path
        : [],
    )
  const lists = pathLists(rules)
  return {
    allowRead: present([...lists.allowRead, ...granted('file')]),
    allowWrite: present(lists.allowWrite),
    sockets: present(granted('socket')),
    ownSockets: rules.settings.get('coppice.sandbox.ownSockets'),
    denyRead: present(lists.denyRead),
    denyWrite: present(lists.denyWrite),
    agent: rules.agent,
  }
}

export function portsOf({ grants, agent }: Rules): number[] {
  return [
    ...grants.flatMap(({ permit }) => (permit.kind === 'port' ? permit.port : [])),
    ...(agent?.ports ?? []),
  ]
}

/** Whether `next` takes away anything that `current` gives. */
export function narrows(current: SandboxAccess, next: SandboxAccess): boolean {
  const lacks = (from: string[], to: string[]) => from.some((path) => !to.includes(path))
  return (
    (current.agent !== undefined && current.agent !== next.agent) ||
    (current.ownSockets && !next.ownSockets) ||
    (['allowRead', 'allowWrite', 'sockets'] as const).some((list) => lacks(current[list], next[list])) ||
    (['denyRead', 'denyWrite'] as const).some((list) => lacks(next[list], current[list]))
  )
}
