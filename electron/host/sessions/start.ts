import { existsSync } from 'node:fs'
import { cp } from 'node:fs/promises'
import type { NewSession } from '#shared/contract/sessions.ts'
import { currentEvents } from '#shared/current-events.ts'
import type { SessionEvent, SessionOrigin } from '#shared/events.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import type { Seed } from '#shared/worktree.ts'
import { findCheckpoint } from '../checkpoints/checkpoints.ts'
import { listPins, pinCommits } from '../checkpoints/pins.ts'
import { seedFromCheckout, seedFromSession } from '../checkpoints/seed.ts'
import type { Trees } from '../checkpoints/workspace.ts'
import type { Workspaces } from '../checkpoints/workspaces.ts'
import type { Execution } from '../execution/execution.ts'
import { readConfig } from '../git/config.ts'
import { listRefs, resolveCommit } from '../git/refs.ts'
import { worktreeSettings } from '../settings/worktree-settings.ts'
import { newId } from '../store/ids.ts'
import type { KnownRepository } from '../store/repository-table.ts'
import { branchFor, slugOf, titleFor } from '../worktrees/naming.ts'
import { freePort } from '../worktrees/ports.ts'
import { checkoutGit, requireTrust, resolveBase } from '../worktrees/repositories.ts'
import { queueMessage, withImages } from './lifecycle.ts'
import { chooseLevel } from './permissions.ts'
import { chooseTarget, importedHistory, type TargetsContext } from './targets.ts'

export interface StartContext extends TargetsContext {
  workspaces: Workspaces
  execution: Execution
}

type Base = Pick<SessionOrigin, 'baseRef' | 'baseCommit'>

/** What an issue, a pull request or a set of attempts adds to a new session. */
export interface Origin {
  task?: string
  about?: Partial<SessionOrigin>
  events?: SessionEvent[]
}

export async function startSession(
  context: StartContext,
  request: NewSession,
  origin: Origin = {},
): Promise<Session> {
  const queued = queueMessage(context, origin.task ?? request.task)
  const repository = context.repositories.get(request.repositoryId)
  requireTrust(repository)
  const target = await chooseTarget(context, repository, request)
  const base = { ...(await resolveBase(repository, request.base)), ...origin.about }
  const takeSeed = request.carry ? await seedSource(context, repository, base) : undefined
  const id = newId()
  const permissions = chooseLevel(context.settings.layers(repository), request.permissions)
  const about = { title: titleFor(request.task), permissions, ...target, ...base }
  const history = await importedHistory(context, repository, request)
  const events = [...(origin.events ?? []), ...history, withImages(context, id, queued, request.images)]
  if (!takeSeed) return launch(context, repository, id, about, events)
  const trees = await context.workspaces.trees(id, repository.id)
  return trees.exclusive(async () =>
    launch(context, repository, id, { ...about, seed: await takeSeed(trees) }, events),
  )
}

async function seedSource(
  context: StartContext,
  repository: KnownRepository,
  { baseRef, baseCommit }: Base,
): Promise<(trees: Trees) => Promise<Seed | undefined>> {
  const source = context.log
    .list()
    .find(
      ({ repositoryId, branch, gitDir }) => repositoryId === repository.id && branch === baseRef && gitDir,
    )
  if (source) return async () => seedFromSession(context, await context.workspaces.open(source.id))
  if (baseCommit === (await resolveCommit(checkoutGit(repository), 'HEAD')))
    return (trees) => seedFromCheckout(trees, repository)
  throw new CoppiceError(
    'carry-mismatch',
    `Your uncommitted changes were not made on ${baseRef}, so they cannot be carried there. Start from the branch that you have checked out, or leave them behind.`,
  )
}

// Approvals are left out, because a grant stays with the session that was given it.
const INHERITED: SessionEvent['type'][] = [
  'message.sent',
  'text.streamed',
  'reasoning.streamed',
  'model.replied',
  'tool.started',
  'tool.finished',
  'tool.edited',
  'turn.steered',
  'turn.ended',
  'checkpoint.created',
  'agent.noted',
  'agent.told',
  'conversation.cleared',
  'plan.updated',
  'image.shown',
  'history.imported',
]

export async function forkSession(
  context: StartContext,
  idOrPrefix: string,
  checkpointId: string,
): Promise<Session> {
  const { log } = context
  const parent = log.get(idOrPrefix)
  const { files, turn } = findCheckpoint(log, parent.id, checkpointId)
  const repository = context.repositories.get(parent.repositoryId)
  requireTrust(repository)
  const all = log.events(parent.id)
  const end = all.findIndex(
    (event) => event.type === 'checkpoint.created' && event.checkpoint.id === checkpointId,
  )
  const inherited = currentEvents(all.slice(0, end + 1)).filter(({ type }) => INHERITED.includes(type))
  const id = newId()
  const git = checkoutGit(repository)
  await pinCommits(git, id, await listPins(git, parent.id))
  const { images } = context.layout.session(parent.id)
  if (existsSync(images)) await cp(images, context.layout.session(id).images, { recursive: true })
  const { title, model, target, choices, container, permissions, baseRef, baseCommit, origin } = parent
  const kept = { model, target, choices, container, permissions, baseRef, baseCommit }
  const text = `This session is a fork, with a worktree of its own. Paths under ${parent.worktree} no longer apply.`
  return launch(context, repository, id, { title: `${title.replace(/ \(fork\)$/, '')} (fork)`, ...kept }, [
    ...inherited,
    { type: 'session.forked', title, origin: origin ?? files, files, turn },
    { type: 'agent.noted', note: { key: 'forked', text } },
  ])
}

export async function launch(
  { log, layout, settings, scheduler }: StartContext,
  repository: KnownRepository,
  id: string,
  about: Omit<SessionOrigin, 'repositoryId' | 'branch' | 'worktree' | 'port'>,
  events: SessionEvent[],
): Promise<Session> {
  const git = checkoutGit(repository)
  const [refs, email, port] = await Promise.all([
    listRefs(git, 'refs/heads', 'refs/remotes'),
    readConfig(git, 'user.email'),
    freePort(log.list().map((session) => session.port)),
  ])
  // Nothing is awaited from here on, so two sessions started together cannot take the same name.
  const taken = [
    ...[...refs.keys()].map((ref) => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, '')),
    ...log.list().flatMap(({ repositoryId, branch }) => (repositoryId === repository.id ? branch : [])),
  ]
  const name = slugOf(about.title, 'task')
  // Swedish writes the local date as YYYY-MM-DD.
  const values = {
    name,
    id,
    user: slugOf(email?.split('@')[0] ?? '', 'user'),
    date: new Date().toLocaleDateString('sv'),
  }
  const branch = branchFor(worktreeSettings(settings, repository).branchPattern, values, taken)
  const worktree = layout.worktree(repository.name, `${name}-${id.slice(0, 6)}`)
  log.create(id, { ...about, repositoryId: repository.id, branch, worktree, port }, events)
  scheduler.wake(id)
  return log.get(id)
}
