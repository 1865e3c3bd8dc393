// Each session gives its agent program a folder in place of the user's. So it cannot change their settings or
// hooks, and cannot read their other conversations.
import { existsSync } from 'node:fs'
import { lstat, mkdir, realpath, rm, symlink, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import type { HomePlan } from './recipe.ts'

/** Call only while no sandbox has the folder: whatever the agent left in these places is replaced. */
export async function furnishHome(folder: string, { links, texts = {}, login }: HomePlan): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 })
  const clear = async (name: string) => {
    await makeRealFolder(folder, dirname(name))
    await rm(join(folder, name), { recursive: true, force: true })
    return join(folder, name)
  }
  for (const [name, file] of Object.entries(links)) {
    const path = await clear(name)
    if (existsSync(file)) await symlink(await realpath(file), path)
  }
  for (const [name, text] of Object.entries(texts)) {
    const path = await clear(name)
    if (text !== undefined) await writeFile(path, text, { mode: 0o600 })
  }
  if (login) await clear(login.name)
}

async function makeRealFolder(root: string, name: string): Promise<void> {
  if (name === '.') return
  await makeRealFolder(root, dirname(name))
  const path = join(root, name)
  if ((await lstat(path).catch(() => undefined))?.isDirectory()) return
  await rm(path, { force: true })
  await mkdir(path)
}
