// Each session gives its agent program a folder in place of the user's. So it cannot change their settings or
// hooks, and cannot read their other conversations.
import { existsSync } from 'node:fs'
import { cp, lstat, mkdir, mkdtemp, realpath, rename, rm, symlink, writeFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import type { BytePath } from '../../base/git/byte-path.ts'
import { insideFolder, insideFolderOf } from '../../workspace/worktrees/anchored.ts'
import { removeFolder } from '../../workspace/worktrees/remove.ts'
import type { Argv } from './programs.ts'
import type { HomePlan } from './recipe.ts'

const PROGRAMS = 'bin'

/**
 * A process of the session may be changing the folder meanwhile, so each entry is made aside and swapped in.
 * With `copies`, as for a container, the user's files are copied and not linked.
 */
export async function prepareHome(
  folder: string,
  { links, texts = {}, shared = {}, programs = {} }: HomePlan,
  copies = false,
): Promise<void> {
  const root = dirname(folder)
  await mkdir(root, { recursive: true })
  const aside = await mkdtemp(`${root}-`)
  let made = 0
  const spare = () => join(aside, `${made++}`)

  async function replace(path: string, make?: (draft: string) => Promise<unknown>): Promise<void> {
    await requireFolder(dirname(path))
    const draft = spare()
    await make?.(draft)
    await insideFolder(dirname(path), async (anchor) => {
      const entry = join(anchor, basename(path))
      if (await lstat(entry).catch(() => undefined)) await rename(entry, spare())
      if (make) await rename(draft, entry)
    })
  }

  async function requireFolder(path: string): Promise<void> {
    if (path === root) return
    await requireFolder(dirname(path))
    if (!(await lstat(path).catch(() => undefined))?.isDirectory())
      await replace(path, (draft) => mkdir(draft))
  }

  try {
    await requireFolder(folder)
    for (const [name, file] of Object.entries(links)) {
      const make = async (draft: string) =>
        copies ? cp(await realpath(file), draft, { recursive: true }) : symlink(await realpath(file), draft)
      await replace(join(folder, name), existsSync(file) ? make : undefined)
    }
    for (const [name, text] of Object.entries(texts))
      await replace(
        join(folder, name),
        text === undefined ? undefined : (draft) => writeFile(draft, text, { mode: 0o600 }),
      )
    for (const [name, file] of Object.entries(shared))
      await replace(join(folder, name), (draft) => symlink(file, draft))
    for (const [name, script] of Object.entries(programs))
      await replace(join(folder, PROGRAMS, name), (draft) => writeFile(draft, script, { mode: 0o700 }))
  } finally {
    await removeFolder(aside)
  }
}

/** Copilot and Gemini save by replacing the link, which leaves a copy of the login in the session's folder. */
export async function removeShared(folder: string, { shared = {} }: HomePlan): Promise<void> {
  const remove = (name: string) => insideFolderOf(folder, name as BytePath, (path) => rm(path))
  await Promise.allSettled(Object.keys(shared).map(remove))
}

/** Adds to PATH as the program starts, because each place has a PATH of its own. */
export const withPrograms = (folder: string, { programs }: HomePlan, argv: Argv): Argv =>
  programs ? ['sh', '-c', 'PATH="$0:$PATH" exec "$@"', join(folder, PROGRAMS), ...argv] : argv
