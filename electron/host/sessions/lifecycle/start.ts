import { capabilitiesOf } from '#shared/capabilities.ts'
import type { NewSession } from '#shared/contract/sessions.ts'
import { MOST_PARTS } from '#shared/contract/sessions.ts'
import type { SessionEvent, SessionOrigin } from '#shared/events.ts'
import { CoppiceError, invalidInput } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { viewOf, withParts } from '#shared/session.ts'
import type { Seed } from '#shared/worktree.ts'
import type { Exchanges } from '../../agents/models/exchanges.ts'
import type { Providers } from '../../agents/models/providers.ts'
import { resolveCommit, treeOf } from '../../base/git/refs.ts'
import { copyObjects } from '../../base/git/trees.ts'
import { withoutSecrets } from '../../base/secrets/mask-found.ts'
import type { Settings } from '../../base/settings/settings.ts'
import { newId } from '../../base/store/ids.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { KnownRepository, RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Memory } from '../../extensions/memory/memory.ts'
import { requireUnarchived } from '../../workspace/checkpoints/preconditions.ts'
import { seedFromCheckout, seedFromSession } from '../../workspace/checkpoints/seed.ts'
import { commitToStackOn } from '../../workspace/checkpoints/stack-commit.ts'
import { transactOnTrees } from '../../workspace/checkpoints/transaction.ts'
import type { Trees } from '../../workspace/checkpoints/workspace.ts'
import type { Workspaces } from '../../workspace/checkpoints/workspaces.ts'
import { currentFiles } from '../../workspace/review/state.ts'
import { slugOf, titleFor } from '../../workspace/worktrees/naming.ts'
import { freePort } from '../../workspace/worktrees/ports.ts'
import { checkoutGit, requireTrust } from '../../workspace/worktrees/repositories.ts'
import { chooseLevel } from '../approvals/permissions.ts'
import type { Composer } from '../turns/compose.ts'
import { queueMessage, splitCommand } from '../turns/compose.ts'
import type { Scheduler } from '../turns/scheduler.ts'
import { branchNamer, sessionsSharing } from './branch-names.ts'
import { canOnlyRead, placeSession, requireFitAsPart } from './placement.ts'
import type { SessionTargets } from './targets.ts'
import { writeTitle } from './titles.ts'

interface Context {
  providers: Providers
  exchanges: Exchanges
  log: SessionLog
  settings: Settings
  layout: DataLayout
  repositories: RepositoryTable
  workspaces: Workspaces
  memory: Memory
  scheduler: Scheduler
  composer: Composer
  sessionTargets: SessionTargets
}

type Base = Pick<SessionOrigin, 'baseRef' | 'baseCommit'>

/** What an issue, a pull request or a set of attempts adds to a new session. */
export interface Origin {
  task?: string
  about?: Partial<SessionOrigin>
  events?: SessionEvent[]
  /** Saved as the new session's own. */
  plan?: string
}

/** Makes new sessions. */
export class Starter {
  readonly #context: Context

  constructor(context: Context) {
    this.#context = context
  }

  async start(request: NewSession, origin: Origin = {}): Promise<Session> {
    queueMessage(this.#context, origin.task ?? request.task)
    const repository = this.#context.repositories.get(request.repositoryId)
    requireTrust(repository)
    const target = await this.#context.sessionTargets.choose(repository, request)
    const base = {
      ...(await placeSession(this.#context, repository, request, origin.about)),
      ...origin.about,
    }
    const takeSeed = base.checkout ? undefined : await this.#seedSource(repository, base, request.carry)
    const stacked =
      base.checkout || request.carry !== undefined ? undefined : await this.#stackBase(repository, base)
    const others = [...new Set(request.also)].map((other) => this.#context.repositories.get(other))
    for (const other of others) requireFitAsPart(other, [repository], target)
    const id = newId()
    // The level stays with the session, and the setting that cannot be read may be the one that lowers it.
    const level =
      request.permissions ?? (this.#context.settings.isUnderstood(repository) ? undefined : 'default')
    const permissions = chooseLevel(this.#context.settings.layers(repository), level)
    const history = await this.#context.sessionTargets.importedHistory(repository, request)
    const { command, rest } = splitCommand(request.task, target.target)
    if (command === 'compact') throw invalidInput('A new session has nothing to summarize.')
    const to = { id, chat: { target: target.target }, workspace: { repositoryId: repository.id } }
    const { message, notices } = await this.#context.composer.compose(
      to,
      {
        ...request,
        text: request.task,
        agent: capabilitiesOf(target.target).remote ? undefined : request.agent,
      },
      (typed) => origin.task?.replace(request.task.trim(), () => typed.trim()) ?? typed,
    )
    const { agent, agentModel } = message
    const onlyReads = !origin.about && !others[0] && (await canOnlyRead(repository, request, base, agent))
    const about = {
      // The title names the branch and the pull request. The scanner is loaded only for a word as long as a key.
      title: titleFor(/\S{20}/.test(rest) ? await withoutSecrets(rest) : rest),
      permissions,
      agent,
      agentModel,
      effort: request.effort,
      branch: request.branch,
      ...target,
      ...base,
      ...stacked,
      ...(onlyReads && { checkout: repository.path, onlyReads }),
      ...(takeSeed && { fetchesBase: undefined }),
    }
    const events: SessionEvent[] = [
      ...(origin.events ?? []),
      ...history,
      ...notices,
      { type: 'message.queued', message },
    ]
    if (origin.plan) {
      this.#context.memory.seedPlan(id, origin.plan)
      events.push({ type: 'plan.saved', text: origin.plan })
    }
    const trees = takeSeed && (await this.#context.workspaces.trees(id, repository.id))
    const session = await (trees
      ? transactOnTrees(this.#context, trees, async () =>
          this.launch(repository, id, { ...about, seed: await takeSeed(trees) }, events, others),
        )
      : this.launch(repository, id, about, events, others))
    // A session that an issue, an automation or its attempts have named keeps that name. So does one whose model fails.
    if (!origin.about && capabilitiesOf(target.target).requestsRecorded)
      writeTitle(
        this.#context,
        session,
        rest,
        request.mayRenameBranch && !request.branch && !request.inCheckout,
      ).catch(() => {})
    return session
  }

  async launch(
    repository: KnownRepository,
    id: string,
    about: Omit<SessionOrigin, 'repositoryId' | 'branch' | 'worktree' | 'port'> & { branch?: string },
    events: SessionEvent[],
    others: KnownRepository[] = [],
  ): Promise<Session> {
    const { log, layout, scheduler } = this.#context
    const [namer, port] = await Promise.all([
      branchNamer(this.#context, repository),
      freePort(log.list().map((session) => session.workspace.port)),
    ])
    const branch = about.branch ? namer.chosen(about.branch) : namer.fromWords(id, about.title)
    const worktree = layout.worktree(repository.name, `${slugOf(about.title, 'task')}-${id.slice(0, 6)}`)
    log.create(id, { ...about, repositoryId: repository.id, branch, worktree, port }, events)
    try {
      for (const other of others) await this.#addPart(log.get(id), other)
    } finally {
      scheduler.wake(id)
    }
    return log.get(id)
  }

  async addRepository(idOrPrefix: string, repositoryId: string): Promise<Session> {
    const { log, repositories } = this.#context
    const all = withParts(log, log.get(idOrPrefix))
    const [session] = all as [Session]
    const repository = repositories.get(repositoryId)
    requireUnarchived(session)
    if (all.length > MOST_PARTS) throw invalidInput(`A session has at most ${MOST_PARTS + 1} repositories.`)
    requireFitAsPart(
      repository,
      all.map(({ workspace }) => repositories.get(workspace.repositoryId)),
      { ...viewOf(session).chat, ...session.workspace },
    )
    const { id: key, workspace } = await this.#addPart(session, repository)
    const text = `From the next message on, the task also covers the repository ${repository.name}, in your worktree ${workspace.worktree}.`
    return log.append(session.id, { type: 'agent.noted', note: { key, text } })
  }

  async #addPart({ id: partOf, title }: Session, repository: KnownRepository): Promise<Session> {
    const placement = await placeSession(this.#context, repository, { repositoryId: repository.id, task: '' })
    const part = await this.launch(repository, newId(), { title, model: '', partOf, ...placement }, [])
    this.#context.log.append(partOf, { type: 'repository.added', partId: part.id })
    return part
  }

  #ownerOf(repository: KnownRepository, branch: string): Session | undefined {
    return sessionsSharing(this.#context, repository).find(
      ({ workspace }) => workspace.branch === branch && workspace.gitDir,
    )
  }

  /** On another session's branch, all of that session's files are the base, so that only what is new is under review. */
  async #stackBase(repository: KnownRepository, { baseRef }: Base) {
    const parent = this.#ownerOf(repository, baseRef)
    if (!parent) return undefined
    const workspace = await this.#context.workspaces.open(parent.id)
    const files = await currentFiles(this.#context, workspace)
    const baseCommit = await commitToStackOn(workspace, checkoutGit(repository), files)
    return { baseCommit, onParentsFiles: true as const, fetchesBase: undefined }
  }

  async #seedSource(
    repository: KnownRepository,
    { baseRef, baseCommit }: Base,
    carry?: boolean,
  ): Promise<((trees: Trees) => Promise<Seed | undefined>) | undefined> {
    if (!carry) return undefined
    const source = this.#ownerOf(repository, baseRef)
    if (source)
      return async ({ store }) => {
        const workspace = await this.#context.workspaces.open(source.id)
        const seed = await seedFromSession(this.#context, workspace)
        // Each checkout has a checkpoint store of its own.
        if (source.workspace.repositoryId !== repository.id)
          await copyObjects(workspace.store.git, store.git, seed.tree, await treeOf(store.git, baseCommit))
        return seed
      }
    if (baseCommit === (await resolveCommit(checkoutGit(repository), 'HEAD')))
      return (trees) => seedFromCheckout(trees, repository)
    throw new CoppiceError(
      'carry-mismatch',
      `Your uncommitted changes were not made on ${baseRef}, so they cannot be carried there. Start from the branch that you have checked out, or leave them behind.`,
    )
  }
}
