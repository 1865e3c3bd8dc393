// One folder for each agent, which its own sign-in fills and all of its sessions share. The user's own login is
// never used: a command could blank it, or spend a refresh token that works once.
import { existsSync } from 'node:fs'
import { lstat, mkdir, realpath, rm } from 'node:fs/promises'
import { basename, join } from 'node:path'
import type { Target } from '#shared/target.ts'
import type { Login } from './recipe.ts'

export const inStore = (store: string, file: string) => join(store, basename(file))

export const hasLogin = (store: string, { files }: Login) =>
  files.some((file) => existsSync(inStore(store, file)))

/** For a `HomePlan`: makes these files of the agent's folder the store's. */
export const linksToStore = (store: string, files: string[]) =>
  Object.fromEntries(files.map((file) => [file, inStore(store, file)]))

/** Returns its real path. A session may have left a link there, which could lead to the user's own login. */
export async function openStore(store: string, { files }: Login): Promise<string> {
  const entry = (path: string) => lstat(path).catch(() => undefined)
  if ((await entry(store))?.isDirectory() === false) await rm(store, { force: true })
  await mkdir(store, { recursive: true, mode: 0o700 })
  for (const path of files.map((file) => inStore(store, file)))
    if ((await entry(path))?.isFile() === false) await rm(path, { recursive: true, force: true })
  return realpath(store)
}

export function loginState(store: string, login: Login, ownVariables: string[]): Target['login'] {
  if (hasLogin(store, login)) return 'signed-in'
  const variables = [...Object.keys(process.env).filter((name) => process.env[name]), ...ownVariables]
  if (variables.includes(login.variable)) return 'key'
  return login.hasAlternative?.(variables) === false ? 'missing' : undefined
}

/** The folder stays, because running sandboxes have it mounted. */
export async function emptyStore(store: string, login: Login): Promise<void> {
  await openStore(store, login)
  for (const file of login.files) await rm(inStore(store, file), { force: true })
}
