import { existsSync } from 'node:fs'
import { readFile, rename, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Workspace } from '../checkpoints/workspace.ts'
import { listRefs } from '../git/refs.ts'
import type { Git } from '../git/run.ts'
import { copyObjects } from '../git/trees.ts'
import { moveBranch } from '../worktrees/worktree.ts'
import { createPrivateGit } from './private-git-setup.ts'

const SHARED_REFS = ['refs/heads', 'refs/remotes', 'refs/tags']

/**
 * Keeps the sandbox's git directory and the real one in step. The `git` that its methods take runs inside
 * the sandbox, because the agent can configure that directory. Call inside `workspace.exclusive`.
 */
export class PrivateGit {
  readonly #workspace: Workspace
  readonly #branchRef: string
  readonly #syncFile: string
  /** The real refs as the private directory was last told them. */
  #synced = new Map<string, string>()

  constructor(workspace: Workspace) {
    this.#workspace = workspace
    this.#branchRef = `refs/heads/${workspace.worktree.branch}`
    this.#syncFile = join(workspace.folders.state, 'synced-refs.json')
  }

  async prepare(): Promise<void> {
    if (existsSync(this.#workspace.folders.privateGit)) {
      this.#synced = new Map(JSON.parse(await readFile(this.#syncFile, 'utf8')))
    } else {
      await this.#remember(await listRefs(this.#workspace.worktree.git, ...SHARED_REFS))
      await createPrivateGit(this.#workspace, this.#synced)
    }
  }

  /** Before a command: shows the sandbox every ref that has moved outside it. */
  async refresh(git: Git): Promise<void> {
    const real = await listRefs(this.#workspace.worktree.git, ...SHARED_REFS)
    const deleted = [...this.#synced.keys()].filter((name) => !real.has(name))
    const moved = [...real].filter(([name, oid]) => this.#synced.get(name) !== oid)
    if (deleted.length + moved.length === 0) return
    const branchMoved = moved.some(([name]) => name === this.#branchRef)
    // Deletions go first and alone: git refuses to swap `a` for `a/b` in one transaction.
    for (const lines of [
      deleted.map((name) => `delete ${name}\n`),
      moved.map(([name, oid]) => `update ${name} ${oid}\n`),
    ]) {
      // A clash with a ref of the agent's own is no reason to hold back its command.
      if (lines.length > 0)
        await git(['update-ref', '--no-deref', '--stdin'], { input: lines.join(''), okCodes: [128] })
    }
    if (branchMoved) await this.#returnToBranch(git, real.get(this.#branchRef) ?? '')
    await this.#remember(real)
  }

  /** After a command: brings the session's branch, and nothing else, into the real repository. */
  async publish(git: Git): Promise<void> {
    const { worktree } = this.#workspace
    const from = this.#synced.get(this.#branchRef)
    const { text: to } = await git(['rev-parse', '--verify', '--quiet', this.#branchRef], { okCodes: [1] })
    if (!from || to === from || !/^[0-9a-f]{40,64}$/.test(to)) return
    await copyObjects(git, worktree.git, to, from)
    await worktree.git(['rev-list', '--objects', '--quiet', `${to}^{commit}`, `^${from}`])
    await moveBranch(worktree, { from, to, why: 'commit from the sandbox' })
    await this.#remember(this.#synced.set(this.#branchRef, to))
  }

  /** Makes the next refresh drop whatever git was in the middle of, and start again from the real branch. */
  async forgetBranch(): Promise<void> {
    if (!existsSync(this.#workspace.folders.privateGit)) return
    await this.prepare()
    this.#synced.delete(this.#branchRef)
    await this.#remember(this.#synced)
  }

  async #returnToBranch(git: Git, tip: string): Promise<void> {
    await git(['update-ref', this.#branchRef, tip])
    await git(['rebase', '--quit'], { okCodes: [1, 128] })
    await git(['symbolic-ref', 'HEAD', this.#branchRef])
    await git(['reset', '--quiet'])
  }

  async #remember(refs: Map<string, string>): Promise<void> {
    this.#synced = refs
    await writeFile(`${this.#syncFile}.new`, JSON.stringify([...refs]))
    await rename(`${this.#syncFile}.new`, this.#syncFile)
  }
}
