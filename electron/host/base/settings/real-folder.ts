import { existsSync, realpathSync } from 'node:fs'
import { resolve } from 'node:path'
import { plainPath } from './dead-rules.ts'
import { expandHome } from './locate.ts'

/** The folder that a key of `coppice.repositories` names, as git spells it. */
export function realFolder(written: string): string {
  const path = resolve('/', expandHome(plainPath(written)))
  return existsSync(path) ? realpathSync.native(path) : path
}
