// Tries several sessions together before any of them lands.

import { checksOn } from '#shared/checks.ts'
import type { Landed, Landing, TrialRequest } from '#shared/contract/landing.ts'
import type { Collision, Trial, TrialStep } from '#shared/landing.ts'
import { CoppiceError, invalidInput, toProblem } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { stacksAmong } from '#shared/stack.ts'
import { listed } from '#shared/words.ts'
import { displayPath } from '../../base/git/byte-path.ts'
import { treeOf } from '../../base/git/refs.ts'
import { checkSettings } from '../../base/settings/check-settings.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Execution } from '../../runtime/execution/execution.ts'
import type { BlockedReports } from '../../sessions/approvals/blocked.ts'
import type { Deleter } from '../../sessions/lifecycle/delete.ts'
import type { Starter } from '../../sessions/lifecycle/start.ts'
import type { Messages } from '../../sessions/turns/messages.ts'
import type { Scheduler } from '../../sessions/turns/scheduler.ts'
import { requireAtRest } from '../../workspace/checkpoints/preconditions.ts'
import type { Workspaces } from '../../workspace/checkpoints/workspaces.ts'
import { currentFiles } from '../../workspace/review/state.ts'
import { checkoutGit } from '../../workspace/worktrees/repositories.ts'
import { type Branch, forkTreeOf, requireLocalBase } from '../base-branch.ts'
import type { Collisions } from '../collisions/collisions.ts'
import type { Delivery } from '../delivery.ts'
import { landedResultOf, mergeOnTop } from '../merge-trees.ts'
import { openWorkspace, requireDeliverable } from '../readiness.ts'
import { unstack } from '../stacks/parents.ts'
import { Scratch } from './scratch.ts'

interface Context {
  log: SessionLog
  settings: Settings
  repositories: RepositoryTable
  workspaces: Workspaces
  execution: Execution
  scheduler: Scheduler
  messages: Messages
  starter: Starter
  deleter: Deleter
  blocked: BlockedReports
  delivery: Delivery
  collisions: Collisions
}

const named = (sessions: Session[]) => listed(sessions.map(({ title }) => `“${title}”`))

const conflicting = (collisions: Collision[], id: string) =>
  collisions.filter(
    ({ sessions, files }) => sessions.includes(id) && files.some(({ conflicts }) => conflicts),
  )

/** Those least likely to be left out go first, so that they are not held back by the others. */
export async function suggestOrder(context: Context, ids: string[]): Promise<string[]> {
  const sessions = [...new Set(ids.map((id) => context.log.get(id)))]
  const collisions = (await context.collisions.list(sessions[0]?.workspace.repositoryId)).filter(
    (collision) => collision.sessions.every((id) => sessions.some((session) => session.id === id)),
  )
  const fails = ({ workspace: { checks, changes } }: Session) =>
    checks?.some(({ tree, outcome }) => tree === changes?.workingTree && outcome === 'failed')
  const risk = (session: Session) =>
    (fails(session) ? sessions.length : 0) + conflicting(collisions, session.id).length
  const order = sessions.sort((a, b) => risk(a) - risk(b) || a.createdAt - b.createdAt)
  // The tasks of a group keep their own order, in the places that they have here.
  const groups = Map.groupBy(
    order.toSorted((a, b) => (a.group?.position ?? 0) - (b.group?.position ?? 0)),
    ({ id, group }) => group?.id ?? id,
  )
  const grouped = order.flatMap(({ id, group }) => groups.get(group?.id ?? id)?.shift() ?? [])
  return parentsFirst(grouped).map(({ id }) => id)
}

function parentsFirst(sessions: Session[]): Session[] {
  const { downFrom } = stacksAmong(sessions)
  return [...new Set(sessions.flatMap(downFrom))]
}

async function requireSameBase(context: Context, sessions: Session[]): Promise<Branch> {
  const { rootOf } = stacksAmong(sessions)
  const roots = sessions.map(rootOf)
  const [first] = roots as [Session]
  const git = checkoutGit(context.repositories.get(first.workspace.repositoryId))
  const base = await requireLocalBase(git, first.workspace.baseRef)
  for (const session of roots) {
    if (
      session.workspace.repositoryId !== first.workspace.repositoryId ||
      (await requireLocalBase(git, session.workspace.baseRef)).name !== base.name
    )
      throw invalidInput(
        `${named([first, session])} have different repositories or base branches, so they cannot land together.`,
      )
  }
  return base
}

/** Merges each in turn and runs the checks. One that conflicts or fails is left out, and the rest go on without it. */
export async function* tryTogether(
  context: Context,
  { ids, acceptedOnly }: TrialRequest,
  signal?: AbortSignal,
): AsyncGenerator<Trial> {
  const { log } = context
  unstack(context)
  const sessions = parentsFirst([...new Set(ids.map((id) => log.get(id)))])
  const { parentOf } = stacksAmong(sessions)
  const base = await requireSameBase(context, sessions)
  const repository = context.repositories.get(sessions[0]?.workspace.repositoryId ?? '')
  const git = checkoutGit(repository)
  const { commands } = checkSettings(context.settings, repository)
  const steps: TrialStep[] = sessions.map(({ id }) => ({ id, verdict: 'waiting' }))
  const scratch = new Scratch(context, sessions, base, commands, signal)
  const state = () => structuredClone({ into: base.name, steps, checks: commands, scratchId: scratch.id })
  const baseTree = await treeOf(git, base.tip)
  const passed: Session[] = []
  let combined = baseTree
  try {
    for (const step of steps) {
      requireAtRest(log.get(step.id))
      const parent = parentOf(log.get(step.id))
      if (parent && !passed.some(({ id }) => id === parent.id)) {
        Object.assign(step, {
          verdict: 'conflict',
          reason: `It is stacked on ${named([parent])}, which is left out.`,
        })
        continue
      }
      const workspace = await openWorkspace(context, step.id)
      const files = await currentFiles(context, workspace)
      const theirs = acceptedOnly ? files.acceptedTree : files.canonicalTree
      step.tree = theirs
      const obstacle = await requireDeliverable(context, workspace, files, theirs).catch(toProblem)
      if (obstacle) {
        Object.assign(step, { verdict: 'conflict', reason: obstacle.message })
        continue
      }
      const session = log.get(step.id)
      const { tree, conflicts } = await mergeOnTop(
        workspace,
        { base: await forkTreeOf(git, session, base.tip), ours: combined, theirs },
        landedResultOf(
          log,
          step.id,
          passed.map(({ id }) => id),
          acceptedOnly,
        ),
      )
      if (conflicts.length > 0) {
        const met = conflicting(await context.collisions.list(repository.id, step.id), step.id).flatMap(
          (collision) => collision.sessions,
        )
        const others = named(passed.filter(({ id }) => met.includes(id))) || base.name
        Object.assign(step, {
          verdict: 'conflict',
          reason: `It conflicts with ${others} in ${listed(conflicts.map(displayPath))}.`,
        })
        continue
      }
      if (tree === combined) {
        Object.assign(step, { verdict: 'conflict', reason: 'It adds nothing to what comes before it.' })
        continue
      }
      step.verdict = 'checking'
      await scratch.open()
      yield state()
      const failure = await scratch.check(tree)
      if (!failure) {
        step.verdict = 'passed'
        passed.push(session)
        if (session.workspace.leftOut) log.append(step.id, { type: 'trial.passed' })
        combined = tree
        continue
      }
      const failsAlready = passed.length === 0 && (await scratch.check(baseTree))
      if (failsAlready)
        throw new CoppiceError(
          'base-fails',
          `\`${failsAlready.command}\` fails on ${base.name} itself, so no session can be blamed. Fix that first.`,
          failsAlready.output,
        )
      const alone = checksOn([failure.command], session.workspace.checks, theirs)[0]?.state
      const company = passed.length > 0 ? `together with ${named(passed)}` : `on ${base.name}`
      const reason =
        alone === 'failed'
          ? `\`${failure.command}\` fails, as it does on this session alone.`
          : `\`${failure.command}\` ${alone === 'passed' ? 'passes on this session alone, but ' : ''}fails ${company}.`
      Object.assign(step, { verdict: 'failed', reason, output: failure.output })
      log.append(step.id, { type: 'trial.failed', tree: files.canonicalTree, reason })
    }
  } finally {
    await scratch.close()
  }
  yield { ...state(), tested: { tip: base.tip, tree: combined } }
}

export async function land(
  context: Context,
  { ids, method, tested, skipHooks, trees, acceptedOnly, allow }: Landing,
): Promise<Landed> {
  const { log, delivery } = context
  const inOrder = parentsFirst(ids.map((id) => log.get(id)))
  await requireSameBase(context, inOrder)
  const sessions = inOrder.map(({ id }) => ({ id, tree: trees?.[id], acceptedOnly, allow }))
  if (method !== 'pull-requests')
    return { commit: await delivery.mergeAll({ sessions, method, tested, skipHooks }), pullRequests: [] }
  const pullRequests = []
  for (const { id, ...selection } of sessions) {
    const { url, number } = await delivery.submit({ id, ...selection, skipHooks }).catch((error) => {
      const { code, message, detail } = toProblem(error)
      throw new CoppiceError(
        code,
        `${named([log.get(id)])} and those after it were not sent. ${message}`,
        detail,
      )
    })
    pullRequests.push({ url, number })
  }
  return { pullRequests }
}
