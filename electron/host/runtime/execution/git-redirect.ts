// Makes git in the sandbox use the private git directory for the worktree, and for no other repository.
import { mkdir, realpath, writeFile } from 'node:fs/promises'
import { delimiter, join } from 'node:path'
import type { Environment } from '../../base/git/run.ts'

const WRAPPER = `#!/bin/sh
PATH=\${PATH#*"\${0%/*}:"}
belongs_to_session() (
  while :; do
    case $1 in
      -C) cd "\${2:-.}" 2>/dev/null || exit 1; shift 2 ;;
      -c) shift 2 ;;
      --git-dir*|--bare|init|clone) exit 1 ;;
      -*) shift ;;
      *) break ;;
    esac
  done
  until [ -e .git ] || [ "$(pwd -P)" = / ]; do cd -P ..; done
  [ "$(pwd -P)" = "$COPPICE_WORKTREE" ]
)
if [ -z "$GIT_DIR" ] && belongs_to_session "$@"; then
  exec git --git-dir="$COPPICE_GIT_DIR" --work-tree="$COPPICE_WORKTREE" "$@"
fi
exec git "$@"
`

/** macOS cannot give a path another meaning inside a sandbox, so there a wrapper goes first on PATH. */
export async function wrapGit(
  folder: string,
  worktree: string,
  privateGit: string,
  env: Environment,
): Promise<Environment> {
  await mkdir(folder, { recursive: true })
  await writeFile(join(folder, 'git'), WRAPPER, { mode: 0o755 })
  return {
    ...env,
    PATH: `${folder}${delimiter}${env.PATH}`,
    COPPICE_WORKTREE: await realpath(worktree),
    COPPICE_GIT_DIR: privateGit,
  }
}
