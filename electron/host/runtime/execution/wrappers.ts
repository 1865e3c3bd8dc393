// macOS cannot give a path another meaning inside a sandbox, and a checkout's .git is no link. There, wrappers go first on PATH.

import { chmod, realpath } from 'node:fs/promises'
import { join } from 'node:path'
import { shellLine } from '#shared/words.ts'
import type { Environment, Git } from '../../base/git/run.ts'
import { platform } from '../../base/platform/index.ts'
import { findProgram } from '../../base/settings/locate.ts'
import { replaceFile } from '../../base/settings/replace-file.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import { hooksOf } from './private-git-setup.ts'
import type { Sandbox } from './sandbox.ts'

/** Uses the private git directory for the worktree, and for no other repository. */
const gitWrapper = (git: string) => `#!/bin/sh
belongs_to_session() (
  while :; do
    case $1 in
      -C) cd "\${2:-.}" 2>/dev/null || exit 1; shift 2 || exit 1 ;;
      -c) shift 2 || exit 1 ;;
      --git-dir*|--bare|init|clone) exit 1 ;;
      -*) shift ;;
      *) break ;;
    esac
  done
  until [ "$(pwd -P)" = "$COPPICE_WORKTREE" ] || [ -e .git ] || [ "$(pwd -P)" = / ]; do cd -P ..; done
  [ "$(pwd -P)" = "$COPPICE_WORKTREE" ]
)
if [ -z "$GIT_DIR" ] && belongs_to_session "$@"; then
  exec ${git} --git-dir="$COPPICE_GIT_DIR" --work-tree="$COPPICE_WORKTREE" "$@"
fi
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
export async function writeWrappers(
  folder: string,
  worktree: string,
  privateGit: string,
  env: Environment,
): Promise<Environment> {
  const git = shellLine([findProgram('git') ?? '/usr/bin/git'])
  for (const [name, script] of Object.entries({
    git: gitWrapper(git),
    ...(!platform.sandbox.remapsPaths && { mktemp: MKTEMP }),
  })) {
    replaceFile(join(folder, name), script)
    await chmod(join(folder, name), 0o755)
  }
  return { ...env, COPPICE_WORKTREE: await realpath(worktree), COPPICE_GIT_DIR: privateGit }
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
