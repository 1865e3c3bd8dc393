import { existsSync } from 'node:fs'
import { mkdir, writeFile } from 'node:fs/promises'
import { dirname, join, relative } from 'node:path'
import type { Git } from '../../base/git/run.ts'
import { contains } from '../../base/paths.ts'
import type { Trees, Workspace } from '../../workspace/checkpoints/workspace.ts'

/** The host writes here, and the sandbox reads. */
export const sharedFolderOf = ({ folders }: Trees) => join(folders.state, 'bin')

/**
 * Git in the sandbox would take the worktree's hidden files for deleted, and commit that. This makes it pass
 * them over. Call `write` before the sandbox starts, and `apply` with its git.
 */
export function hiddenFiles(workspace: Workspace, denied: string[]) {
  const { path: worktree } = workspace.worktree
  const names = denied.filter((path) => contains(worktree, path)).map((path) => relative(worktree, path))
  const excludes = join(sharedFolderOf(workspace), 'hidden-files')
  const matters = names.length > 0 || existsSync(excludes)
  return {
    async write() {
      if (!matters) return
      await mkdir(dirname(excludes), { recursive: true })
      await writeFile(excludes, names.map((name) => `/${name.replace(/[\\*?[ \n]/g, '\\$&')}\n`).join(''))
    },
    async apply(git: Git) {
      if (!matters) return
      await git(['config', 'core.excludesFile', excludes])
      const entries = (await git(['ls-files', '-v', '-z'])).text.split('\0').filter(Boolean)
      const isHidden = (entry: string) => names.some((name) => contains(name, entry.slice(2)))
      const flags = {
        '--skip-worktree': entries.filter(isHidden),
        '--no-skip-worktree': entries.filter(
          (entry) => entry.startsWith('S') && !isHidden(entry) && existsSync(join(worktree, entry.slice(2))),
        ),
      }
      // A file in conflict cannot be flagged, which is no reason to keep the agent from resolving it.
      for (const [flag, some] of Object.entries(flags))
        await git(['update-index', flag, '-z', '--stdin'], {
          input: some.map((entry) => `${entry.slice(2)}\0`).join(''),
          okCodes: [128],
        })
    },
  }
}
