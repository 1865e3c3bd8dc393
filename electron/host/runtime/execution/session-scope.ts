// What a session's sandbox has beside the system and the toolchains.

import { mkdir } from 'node:fs/promises'
import { homedir } from 'node:os'
import { delimiter, dirname, join, relative, sep } from 'node:path'
import { contains, isGlob } from '../../base/paths.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import { findInstalled } from '../../workspace/dependencies/installed.ts'
import { sharedFolders } from '../../workspace/dependencies/shared-folders.ts'
import { directoryEnvironment } from '../../workspace/ecosystems/directory-environment.ts'
import { findProjects } from '../../workspace/ecosystems/projects.ts'
import { checkoutGit } from '../../workspace/worktrees/repositories.ts'
import { frozenInCheckout } from './borrowed-checkout.ts'
import { provideCaches } from './caches.ts'
import { sharedFolderOf } from './hidden-files.ts'
import { identityConfig, readUsersConfig } from './host-calls/git.ts'
import type { Mount } from './mounts/mount.ts'
import type { SandboxScope } from './mounts/plan.ts'
import { entriesOf } from './mounts/system.ts'
import { pythonOf } from './mounts/toolchains.ts'
import { objectFoldersOf } from './private-git-setup.ts'
import type { SandboxAccess } from './sandbox-access.ts'
import { sessionEnvironment } from './session-environment.ts'
import { provideHomeFiles, provideToolSettings } from './tool-settings.ts'

export interface ScopeContext {
  workspace: Workspace
  parts?: Workspace[]
  settings: Settings
  dataFolder: string
  access: SandboxAccess
}

// Bubblewrap takes only so many arguments.
const MOST_LINKS = 300

export async function scopeOf({ workspace, parts = [], settings, dataFolder, access }: ScopeContext) {
  const { worktree, folders } = workspace
  const { path: checkout, commonDir } = worktree.repository
  const shared = sharedFolderOf(workspace)
  const [projects, objects, users, gitConfig] = await Promise.all([
    findProjects(checkoutGit(worktree.repository)),
    objectFoldersOf(worktree),
    directoryEnvironment(checkout),
    readUsersConfig(worktree),
    ...[shared, folders.output, folders.caches].map((folder) => mkdir(folder, { recursive: true })),
  ])
  const partObjects = await Promise.all(parts.map((part) => objectFoldersOf(part.worktree)))
  const partProjects = await Promise.all(
    parts.map((part) => findProjects(checkoutGit(part.worktree.repository))),
  )
  const layers = join(folders.layers, 'caches')
  const caches = await provideCaches({
    dataFolder,
    checkout,
    projects: [...projects, ...partProjects.flat()],
    env: users,
    access,
    writable: folders.caches,
    layers,
  })
  const tools = provideToolSettings({ dataFolder, access, checkout, folder: worktree.path })
  const own = await sessionEnvironment({
    workspace,
    settings,
    projects,
    variables: access.variables,
    place: 'sandbox',
  })
  const PATH = [shared, own.PATH].join(delimiter)
  const dockerHost =
    access.sockets.length > 0 && users.DOCKER_HOST?.startsWith('unix://') && users.DOCKER_HOST
  const scope: SandboxScope = {
    dataFolder,
    access,
    checkout,
    gitFolder: commonDir,
    readable: [...objects, ...partObjects.flat(), join(commonDir, 'lfs/objects'), folders.output, shared],
    writable: [
      worktree.path,
      folders.privateGit,
      folders.scratch,
      folders.caches,
      ...parts.flatMap((part) => [part.worktree.path, part.folders.privateGit]),
    ],
    frozen: [
      ...parts.map((part) => join(part.worktree.path, '.git')),
      join(worktree.path, '.git'),
      ...frozenInCheckout(workspace, gitConfig),
      ...(access.agent?.readOnly ? [workspace, ...parts].map((one) => one.worktree.path) : []),
    ],
    programs: findInstalled(checkout, projects).flatMap(({ source }) => pythonOf(source)),
    env: { ...own, ...tools.env, ...caches.env, ...(dockerHost && { DOCKER_HOST: dockerHost }), PATH },
    mounts: [
      ...[own.XDG_CONFIG_HOME, own.XDG_DATA_HOME].flatMap((path): Mount[] =>
        path && !contains(homedir(), path) ? [{ kind: 'scratch', path }] : [],
      ),
      ...caches.mounts,
      ...tools.mounts,
      ...provideHomeFiles(folders.state, access, PATH, identityConfig(gitConfig)),
      ...sharedFolders(workspace).map((overlay): Mount => ({ kind: 'overlay', ...overlay })),
      ...[workspace, ...parts].flatMap((one) => linksFor(one, access)),
    ],
  }
  return { scope, gitConfig }
}

function linksFor({ worktree, folders }: Workspace, { allowRead, allowWrite }: SandboxAccess): Mount[] {
  if (worktree.borrowed) return []
  const checkout = worktree.repository.path
  const link = (path: string, target: string): Mount => ({ kind: 'link', path, target })
  const neighbours = [...allowRead, ...allowWrite]
    .filter((path) => !isGlob(path) && contains(dirname(checkout), path) && !contains(path, checkout))
    .map((path) => relative(dirname(checkout), path).split(sep)[0] ?? '')
  return [
    link(worktree.gitDir, folders.privateGit),
    // Compiled code and editable installs have the checkout's path in them. It leads to the session's files.
    ...entriesOf(worktree.path)
      .filter(({ name }) => name !== '.git')
      .sort((a, b) => Number(b.isDirectory()) - Number(a.isDirectory()))
      .slice(0, MOST_LINKS)
      .map(({ name }) => link(join(checkout, name), join(worktree.path, name))),
    // So that `../library` means what it means in the checkout.
    ...neighbours.map((name) => link(join(dirname(worktree.path), name), join(dirname(checkout), name))),
  ]
}
