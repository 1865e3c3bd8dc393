import { existsSync } from 'node:fs'
import { CoppiceError } from '#shared/problem.ts'
import { treeOf } from '../git/refs.ts'
import type { DataLayout } from '../store/layout.ts'
import type { RepositoryTable } from '../store/repository-table.ts'
import type { SessionLog } from '../store/session-log.ts'
import { createWorktree } from '../worktrees/create.ts'
import { openWorktree } from '../worktrees/worktree.ts'
import { pinCommit } from './pins.ts'
import { scanFirstTime } from './scan.ts'
import { openWorkspace, type Workspace } from './workspace.ts'

/** Opens each session's workspace once, so that everything that touches it shares one lock. */
export class Workspaces {
  readonly #layout: DataLayout
  readonly #log: SessionLog
  readonly #repositories: RepositoryTable
  readonly #opened = new Map<string, Promise<Workspace>>()

  constructor(layout: DataLayout, log: SessionLog, repositories: RepositoryTable) {
    this.#layout = layout
    this.#log = log
    this.#repositories = repositories
  }

  /** Creates the worktree unless the session has one. */
  async prepare(id: string): Promise<Workspace> {
    const session = this.#log.get(id)
    if (!session.origin) {
      const worktree = await createWorktree(this.#repositories.get(session.repositoryId), session)
      const tools = await openWorkspace(this.#layout, id, worktree)
      await pinCommit(tools, session.baseCommit)
      const rawTree = await scanFirstTime(tools, session.baseCommit)
      const origin = {
        gitDir: worktree.gitDir,
        rawTree,
        baseTree: await treeOf(worktree.git, session.baseCommit),
      }
      this.#opened.set(id, Promise.resolve({ ...tools, origin }))
      this.#log.append(id, { type: 'worktree.ready', origin })
    }
    return this.open(id)
  }

  async open(idOrPrefix: string): Promise<Workspace> {
    const { id, origin, repositoryId, worktree: path, branch } = this.#log.get(idOrPrefix)
    if (!origin)
      throw new CoppiceError(
        'worktree-not-ready',
        'This session has no worktree yet. Wait for it to start, or retry it.',
      )
    const repository = this.#repositories.get(repositoryId)
    const missing = [repository.path, origin.gitDir, path].find((folder) => !existsSync(folder))
    if (missing)
      throw new CoppiceError(
        'worktree-missing',
        `${missing} was moved or removed. Put it back to go on with this session.`,
      )
    let workspace = this.#opened.get(id)
    if (!workspace) {
      workspace = openWorktree({ repository, path, gitDir: origin.gitDir, branch })
        .then((worktree) => openWorkspace(this.#layout, id, worktree))
        .then((tools) => ({ ...tools, origin }))
      workspace.catch(() => this.#opened.delete(id))
      this.#opened.set(id, workspace)
    }
    return workspace
  }
}
