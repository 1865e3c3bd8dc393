// Which files make up a hook.

import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, join, relative, resolve } from 'node:path'
import { contains, followLinks } from '../../base/paths.ts'
import { isFile } from '../../base/settings/locate.ts'
import type { Hook } from '../customizations/hooks.ts'
import { type Scan, scanShell } from './scripts.ts'

export interface Folders {
  worktree: string
  checkout: string
  /** Only the host writes here. */
  output: string
}

/** A script, or the folder of helpers that it is in. */
export interface Piece {
  side: 'repository' | 'home' | 'plugin'
  /** The user's own copy is at `name` in `base`. */
  base: string
  name: string
}

export interface Parts {
  pieces: Piece[]
  line: Scan
  /** The scripts that it runs, by side and name, with the scan of each that is shell. */
  scripts: Map<string, Scan | undefined>
  /** It cannot run from the worktree as it is. */
  needsCopies: boolean
}

const INSTALLED = /(^|\/)(node_modules|\.?venv|vendor|dist|target|build|out)\//
/** A hook that runs these means to try the agent's work. */
const UNDER_TEST = /^(src|lib)\/|\.(test|spec)\.\w+$|(^|\/)test_\w+\.py$/
const HELPERS = /^(.*?\/)?(hooks|\.?scripts|bin|tools|\.husky)(?=\/)/
const HELPERS_NAMED = /(?:[\w.-]+\/)*(?:hooks|\.?scripts)\//g
export async function partsOf(
  hook: Hook,
  { worktree, checkout }: Folders,
  cwd: string,
  given: Record<string, string>,
): Promise<Parts> {
  const pieces = new Map<string, Piece>()
  const scripts: Parts['scripts'] = new Map()
  const add = (side: Piece['side'], base: string, name: string) =>
    pieces.set(join(side, name), { side, base, name })
  let needsCopies = hook.scope === 'plugin'
  // The copy keeps the folder's name, by which a plugin may import itself.
  if (needsCopies) add('plugin', dirname(hook.root), basename(hook.root))

  async function scan(text: string): Promise<Scan> {
    const found = await scanShell(text, { cwd, worktree, variables: { HOME: homedir(), ...given } })
    for (const paths of found.scripts) {
      const known = paths.filter((path) =>
        isFile(contains(worktree, path) ? join(checkout, relative(worktree, path)) : path),
      )
      // One that the checkout lacks counts too, or the agent could supply it.
      for (const path of known[0] ? known : paths) await take(path)
    }
    // Some are run by a name that is put together as the script goes.
    for (const [named] of `${text} ${Object.values(hook.env).join(' ')}`.matchAll(HELPERS_NAMED)) {
      const name = named.replace(/^(\.\.?\/|[A-Z_]+\/)+|\/$/g, '')
      if (!name.startsWith('src/') && existsSync(join(checkout, name))) add('repository', checkout, name)
    }
    return found
  }

  async function take(path: string): Promise<void> {
    const root = [worktree, checkout].find((folder) => contains(folder, path))
    // A repository's hook must not be a way to show the sandbox the user's files.
    if (
      !root &&
      !(hook.scope === 'user' && contains(homedir(), path) && isFile(path) && !path.includes('/bin/'))
    )
      return
    const [side, base] = root ? (['repository', checkout] as const) : (['home', homedir()] as const)
    const name = relative(root ?? base, path)
    const helpers = HELPERS.exec(name)?.[0]
    if (
      !name ||
      scripts.has(join(side, name)) ||
      (root && (INSTALLED.test(name) || (!helpers && UNDER_TEST.test(name))))
    )
      return
    add(side, base, helpers ?? name)
    scripts.set(join(side, name), undefined)
    const own = resolve(base, name)
    if (!isFile(own) || (root && !contains(checkout, followLinks(own)))) return
    const text = new TextDecoder().decode(readFileSync(own))
    const isShell = /\.(ba|z)?sh$/.test(name) || /^#!.*\b(ba|z|da)?sh\b/.test(text)
    needsCopies ||= root !== worktree || (isShell && text.includes('\r\n'))
    if (isShell) scripts.set(join(side, name), await scan(text.replaceAll('\r\n', '\n')))
  }

  const line = await scan(hook.command)
  return { pieces: [...pieces.values()], line, scripts, needsCopies }
}
