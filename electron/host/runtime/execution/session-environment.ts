// The variables that a session's commands get: those of the user's shell in their checkout, less the secrets.

import { delimiter, join, relative } from 'node:path'
import type { Environment } from '../../base/git/run.ts'
import { contains } from '../../base/paths.ts'
import { rememberSecret } from '../../base/secrets/mask.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import { moveIn } from '../../workspace/dependencies/relocate.ts'
import { existsForSession } from '../../workspace/dependencies/shared-folders.ts'
import { directoryEnvironment } from '../../workspace/ecosystems/directory-environment.ts'
import type { Project } from '../../workspace/ecosystems/projects.ts'
import { isSecretName } from '../../workspace/ecosystems/redact.ts'
import { addedInFolder } from '../../workspace/ecosystems/variables.ts'
import { commandEnvironment } from './environment.ts'

interface Request {
  workspace: Workspace
  settings: Settings
  projects: Project[]
  /** The names that the user has chosen to pass. */
  variables: string[]
  place: 'sandbox' | 'outside'
}

export async function sessionEnvironment(request: Request): Promise<Environment> {
  const { workspace, settings, projects, variables, place } = request
  const { path: worktree, repository } = workspace.worktree
  const checkout = repository.path
  const users = await directoryEnvironment(checkout)
  // Such as PYTHONPATH. They are no secrets, and the project needs them.
  const intoCheckout = addedInFolder(users).filter((name) => users[name]?.startsWith(checkout))
  for (const name of variables) if (isSecretName(name)) rememberSecret(users[name] ?? '')
  const { PATH = '', ...env } = commandEnvironment(settings, place, users, [...variables, ...intoCheckout])

  const inWorktree = (folder: string) => {
    const moved =
      folder.startsWith('/') && contains(checkout, folder) && join(worktree, relative(checkout, folder))
    return moved && existsForSession(workspace, moved) ? moved : folder
  }
  // As if the user had activated it. It may be made only later, by the install.
  const environments = projects.flatMap(({ folder, ecosystem }) =>
    folder === '.' && ecosystem.folder?.provenBy === 'pyvenv.cfg' ? ecosystem.folder.names : [],
  )
  const active =
    environments.find((name) => existsForSession(workspace, join(worktree, name, 'pyvenv.cfg'))) ??
    environments[0]
  const folders = [
    ...(active ? [join(worktree, active, 'bin')] : []),
    ...PATH.split(delimiter).map(inWorktree),
  ]
  return {
    ...Object.assign({}, ...projects.map(({ ecosystem }) => place === 'sandbox' && ecosystem.env)),
    ...Object.fromEntries(
      Object.entries(env).map(([name, value = '']) => [name, moveIn(value, [[checkout, worktree]])]),
    ),
    PATH: [...new Set(folders)].join(delimiter),
    PORT: `${workspace.port}`,
    // The user trusted their checkout's file by its path. Only in the sandbox may the agent's version count.
    ...(place === 'sandbox' && { MISE_TRUSTED_CONFIG_PATHS: worktree }),
  }
}
