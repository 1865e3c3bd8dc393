// macOS cannot give a path another meaning inside a sandbox, and a checkout's .git is no link. There, wrappers go first on PATH.

import { chmod } from 'node:fs/promises'
import { join } from 'node:path'
import { shellLine } from '#shared/words.ts'
import type { Git } from '../../base/git/run.ts'
import { followLinks } from '../../base/paths.ts'
import { platform } from '../../base/platform/index.ts'
import { findProgram } from '../../base/settings/locate.ts'
import { replaceFile } from '../../base/settings/replace-file.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import { hooksOf } from './private-git-setup.ts'
import type { Sandbox } from './sandbox.ts'

/** Uses a private git directory for each of the session's worktrees, and for no other repository. */
const gitWrapper = (git: string, worktrees: [path: string, gitDir: string][]) => `#!/bin/sh
repository_of() (
  while :; do
    case $1 in
      -C) cd "\${2:-.}" 2>/dev/null || exit 1; shift 2 || exit 1 ;;
      -c) shift 2 || exit 1 ;;
      --git-dir*|--bare|init|clone) exit 1 ;;
      -*) shift ;;
      *) break ;;
    esac
  done
  until [ -e .git ]; do
    case $(pwd -P) in / | ${worktrees.map(([path]) => shellLine([path])).join(' | ')}) break ;; esac
    cd -P ..
  done
  pwd -P
)
[ -n "$GIT_DIR" ] || case $(repository_of "$@") in
${worktrees.map(([path, gitDir]) => `  ${shellLine([path])}) exec ${git} ${shellLine([`--git-dir=${gitDir}`, `--work-tree=${path}`])} "$@" ;;`).join('\n')}
esac
exec ${git} "$@"
`

/** Given no template, Apple's mktemp ignores TMPDIR. */
const MKTEMP = `#!/bin/sh
flags= prefix=tmp
while getopts :dqut: flag; do
  case $flag in t) prefix=$OPTARG ;; [dqu]) flags="$flags -$flag" ;; *) exec /usr/bin/mktemp "$@" ;; esac
done
[ "$OPTIND" -le $# ] || set -- $flags "\${TMPDIR%/}/$prefix.XXXXXXXXXX"
exec /usr/bin/mktemp "$@"
`

/** `folder` is first on the PATH. */
export async function writeWrappers(folder: string, workspaces: Workspace[]): Promise<void> {
  const worktrees = workspaces.map(({ worktree, folders }): [string, string] => [
    followLinks(worktree.path),
    folders.privateGit,
  ])
  const git = shellLine([findProgram('git') ?? '/usr/bin/git'])
  for (const [name, script] of Object.entries({
    git: gitWrapper(git, worktrees),
    ...(!platform.sandbox.remapsPaths && { mktemp: MKTEMP }),
  })) {
    replaceFile(join(folder, name), script)
    await chmod(join(folder, name), 0o755)
  }
}

/** From inside, since the agent can change that directory. */
export async function pointAtHookCopies(
  sandbox: Sandbox,
  git: Git,
  { worktree, folders }: Workspace,
): Promise<void> {
  const own = sandbox.pathOf(join(worktree.repository.commonDir, 'hooks'))
  await git(['config', 'core.hooksPath', sandbox.pathOf((await hooksOf(worktree)).folder)], {
    okCodes: [128],
  })
  await sandbox.collect({ argv: ['ln', '-sfn', own, 'hooks'], cwd: folders.privateGit })
}
