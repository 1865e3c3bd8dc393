import { join, relative, resolve } from 'node:path'
import { contains } from '../../../base/paths.ts'
import type { Worktree } from '../../../workspace/worktrees/worktree.ts'
import type { Turn } from '../harness.ts'

/** In a Dev Container, an agent knows the worktree by another path. */
export class ProjectPaths {
  readonly #worktree: string
  readonly #parts: Worktree[]
  readonly #cwd: string
  readonly #root: string

  constructor(
    { workspace, parts }: Pick<Turn, 'workspace' | 'parts'>,
    { cwd, root }: { cwd: string; root: string },
  ) {
    this.#root = root
    this.#worktree = workspace.worktree.path
    this.#parts = parts.map(({ worktree }) => worktree)
    this.#cwd = cwd
  }

  /** What the agent's name for a file is on this machine. */
  onHost(name: string): string {
    const path = resolve(this.#cwd, name)
    return contains(this.#root, path) ? join(this.#worktree, relative(this.#root, path)) : path
  }

  shown(path: string): string {
    if (contains(this.#worktree, path)) return relative(this.#worktree, path)
    const part = this.#parts.find((one) => contains(one.path, path))
    return part ? `${part.repository.name}: ${relative(part.path, path)}` : path
  }
}
