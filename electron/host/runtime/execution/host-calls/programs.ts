// The programs, first on the sandbox's PATH, through which commands call the host.

import { existsSync, rmSync } from 'node:fs'
import { chmod } from 'node:fs/promises'
import { join } from 'node:path'
import { shellLine } from '#shared/words.ts'
import { programsFolder } from '../../../../discovery/installation.ts'
import { ownNode } from '../../../base/own-node.ts'
import { findProgram } from '../../../base/settings/locate.ts'
import { replaceFile } from '../../../base/settings/replace-file.ts'
import { callingConfig } from './git.ts'

/** A mount cannot be removed from inside, so the host lets go of a shared folder first. */
const removing = (client: string, shared: string[]) => `
recursive=
for word; do case $word in --) break ;; --recursive | -[rR]* | -[!-]*[rR]*) recursive=1 ;; esac; done
[ "$recursive" ] && for word; do
  case $word in . | .. | */. | */..) continue ;; esac
  [ -d "$word" ] && [ ! -L "$word" ] && real=$(CDPATH= cd -P -- "$word" && pwd) || continue
  for shared in ${shellLine(shared)}; do
    case $shared/ in "$real"/*) ${shellLine([client])} remove "$shared" < /dev/null ;; esac
  done
done
exec ${shellLine([findProgram('rm') ?? '/bin/rm'])} "$@"`

/** Returns the file that the private git directory is to include, and whether it has been written before. */
export async function writeCallingPrograms(folder: string, config: Record<string, string>, shared: string[]) {
  const client = join(folder, 'coppice-host')
  const scripts = {
    'coppice-host': `NODE_OPTIONS= NODE_USE_ENV_PROXY= exec ${shellLine([ownNode, join(programsFolder, 'host-call.js')])} "$@"`,
    'git-remote-coppice': `exec ${shellLine([client])} remote "$@"`,
    rm: shared[0] && removing(client, shared),
  }
  for (const [name, script] of Object.entries(scripts)) {
    const file = join(folder, name)
    if (!script) rmSync(file, { force: true })
    else {
      replaceFile(file, `#!/bin/sh\n${script}\n`)
      await chmod(file, 0o755)
    }
  }
  const gitConfig = join(folder, 'git-config')
  const isKnown = existsSync(gitConfig)
  replaceFile(gitConfig, callingConfig(config, client))
  return { gitConfig, isKnown }
}
