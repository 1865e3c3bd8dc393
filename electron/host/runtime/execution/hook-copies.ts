// Hook managers write the checkout's path into the hooks that they install. The sandbox gets copies that name the
// worktree, at the hooks' own paths.

import { mkdirSync, readFileSync, rmSync, type Stats, statSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, relative } from 'node:path'
import { contains } from '../../base/paths.ts'
import { platform } from '../../base/platform/index.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import { type Move, moveIn } from '../../workspace/dependencies/relocate.ts'
import { shortHash } from '../../workspace/dependencies/snapshots.ts'
import { folderKindOf } from '../../workspace/ecosystems/projects.ts'
import { type Mount, reachedBy, realPaths } from './mounts/mount.ts'
import { entriesOf } from './mounts/system.ts'
import { hooksOf } from './private-git-setup.ts'

const DEEPEST = 3
const HOOK_NAME = /^((pre|post|prepare)-[\w-]+|commit-msg)$/

/** In a worktree `.git` is a file. */
const IN_GIT_FOLDER = /(?<![\w.-])\.git\/(?=[A-Z_]{4}|hooks|index|rebase-)/g

function filesIn(folder: string, depth: number): [string, Stats][] {
  return entriesOf(folder).flatMap(({ name }): [string, Stats][] => {
    const path = join(folder, name)
    const stats = realPaths([path])[0] && statSync(path)
    if (!stats || name.endsWith('.sample') || name === '.git') return []
    if (stats.isFile()) return depth > 0 || HOOK_NAME.test(name) ? [[path, stats]] : []
    return depth > 1 && stats.isDirectory() && !folderKindOf(name) ? filesIn(path, depth - 1) : []
  })
}

export class HookCopies {
  readonly #workspace: Workspace
  readonly #folders: string[]
  readonly #stamps = new Map<string, string>()

  static async of(workspace: Workspace): Promise<HookCopies> {
    const { worktree } = workspace
    // A global hook often hands on to the repository's own.
    const folders = [(await hooksOf(worktree)).readable, join(worktree.repository.commonDir, 'hooks')]
    return new HookCopies(
      workspace,
      [...new Set(folders)].filter((path) => path !== '/dev/null'),
    )
  }

  private constructor(workspace: Workspace, folders: string[]) {
    this.#workspace = workspace
    this.#folders = folders
  }

  get mounts(): Mount[] {
    return this.#folders.flatMap((folder) => {
      if (this.#holdsOtherFiles(folder))
        return filesIn(folder, 0).map(
          ([path]): Mount => ({ kind: 'read', path, source: this.#copyOf(folder, path) }),
        )
      return reachedBy(folder, (path) => ({ kind: 'read', path, source: this.#copyOf(folder) }))
    })
  }

  /** A running sandbox sees the change. */
  refresh(): void {
    for (const folder of this.#folders) {
      const files = filesIn(folder, this.#holdsOtherFiles(folder) ? 0 : DEEPEST)
      const stamp = files.map(([path, { ctimeMs }]) => `${path} ${ctimeMs}`).join()
      if (this.#stamps.get(folder) === stamp) continue
      const copy = this.#copyOf(folder)
      mkdirSync(copy, { recursive: true })
      for (const { name } of entriesOf(copy)) rmSync(join(copy, name), { recursive: true })
      for (const [path, { mode }] of files) {
        mkdirSync(dirname(this.#copyOf(folder, path)), { recursive: true })
        writeFileSync(this.#copyOf(folder, path), this.#relocated(readFileSync(path)), { mode })
      }
      this.#stamps.set(folder, stamp)
    }
  }

  #holdsOtherFiles(folder: string): boolean {
    return [homedir(), this.#workspace.worktree.repository.path].some((own) => contains(folder, own))
  }

  #copyOf(folder: string, path = folder): string {
    return join(this.#workspace.folders.state, 'hooks', shortHash(folder), relative(folder, path))
  }

  #relocated(content: Buffer): Buffer | string {
    if (content.includes(0)) return content
    const { worktree, folders } = this.#workspace
    const { commonDir, path: checkout } = worktree.repository
    const moves: Move[] = [
      [commonDir, folders.privateGit],
      [checkout, worktree.path],
    ]
    // With a space, a path that the hook has not quoted would fall apart. The checkout's leads to the worktree too.
    const staysAsItIs = platform.sandbox.remapsPaths && /\s/.test(worktree.path + folders.privateGit)
    const moved = staysAsItIs ? `${content}` : moveIn(`${content}`, moves)
    return moved.replace(IN_GIT_FOLDER, () => `${relative(worktree.path, folders.privateGit)}/`)
  }
}
