// A sandbox gets the user's tool settings at their usual paths, as copies that lack the logins.

import { hash } from 'node:crypto'
import { existsSync, mkdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import { shellLine } from '#shared/words.ts'
import { covers, followLinks } from '../../base/paths.ts'
import { expandHome } from '../../base/settings/locate.ts'
import { replaceFile } from '../../base/settings/replace-file.ts'
import { dataLayout } from '../../base/store/layout.ts'
import {
  certificatesIn,
  type FoundSettings,
  parentSettings,
  proxyInSettings,
  usersSettings,
  withoutSecrets,
} from '../../workspace/ecosystems/user-settings.ts'
import type { Provision } from './caches.ts'
import { linksTo, type Mount, reachedBy } from './mounts/mount.ts'
import { isInSystem } from './mounts/system.ts'
import type { SandboxAccess } from './sandbox-access.ts'

interface Request {
  dataFolder: string
  access: SandboxAccess
  checkout: string
  /** Where commands run, in the checkout's stead. */
  folder: string
}

/** Named by its content, so that a copy never changes under a sandbox that has it. */
function store(dataFolder: string, text: string): string {
  const file = join(dataLayout(dataFolder).toolSettings, hash('sha256', text).slice(0, 32))
  mkdirSync(dirname(file), { recursive: true })
  if (!existsSync(file)) replaceFile(file, text)
  return file
}

/** The file itself may be a link, into a repository of dotfiles for one. The copy takes the link's place. */
const showAt = (path: string, source: string): Mount[] => [
  ...linksTo(dirname(path)),
  { kind: 'read', path: join(followLinks(dirname(path)), basename(path)), source },
]

export function provideToolSettings({ dataFolder, access, checkout, folder }: Request): Provision {
  const provision: Provision = { mounts: [], env: {} }
  const provide = (found: FoundSettings, path: string) => {
    const real = followLinks(found.path)
    const isIn = (entries: string[]) => entries.some((entry) => covers(entry, real))
    if (isIn(access.denyRead)) return
    const text = withoutSecrets(found)
    const source = isIn([...access.allowRead, ...access.allowWrite]) ? real : store(dataFolder, text)
    if (!isIn(access.allowWrite)) provision.mounts.push(...showAt(path, source))
    if (isInSystem(real) && source !== real) provision.mounts.push(...showAt(real, source))
    if (found.file.variable) provision.env[found.file.variable] ??= path
    for (const certificate of certificatesIn(text).map(expandHome).filter(existsSync))
      provision.mounts.push(...reachedBy(certificate, (path) => ({ kind: 'read', path })))
  }
  for (const found of usersSettings()) provide(found, found.path)
  if (folder !== checkout)
    for (const found of parentSettings(checkout))
      provide(found, join(dirname(folder), found.file.inProject ?? ''))
  if (proxyInSettings().HTTP_PROXY) provision.env.COPPICE_OVERRIDE_PROXY = '1'
  return provision
}

/** Files of the home folder that Coppice writes itself, in `folder`, unless the user's own are open to the sandbox. */
export function provideHomeFiles(
  folder: string,
  access: SandboxAccess,
  path: string,
  gitConfig: string,
): Mount[] {
  // A login shell, which some agents use for each command, takes the system's PATH first.
  const profile = `export PATH=${shellLine([path])}\n`
  const opened = [...access.allowRead, ...access.allowWrite]
  return Object.entries({ '.profile': profile, '.zprofile': profile, '.gitconfig': gitConfig }).flatMap(
    ([name, text]) => {
      const file = join(homedir(), name)
      if (opened.some((entry) => covers(entry, followLinks(file)))) return []
      replaceFile(join(folder, name), text)
      return showAt(file, join(folder, name))
    },
  )
}
