import { existsSync } from 'node:fs'
import { readdir, readFile, realpath, rename, rm, writeFile } from 'node:fs/promises'
import { join, relative } from 'node:path'
import { readLooseRef, stampOfRefs } from '../../base/git/ref-files.ts'
import { currentBranch, listRefs, readRef } from '../../base/git/refs.ts'
import type { Git } from '../../base/git/run.ts'
import { copyObjects } from '../../base/git/trees.ts'
import type { SessionFolders } from '../../base/store/layout.ts'
import { OPERATION_FILES } from '../../workspace/checkpoints/interruption.ts'
import { moveBranch } from '../../workspace/checkpoints/move-branch.ts'
import { type Transaction, withRefs } from '../../workspace/checkpoints/transaction.ts'
import { unstageInSandbox } from '../../workspace/checkpoints/unstage.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import { followPatterns } from '../../workspace/worktrees/sparse.ts'
import { createPrivateGit } from './private-git-setup.ts'

const SHARED_REFS = ['refs/heads', 'refs/remotes', 'refs/tags']

const syncFileOf = ({ state }: SessionFolders) => join(state, 'synced-refs.json')

/** Whether the agent has a stash or a branch that exists only in its sandbox. Told by the names of the reflogs. */
export async function hasPrivateRefs(folders: SessionFolders, branch: string): Promise<boolean> {
  const logs = join(folders.privateGit, 'logs/refs')
  if ((await realpath(logs).catch(() => undefined)) !== logs) return false
  const shared = new Map(JSON.parse(await readFile(syncFileOf(folders), 'utf8')))
  return (await readdir(logs, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => `refs/${relative(logs, join(parentPath, name))}`)
    .some((ref) => ref !== `refs/heads/${branch}` && !shared.has(ref))
}

/**
 * Keeps the sandbox's git directory and the real one in step. The `git` that its methods take runs inside
 * the sandbox, because the agent can configure that directory.
 */
export class PrivateGit {
  readonly #workspace: Workspace
  readonly #syncFile: string
  /** The real refs as the private directory was last told them. */
  #synced = new Map<string, string>()
  #syncedStamp?: string

  constructor(workspace: Workspace) {
    this.#workspace = workspace
    this.#syncFile = syncFileOf(workspace.folders)
  }

  get #branchRef(): string {
    return `refs/heads/${this.#workspace.worktree.branch}`
  }

  prepare(): Promise<void> {
    return withRefs(this.#workspace, () => this.#prepare())
  }

  /** Before a command: shows the sandbox every ref that has moved outside it. */
  refresh(git: Git): Promise<void> {
    return withRefs(this.#workspace, () => this.#refresh(git))
  }

  /** After a command: brings the session's branch, and nothing else, into the real repository. */
  publish(git: Git): Promise<void> {
    return withRefs(this.#workspace, () => this.#publish(git))
  }

  async #prepare(): Promise<void> {
    if (existsSync(this.#workspace.folders.privateGit)) {
      this.#synced = new Map(JSON.parse(await readFile(this.#syncFile, 'utf8')))
    } else {
      await this.#remember(await listRefs(this.#workspace.worktree.git, ...SHARED_REFS))
      await createPrivateGit(this.#workspace, this.#synced)
    }
  }

  async #refresh(git: Git): Promise<void> {
    await this.#followRename(git)
    await unstageInSandbox(this.#workspace, git)
    const stamp = stampOfRefs(this.#workspace.worktree.repository.commonDir, SHARED_REFS)
    if (stamp && stamp === this.#syncedStamp) return
    await this.#passOnRefs(git)
    this.#syncedStamp = stamp
  }

  async #passOnRefs(git: Git): Promise<void> {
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

  async #publish(git: Git): Promise<void> {
    const { worktree } = this.#workspace
    if (worktree.borrowed) return
    await followPatterns(worktree, git, this.#workspace.folders.privateGit)
    await this.#followRename(git)
    const from = this.#synced.get(this.#branchRef)
    if (readLooseRef(this.#workspace.folders.privateGit, this.#branchRef) === from) return
    const { text: to } = await git(['rev-parse', '--verify', '--quiet', this.#branchRef], { okCodes: [1] })
    if (!from || to === from || !/^[0-9a-f]{40,64}$/.test(to)) return
    await copyObjects(git, worktree.git, to, from)
    await worktree.git(['rev-list', '--objects', '--quiet', `${to}^{commit}`, `^${from}`])
    await moveBranch(this.#workspace, { from, to, why: 'commit from the sandbox' })
    await this.#remember(this.#synced.set(this.#branchRef, to))
  }

  /** Renamed in place, so that what the agent has staged or just committed stays. */
  async #followRename(git: Git): Promise<void> {
    const { worktree } = this.#workspace
    if (this.#synced.has(this.#branchRef)) return
    const old = `refs/heads/${await currentBranch(git)}`
    const tip = this.#synced.get(old)
    if (!tip || (await readRef(worktree.git, old))) return
    const { exitCode } = await git(['branch', '-M', '--', worktree.branch], { okCodes: [128] })
    if (exitCode === 0 && this.#synced.delete(old))
      await this.#remember(this.#synced.set(this.#branchRef, tip))
  }

  /** Drops whatever git was in the middle of, and has the next refresh start again from the real branch. */
  static forgetBranch({ workspace }: Transaction): Promise<void> {
    return new PrivateGit(workspace).#forgetBranch()
  }

  async #forgetBranch(): Promise<void> {
    if (!existsSync(this.#workspace.folders.privateGit)) return
    await this.#prepare()
    // No sandbox is running, and removing follows no link.
    for (const file of Object.keys(OPERATION_FILES))
      await rm(join(this.#workspace.folders.privateGit, file), { recursive: true, force: true })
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
