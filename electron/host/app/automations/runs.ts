// The two ends of a run. Between them it is an ordinary session.

import type { Automation, AutomationRun } from '#shared/automation.ts'
import { givingUpOf } from '#shared/chat.ts'
import type { Session } from '#shared/session.ts'
import type { Providers } from '../../agents/models/providers.ts'
import { maskedProblem } from '../../base/secrets/mask.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import { againAfterHooks } from '../../delivery/deliver.ts'
import type { Delivery } from '../../delivery/delivery.ts'
import type { Forges } from '../../delivery/forges/sign-in.ts'
import { originOf } from '../../delivery/landing/from-forge.ts'
import type { Customizations } from '../../extensions/customizations/customizations.ts'
import type { Archiver } from '../../sessions/lifecycle/archive.ts'
import type { Starter } from '../../sessions/lifecycle/start.ts'
import type { SessionTargets } from '../../sessions/lifecycle/targets.ts'

export interface RunContext {
  log: SessionLog
  settings: Settings
  repositories: RepositoryTable
  customizations: Customizations
  sessionTargets: SessionTargets
  starter: Starter
  archiver: Archiver
  delivery: Delivery
  providers: Providers
  forges: Forges
}

type Change = Partial<AutomationRun>

export async function startRun(
  context: RunContext,
  automation: Automation,
  { id: runId, issue }: AutomationRun,
): Promise<Change> {
  const { id, name, repositoryId, task, base, target, agent, model, permissions, capDollars } = automation
  // The host may have been killed after it made the session, and before it noted that.
  const made = context.log.list().find((session) => session.automation?.runId === runId)
  if (made) return { sessionId: made.id }
  try {
    const origin = await originOf(context, { repositoryId, task, from: issue ? `#${issue}` : undefined })
    const about = { title: name, ...origin.about, automation: { id, runId }, capDollars }
    const request = { repositoryId, task, base, target, agent, model, permissions }
    return { sessionId: (await context.starter.start(request, { ...origin, about })).id }
  } catch (error) {
    return { outcome: 'failed', problem: maskedProblem(error) }
  }
}

/** Safe to repeat. `session` has come to rest, or is undefined if it has been deleted. */
export async function endRun(
  context: RunContext,
  { pullRequest }: Automation,
  session?: Session,
): Promise<Change> {
  if (!session || session.status === 'interrupted') return { outcome: 'stopped' }
  const { id, status, problem } = session
  const { answer } = session.chat
  const { changes } = session.workspace
  if (status === 'failed') return { outcome: 'failed', problem }
  const isIdle = status === 'review'
  const told = {
    answer,
    problem: givingUpOf(session.chat),
  }
  try {
    if (!changes?.files) {
      if (isIdle && !told.problem) await context.archiver.archive(id)
      return { outcome: 'unchanged', ...told }
    }
    if (!pullRequest || !isIdle) return { outcome: 'changed', ...told }
    const { url, number } = await againAfterHooks(() => context.delivery.submit({ id, draft: true }))
    return { outcome: number ? 'pull-request' : 'changed', ...told, url }
  } catch (error) {
    const cause = maskedProblem(error)
    context.log.append(id, {
      type: 'turn.steered',
      text: `${changes?.files ? 'No pull request was opened' : 'It was not archived'}. ${cause.message}`,
    })
    return { outcome: changes?.files ? 'changed' : 'unchanged', answer, problem: cause }
  }
}
