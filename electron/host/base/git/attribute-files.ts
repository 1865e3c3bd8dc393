import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { readConfig } from './config.ts'
import type { Git } from './run.ts'

export const userGitFile = (name: string) =>
  join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git', name)

/** Where attributes come from, besides the worktree at `root`. The system's file is where Linux keeps it. */
export async function outerAttributeFiles(git: Git, root: string, commonDir: string): Promise<string[]> {
  const chosen = await readConfig(git, 'core.attributesFile', 'path')
  return [
    '/etc/gitattributes',
    chosen ? resolve(root, chosen) : userGitFile('attributes'),
    join(commonDir, 'info/attributes'),
  ]
}
