import pLimit from 'p-limit'
import { CoppiceError, messageOf } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { listed } from '#shared/words.ts'
import type { TryOut } from '#shared/worktree.ts'
import { type BytePath, displayPath } from '../base/git/byte-path.ts'
import { diffTrees, isSubmoduleChange, listEntries, readBlob } from '../base/git/trees.ts'
import type { Settings } from '../base/settings/settings.ts'
import type { RepositoryTable } from '../base/store/repository-table.ts'
import type { SessionLog } from '../base/store/session-log.ts'
import { carryChanges } from '../workspace/checkpoints/carry.ts'
import { filesOf } from '../workspace/checkpoints/checkpoints.ts'
import { transactOnTrees } from '../workspace/checkpoints/transaction.ts'
import { editTree, type FileTools } from '../workspace/checkpoints/workspace.ts'
import type { Workspaces } from '../workspace/checkpoints/workspaces.ts'
import { planWrites, writeFiles } from '../workspace/checkpoints/write-files.ts'
import { currentFiles } from '../workspace/review/state.ts'
import { isCheckoutConfig } from '../workspace/worktrees/checkout-config.ts'
import { requireTrust } from '../workspace/worktrees/repositories.ts'
import { emptyTreeOf, pathsBetween, readFiles, takePaths, toolsOnCheckout } from './checkout-files.ts'
import { requireWorktree } from './readiness.ts'

interface Context {
  log: SessionLog
  settings: Settings
  repositories: RepositoryTable
  workspaces: Workspaces
}

/** Shows a session's files in the user's checkout as it works, and puts back what was there. Each write is logged first, so a crash loses nothing. */
export class TryOuts {
  readonly #context: Context
  readonly #oneAtATime = pLimit(1)
  /** By session, the files that have been asked to be shown. */
  readonly #asked = new Map<string, string | undefined>()

  constructor(context: Context) {
    this.#context = context
  }

  start(): void {
    const { log } = this.#context
    const follow = (id: string) => {
      const { status, workspace } = log.find(id) ?? {}
      const wanted = status === 'archived' ? status : workspace?.files?.canonicalTree
      if (!workspace?.trying || this.#asked.get(id) === wanted) return
      this.#asked.set(id, wanted)
      this.#oneAtATime<[], unknown>(
        () => log.find(id)?.workspace.trying && (status === 'archived' ? this.#putBack(id) : this.#show(id)),
      ).catch((error) => {
        if (log.find(id))
          log.append(id, {
            type: 'turn.steered',
            text: `Your checkout could not follow. ${messageOf(error)}`,
          })
      })
    }
    log.on('appended', follow)
    for (const { id } of log.list()) follow(id)
  }

  /** In place of any other session's. Returns the paths that are left out. */
  async begin(idOrPrefix: string): Promise<string[]> {
    const { log, workspaces } = this.#context
    const session = log.get(idOrPrefix)
    const { id } = session
    requireWorktree(session)
    requireTrust(this.#context.repositories.get(session.workspace.repositoryId))
    await currentFiles(this.#context, await workspaces.open(id))
    return this.#oneAtATime(async () => {
      for (const other of this.#tryingIn(session)) if (other.id !== id) await this.#putBack(other.id)
      return this.#show(id)
    })
  }

  /** Whichever session's files are in this session's checkout. */
  putBack(id: string): Promise<void> {
    return this.#oneAtATime(async () => {
      for (const one of this.#tryingIn(this.#context.log.get(id))) await this.#putBack(one.id)
    })
  }

  #tryingIn({ workspace: { repositoryId } }: Session): Session[] {
    return this.#context.log
      .list()
      .filter(({ workspace }) => workspace.trying && workspace.repositoryId === repositoryId)
  }

  #show(id: string): Promise<string[]> {
    const { log, settings } = this.#context
    return this.#withCheckout(id, async (tools) => {
      const { baseTree, canonicalTree } = filesOf(log, tools)
      const { trying, appliedTree } = log.get(id).workspace
      const from = trying?.shownTree ?? appliedTree ?? baseTree
      const changes = (await diffTrees(tools.store.git, from, canonicalTree)).filter(
        (change) => !isSubmoduleChange(change),
      )
      const { leftOut = [], paths = [] } = Object.groupBy(
        changes.map(({ path }) => path),
        (path) => (isCheckoutConfig(displayPath(path)) ? 'leftOut' : 'paths'),
      )
      const state = await this.#takeStock(tools, trying, paths)
      const empty = emptyTreeOf(tools)
      const onto = await readFiles(tools, paths, 'canonical')
      const [before, after] = [
        await takePaths(tools, empty, from, paths),
        await takePaths(tools, empty, canonicalTree, paths),
      ]
      const nextTree = await carryChanges(tools, settings, { from: before, to: after, onto })
      log.append(id, { type: 'checkout.tried', trying: { ...state, shownTree: from, nextTree } })
      const { changes: writes, kept } = await planWrites(
        tools,
        await diffTrees(tools.store.git, onto, nextTree),
        [],
      )
      await writeFiles(tools, writes, 'canonical')
      const writtenTree = await takePaths(
        tools,
        state.writtenTree,
        await readFiles(tools, paths, 'raw'),
        paths,
      )
      log.append(id, { type: 'checkout.tried', trying: { ...state, writtenTree, shownTree: canonicalTree } })
      return [...leftOut, ...kept.map(({ path }) => path)].map(displayPath)
    })
  }

  #putBack(id: string): Promise<void> {
    const { log } = this.#context
    return this.#withCheckout(id, async (tools) => {
      const { trying } = log.get(id).workspace
      if (!trying) return
      const state = await this.#takeStock(tools, trying, [])
      log.append(id, { type: 'checkout.tried', trying: { ...state, shownTree: trying.shownTree } })
      const { changes, kept } = await planWrites(
        tools,
        await diffTrees(tools.store.git, state.writtenTree, state.originalTree),
        [],
      )
      await writeFiles(tools, changes, 'raw')
      if (kept[0])
        throw new CoppiceError(
          'put-back-blocked',
          `Something else is now where ${listed(kept.map(({ path }) => displayPath(path)))} was. Move it away, then put your files back again.`,
        )
      log.append(id, { type: 'checkout.tried' })
      this.#asked.delete(id)
    })
  }

  /** Reads the paths touched so far, and `more`. What the user has edited there since is added to what goes back. */
  async #takeStock(tools: FileTools, trying: TryOut | undefined, more: BytePath[]) {
    const { store } = tools
    const known: BytePath[] = trying ? JSON.parse(`${await readBlob(store.git, trying.pathsBlob)}`) : []
    const all = [...new Set([...known, ...more])]
    const now = await readFiles(tools, all, 'raw')
    const { originalTree = emptyTreeOf(tools), writtenTree = originalTree, nextTree } = trying ?? {}
    // A write that was cut short is not the user's, and neither is a file that is missing.
    const unwritten = nextTree
      ? new Set(await pathsBetween(tools, nextTree, await readFiles(tools, known, 'canonical')))
      : undefined
    const isKnown = new Set(known)
    const edits = (await diffTrees(store.git, writtenTree, now)).filter(
      ({ path, after }) => after && isKnown.has(path),
    )
    const next = nextTree
      ? new Set((await listEntries(store.git, nextTree)).map(({ path }) => path))
      : undefined
    const edited = await editTree(
      tools,
      writtenTree,
      edits.filter(({ path }) => !next?.has(path) || unwritten?.has(path)),
    )
    const withEdits = await carryChanges(tools, this.#context.settings, {
      from: writtenTree,
      to: edited,
      onto: originalTree,
    })
    return {
      pathsBlob: store.objects.write('blob', Buffer.from(JSON.stringify(all))),
      originalTree: await takePaths(
        tools,
        withEdits,
        now,
        all.filter((path) => !isKnown.has(path)),
      ),
      writtenTree: now,
    }
  }

  async #withCheckout<Result>(id: string, work: (tools: FileTools) => Promise<Result>): Promise<Result> {
    const { log, repositories, workspaces } = this.#context
    const trees = await workspaces.trees(id)
    return transactOnTrees(this.#context, trees, async () =>
      work(await toolsOnCheckout(trees, repositories.get(log.get(id).workspace.repositoryId))),
    )
  }
}
