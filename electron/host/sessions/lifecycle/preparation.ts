import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import { CoppiceError } from '#shared/problem.ts'
import { shorten } from '#shared/words.ts'
import type { Progress, Readiness } from '#shared/worktree.ts'
import { TextBatcher } from '../../agents/harnesses/text-batcher.ts'
import { displayPath } from '../../base/git/byte-path.ts'
import type { Settings } from '../../base/settings/settings.ts'
import { worktreeSettings } from '../../base/settings/worktree-settings.ts'
import type { GrantTable } from '../../base/store/grant-table.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { PreferenceTable } from '../../base/store/preference-table.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Execution } from '../../runtime/execution/execution.ts'
import type { RuleBook } from '../../runtime/policy/rule-book.ts'
import { adoptWorktree } from '../../workspace/checkpoints/adopt.ts'
import { allCheckpoints, uncoveredBy } from '../../workspace/checkpoints/checkpoints.ts'
import { plantSeed } from '../../workspace/checkpoints/seed.ts'
import type { Spares } from '../../workspace/checkpoints/spares.ts'
import { runStep } from '../../workspace/checkpoints/transaction.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import type { Workspaces } from '../../workspace/checkpoints/workspaces.ts'
import { installsNeeded } from '../../workspace/dependencies/installs.ts'
import { directoryEnvironment } from '../../workspace/ecosystems/directory-environment.ts'
import { findProjects } from '../../workspace/ecosystems/projects.ts'
import { createWorktree } from '../../workspace/worktrees/create.ts'
import { copyIncluded, ignoredInCheckout } from '../../workspace/worktrees/ignored-files.ts'
import { keptFolderOf, moveKept } from '../../workspace/worktrees/kept-files.ts'
import { findLacking, findLeftBehind } from '../../workspace/worktrees/lacking.ts'
import { fillLfs } from '../../workspace/worktrees/lfs.ts'
import { removeFolder } from '../../workspace/worktrees/remove.ts'
import { checkoutGit } from '../../workspace/worktrees/repositories.ts'
import type { SetupStep } from '../../workspace/worktrees/setup-step.ts'
import { fillSubmodules } from '../../workspace/worktrees/submodules.ts'
import { newestBase } from '../../workspace/worktrees/upstream.ts'
import type { Authorizer } from '../approvals/authorizer.ts'
import type { BlockedReports } from '../approvals/blocked.ts'
import { install, prepareShared, takeFromCheckout } from './dependencies.ts'
import { lacksContainer, startContainer } from './dev-container.ts'
import { leaveCheckout, mayChangeFiles, prepareCheckout } from './in-checkout.ts'
import { refreshMissing } from './missing.ts'
import { allowRegistriesUnattended } from './repository-needs.ts'
import { runSetupCommand } from './setup-command.ts'

export interface PreparationContext {
  log: SessionLog
  settings: Settings
  layout: DataLayout
  repositories: RepositoryTable
  preferences: PreferenceTable
  grants: GrantTable
  workspaces: Workspaces
  spares: Spares
  rules: RuleBook
  execution: Execution
  authorizer: Authorizer
  blocked: BlockedReports
}

const PROGRESS_MS = 250

/** Takes a session from having no worktree to having one that its project can run in. */
export class Preparation {
  readonly #context: PreparationContext
  readonly #skips = new Map<string, AbortController>()

  constructor(context: PreparationContext) {
    this.#context = context
  }

  /** Safe to call again after a failure: it carries on from whatever was done. */
  async prepare(id: string, stop: AbortSignal): Promise<Workspace> {
    const context = this.#context
    const { log, workspaces } = context
    const { chat, workspace: before } = log.get(id)
    if (before.onlyReads && mayChangeFiles(chat, chat.queue[0])) await leaveCheckout(context, id)
    if (log.get(id).workspace.checkout) return prepareCheckout(context, id)
    if (before.fetchesBase) {
      const repository = context.repositories.get(before.repositoryId)
      log.append(id, { type: 'base.fetched', ...(await newestBase(repository, log.get(id).workspace)) })
    }
    const session = log.get(id)
    if (session.workspace.readiness)
      return this.#reopen(await workspaces.open(id), session.workspace.readiness, stop)
    const startedFrom = allCheckpoints(log, id).at(-1)
    const repository = context.repositories.get(session.workspace.repositoryId)
    // Listed while the worktree is made. A failure is met where the list is needed.
    const listing = ignoredInCheckout({ repository })
    const finding = findProjects(checkoutGit(repository))
    const shared =
      context.execution.defaultPlace(id) === 'sandbox' &&
      finding.then((projects) => prepareShared(context.layout, repository, projects, stop))
    void Promise.allSettled([listing, shared])
    const parts: Readiness[] = []
    const step = async (work: (step: SetupStep) => Promise<Readiness>) => {
      parts.push(await this.#step(id, stop, work))
      stop.throwIfAborted()
    }

    if (!session.workspace.gitDir) {
      const displacement = workspaces.check(session)
      if (displacement) throw new CoppiceError(displacement.code, displacement.message)
      const trees = await workspaces.trees(id)
      let indexed: string | undefined
      const worktree = await createWorktree(repository, session, async (empty) => {
        indexed = await context.spares.fill(empty, trees)
      })
      await step((setup) => fillLfs(worktree, setup))
      await adoptWorktree(context, trees, worktree, session, indexed)
    }
    const workspace = await workspaces.open(id)
    const { worktree } = workspace
    if (session.workspace.gitDir)
      await step((setup) => this.#asScript(workspace, 'Filled Git LFS files', () => fillLfs(worktree, setup)))
    if (session.workspace.seed) await plantSeed(context, workspace, session.workspace.seed)
    await moveKept(keptFolderOf(worktree.path), worktree.path, session.workspace.kept)
    await removeFolder(keptFolderOf(worktree.path))

    const { includeFiles, setupCommand, fault } = worktreeSettings(context.settings, worktree.repository)
    const [ignored, projects] = await Promise.all([listing, finding])
    parts.push(await allowRegistriesUnattended(context, repository, id, projects))
    await step((setup) => copyIncluded(worktree, ignored, includeFiles, setup))
    await step((setup) => fillSubmodules(worktree, setup))
    await step((setup) => takeFromCheckout(context, workspace, { projects, ignored }, setup))
    if (lacksContainer(context.execution, id)) await step((setup) => this.#startContainer(workspace, setup))
    if (setupCommand.trim()) {
      await step((setup) =>
        this.#asScript(workspace, 'Ran the setup command', () =>
          runSetupCommand(context, workspace, setupCommand, setup),
        ),
      )
    } else if (context.execution.defaultPlace(id) === 'sandbox') {
      // An install runs the packages' scripts, which nobody has asked for, so it does not run without a sandbox.
      for (const needed of await installsNeeded(workspace, await directoryEnvironment(repository.path)))
        await step((setup) =>
          this.#asScript(workspace, 'Installed packages', () => install(context, workspace, needed, setup)),
        )
    }
    const missing = parts.flatMap((part) => part.missing)
    for (const subject of session.workspace.seed?.secrets ?? [])
      missing.push({
        kind: 'uncovered',
        subject,
        reason: 'It looks like a secret, so it was not carried over.',
      })
    if (fault)
      missing.unshift({ kind: 'settings', subject: 'the settings in .vscode/settings.json', reason: fault })
    const left = session.workspace.gitDir ? [] : await uncoveredBy(workspace, startedFrom)
    const leftBehind = await findLeftBehind(
      worktree,
      left.map(({ path, reason }) => ({ path: displayPath(path), reason })),
    )
    for (const lack of [...(await findLacking(worktree, ignored)), ...leftBehind]) {
      if (!missing.some(({ subject }) => subject === lack.subject)) missing.push(lack)
    }
    log.append(id, {
      type: 'worktree.prepared',
      readiness: { done: parts.flatMap((part) => part.done), missing },
    })
    context.spares.replenish(workspace, session.workspace.baseCommit)
    return workspace
  }

  /** Call when the worktree's files may have changed. */
  refreshMissing(id: string): Promise<void> {
    return refreshMissing(this.#context, id).catch(() => {})
  }

  skip(id: string): void {
    this.#skips.get(this.#context.log.get(id).id)?.abort()
  }

  /** A Dev Container is stopped when its session has gone quiet. */
  async #reopen(workspace: Workspace, readiness: Readiness, stop: AbortSignal): Promise<Workspace> {
    const { log, execution } = this.#context
    const id = workspace.sessionId
    if (!lacksContainer(execution, id)) return workspace
    await this.#step(id, stop, (setup) => this.#startContainer(workspace, setup))
    log.append(id, { type: 'worktree.prepared', readiness })
    return workspace
  }

  #startContainer(workspace: Workspace, setup: SetupStep): Promise<Readiness> {
    return this.#asScript(workspace, 'Set up the Dev Container', () =>
      startContainer(this.#context.execution, workspace, setup),
    )
  }

  async #step(
    id: string,
    stop: AbortSignal,
    work: (step: SetupStep) => Promise<Readiness>,
  ): Promise<Readiness> {
    const { log, layout } = this.#context
    const staging = join(layout.session(id).state, 'staging')
    await removeFolder(staging)
    await mkdir(staging, { recursive: true })
    const skip = new AbortController()
    this.#skips.set(id, skip)
    let shown: Progress = { label: '' }
    const show = (detail?: string) =>
      log.append(id, { type: 'worktree.progressed', progress: { ...shown, detail } })
    const output = new TextBatcher((text) => {
      const line = lastWordsOf(text)
      if (line) show(shorten(line.trim(), 200))
    }, PROGRESS_MS)
    try {
      return await work({
        signal: AbortSignal.any([stop, skip.signal]),
        staging,
        output: (text) => output.add(text),
        report: (label, { required } = {}) => {
          output.flush()
          shown = { label, required }
          if (required) this.#skips.delete(id)
          show()
        },
      })
    } finally {
      output.flush()
      this.#skips.delete(id)
    }
  }

  #asScript(workspace: Workspace, label: string, work: () => Promise<Readiness>): Promise<Readiness> {
    return runStep(this.#context, workspace, { by: 'script', label }, work)
  }
}

/** A spinner's frames say nothing, so the line before them stays. */
function lastWordsOf(text: string): string | undefined {
  return stripVTControlCharacters(text.slice(-4000))
    .split(/[\r\n]/)
    .findLast((line) => /[\p{L}\p{N}]/u.test(line))
}
