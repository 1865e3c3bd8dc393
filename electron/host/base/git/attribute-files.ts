import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { platform } from '../platform/index.ts'
import { readConfig } from './config.ts'
import type { Git } from './run.ts'

export const userGitFile = (name: string) =>
  join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git', name)

/** Where attributes come from, besides the worktree at `root`. */
export async function outerAttributeFiles(git: Git, root: string, commonDir: string): Promise<string[]> {
  const chosen = await readConfig(git, 'core.attributesFile', 'path')
  return [
    ...[platform.files.gitAttributes ?? []].flat(),
    chosen ? resolve(root, chosen) : userGitFile('attributes'),
    join(commonDir, 'info/attributes'),
  ]
}
