// Paths and programs as a user spells them.

import { existsSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { isAbsolute } from 'node:path'
import which from 'which'

export const expandHome = (path: string) => path.replace(/^~(?=\/|$)/, homedir())

/** Relative folders on the PATH are passed over: they would mean the worktree, where the agent can write. */
export function findProgram(name: string): string | undefined {
  return which.sync(expandHome(name), { all: true, nothrow: true })?.find(isAbsolute)
}

export const isFile = (path: string) => existsSync(path) && statSync(path).isFile()
