import { readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { Word } from '../shell/syntax.ts'

const LARGEST_MANIFEST = 1024 * 1024

/** The scripts of the checkout's package.json. None, if the agent has changed any of them in its worktree. */
export function trustedScripts(checkout: string, worktree: string): string[] {
  const scripts = scriptsIn(checkout)
  return isDeepStrictEqual(scripts, scriptsIn(worktree)) ? Object.keys(scripts) : []
}

function scriptsIn(folder: string): object {
  try {
    const file = join(folder, 'package.json')
    const stats = statSync(file)
    if (!stats.isFile() || stats.size > LARGEST_MANIFEST) return {}
    return JSON.parse(new TextDecoder().decode(readFileSync(file))).scripts ?? {}
  } catch {
    return {}
  }
}

/** The script that a command runs, if it does nothing else. An option could name another folder or shell. */
export function scriptRunBy(words: Word[]): string | undefined {
  if (words.some(({ kind }) => kind === 'unknown')) return undefined
  const [manager = '', verb = '', ...rest] = words.map(({ text }) => text)
  if (!/^(npm|yarn|pnpm)$/.test(manager)) return undefined
  const runs = verb === 'run' || verb === 'run-script'
  // Without `run`, other names may be the manager's own commands.
  const bare =
    manager === 'npm' ? /^(test|start)$/ : /^(test|start|build|lint|dev|format|typecheck|\w+:[\w:-]+)$/
  const [script, next] = runs ? rest : bare.test(verb) ? [verb, ...rest] : []
  return next === undefined || next === '--' ? script : undefined
}
