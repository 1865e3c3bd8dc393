import { realpathSync } from 'node:fs'
import { isAbsolute } from 'node:path'
import { ownNode } from '../../base/own-node.ts'
import { isFile } from '../../base/settings/locate.ts'

export type Argv = [string, ...string[]]

/** The user's Node may be older than the agent needs. */
export function withOwnNode(program: string): Argv {
  const file = realpathSync(program)
  return /\.[cm]?js$/.test(file) ? [ownNode, file] : [file]
}

/** What a command line needs to be able to read: each file that it names, or the packages around that file. */
export function filesOf(argv: string[]): string[] {
  return argv
    .filter((word) => isAbsolute(word) && isFile(word))
    .map((file) => realpathSync(file).replace(/(\/node_modules)\/.*/, '$1'))
}
