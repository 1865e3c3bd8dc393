import { join, relative, resolve } from 'node:path'
import { contains } from '../../../base/paths.ts'

/** In a Dev Container, an agent knows the worktree by another path. */
export class ProjectPaths {
  readonly #worktree: string
  readonly #cwd: string
  readonly #root: string

  constructor(worktree: string, { cwd, root }: { cwd: string; root: string }) {
    this.#root = root
    this.#worktree = worktree
    this.#cwd = cwd
  }

  /** What the agent's name for a file is on this machine. */
  onHost(name: string): string {
    const path = resolve(this.#cwd, name)
    return contains(this.#root, path) ? join(this.#worktree, relative(this.#root, path)) : path
  }

  shown(path: string): string {
    return contains(this.#worktree, path) ? relative(this.#worktree, path) : path
  }
}
