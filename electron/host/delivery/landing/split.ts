import type { Split } from '#shared/contract/sessions.ts'
import { invalidInput } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { likeSession } from '#shared/session.ts'
import { maskedProblem } from '../../base/secrets/mask.ts'
import { newId } from '../../base/store/ids.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Memory } from '../../extensions/memory/memory.ts'
import type { Origin, Starter } from '../../sessions/lifecycle/start.ts'
import type { SessionTargets } from '../../sessions/lifecycle/targets.ts'
import { titleFor } from '../../workspace/worktrees/naming.ts'
import type { Forges } from '../forges/sign-in.ts'
import { originOf } from './from-forge.ts'

// One piece of work as several sessions.

interface Context {
  log: SessionLog
  repositories: RepositoryTable
  memory: Memory
  starter: Starter
  sessionTargets: SessionTargets
  forges: Forges
}

/** `by` is the session whose agent has proposed it. Tasks that its group has already are passed over. */
export async function startSplit(
  context: Context,
  { title, tasks, planOf, ...common }: Split,
  by?: { parent: Session; groupId: string },
): Promise<Session[]> {
  const { log } = context
  const repository = context.repositories.get(common.repositoryId)
  if (repository.plain)
    throw invalidInput(`${repository.name} has no commits, so there can be no worktree for each task.`)
  const source = by?.parent ?? (planOf ? log.get(planOf) : undefined)
  const plan = (planOf && source && context.memory.planOf(source.id)) || undefined
  const hasWork = source?.workspace.changes?.files && !source.workspace.checkout
  // Whatever would refuse one comes first, so that no half of the work is left running.
  await context.sessionTargets.choose(repository, common)
  const origins: Origin[] = []
  for (const task of tasks) origins.push(await originOf(context, { ...common, ...task }))
  if (origins.some(({ about }) => about?.baseCommit))
    throw invalidInput('A pull request has a branch of its own, so start it by itself.')
  const groupId = by?.groupId ?? newId()
  const started = log.list().filter(({ group }) => group?.id === groupId)
  for (const [position, { task, from, after }] of [...tasks.entries()].slice(started.length)) {
    const earlier = after && started[after - 1]
    const about = {
      ...origins[position]?.about,
      group: { id: groupId, title: titleFor(title), position },
      parentId: by?.parent.id,
      startsFrom: earlier ? { id: earlier.id } : hasWork ? { id: source.id, now: true } : undefined,
    }
    const request = {
      ...common,
      task,
      from,
      carry: about.startsFrom ? false : common.carry,
      attachments: plan ? [{ kind: 'plan' as const }] : undefined,
    }
    started.push(await context.starter.start(request, { ...origins[position], about, plan }))
  }
  return started
}

/** Those that agents have proposed and the user has allowed, also after a restart. */
export function startApprovedSplits(context: Context): void {
  const { log } = context
  const taken = new Set<string>()
  async function look(id: string) {
    const parent = log.find(id)
    const { groupId = '', ...split } = parent?.approvedSplit ?? { title: '', tasks: [] }
    if (!parent || !groupId || taken.has(groupId)) return
    taken.add(groupId)
    const problem = await startSplit(context, { ...likeSession(parent), ...split }, { parent, groupId }).then(
      () => undefined,
      maskedProblem,
    )
    if (log.find(id)) log.append(id, { type: 'split.started', problem })
  }
  log.on('appended', look)
  for (const { id } of log.list()) void look(id)
}
