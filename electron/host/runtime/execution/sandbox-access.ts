import { existsSync } from 'node:fs'
import { dirname, relative, sep } from 'node:path'
import type { PathOpening } from '#shared/permissions.ts'
import type { AgentReach } from '#shared/target.ts'
import { followLinks, isGlob } from '../../base/paths.ts'
import { passedVariables } from '../../base/settings/worktree-settings.ts'
import { folderKindOf } from '../../workspace/ecosystems/projects.ts'
import { closedSecrets, pathLists } from '../policy/files.ts'
import type { Rules } from '../policy/rules.ts'
import { entryAt } from './mounts/mount.ts'

/** What settings and grants add to a sandbox or take from it. It is fixed when the sandbox starts. */
export interface SandboxAccess {
  allowRead: string[]
  allowWrite: string[]
  sockets: string[]
  ownSockets: boolean
  denyRead: string[]
  denyWrite: string[]
  /** Their inodes. An editor saves by replacing the file, which takes away the mount that hid it. */
  secretFiles: string[]
  /** The sessions that hold its further repositories. */
  parts: string[]
  /** The names of the user's variables that commands get. */
  variables: string[]
  agent?: AgentReach
}

/** It has no `ownSockets`, so that no sandbox can forget that setting. */
export const noAccess: Omit<SandboxAccess, 'ownSockets'> = {
  allowRead: [],
  allowWrite: [],
  sockets: [],
  denyRead: [],
  denyWrite: [],
  secretFiles: [],
  parts: [],
  variables: [],
}

export function accessOf(rules: Rules): SandboxAccess {
  const present = (paths: string[]) => paths.filter((path) => isGlob(path) || existsSync(path))
  // What is in a shared folder cannot be seen from here.
  const closed = (paths: string[]) =>
    paths.filter(
      (path) =>
        present([path])[0] || relative(rules.folders.worktree, dirname(path)).split(sep).some(folderKindOf),
    )
  // A grant names a real path. One that has since become a link is not what the user saw.
  const granted = (kind: PathOpening['kind']) =>
    rules.grants.flatMap(({ permit }) =>
      permit.kind === kind && followLinks(permit.path) === permit.path && !isGlob(permit.path)
        ? permit.path
        : [],
    )
  const [lists, secrets] = [pathLists(rules), closedSecrets(rules)]
  const ofParts = rules.parts?.map(pathLists) ?? []
  return {
    allowRead: present([...lists.allowRead, ...granted('file'), ...granted('folder')]),
    allowWrite: present([...lists.allowWrite, ...granted('writable')]),
    sockets: present(granted('socket')),
    ownSockets: rules.settings.get('coppice.sandbox.ownSockets'),
    denyRead: closed([...lists.denyRead, ...secrets, ...ofParts.flatMap(({ denyRead }) => denyRead)]),
    secretFiles: secrets.flatMap((path) => entryAt(path)?.ino.toString() ?? []),
    denyWrite: closed([...lists.denyWrite, ...ofParts.flatMap(({ denyWrite }) => denyWrite)]),
    parts: rules.parts?.map(({ id }) => id) ?? [],
    variables: passedVariables(rules.settings),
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
    (['allowRead', 'allowWrite', 'sockets', 'variables'] as const).some((list) =>
      lacks(current[list], next[list]),
    ) ||
    (['denyRead', 'denyWrite', 'secretFiles', 'parts'] as const).some((list) =>
      lacks(next[list], current[list]),
    )
  )
}
