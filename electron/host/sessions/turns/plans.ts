import { capabilitiesOf } from '#shared/capabilities.ts'
import type { Implementation } from '#shared/contract/agents.ts'
import { PLAN } from '#shared/local-agent.ts'
import { PLAN_PATH } from '#shared/memory.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import type { Providers } from '../../agents/models/providers.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Agent } from '../../extensions/customizations/agents.ts'
import type { Customizations } from '../../extensions/customizations/customizations.ts'
import type { Memory } from '../../extensions/memory/memory.ts'
import { titleFor } from '../../workspace/worktrees/naming.ts'
import { openWith } from '../../workspace/worktrees/open-with.ts'
import type { Starter } from '../lifecycle/start.ts'
import type { SessionTargets } from '../lifecycle/targets.ts'
import { modelInSettings } from './addressing.ts'
import type { Messages } from './messages.ts'

interface Context {
  log: SessionLog
  settings: Settings
  repositories: RepositoryTable
  customizations: Customizations
  memory: Memory
  providers: Providers
  messages: Messages
  sessionTargets: SessionTargets
  starter: Starter
}

function requirePlan({ memory }: Context, { id }: Session): string {
  const plan = memory.planOf(id)
  if (plan.trim()) return plan
  throw new CoppiceError('no-plan', 'This session has no plan. Send it /plan and the task.')
}

export async function implementPlan(context: Context, { id, target }: Implementation): Promise<Session> {
  const session = context.log.get(id)
  const plan = requirePlan(context, session)
  const { agent, prompt = '' } =
    context.customizations
      .of()
      .items.find((item): item is Agent => item.scope === 'built-in' && item.name === PLAN)?.handoffs[0] ?? {}
  const attachments = [{ kind: 'plan' as const }]
  if (!target) {
    if (session.chat.approvals.length > 0)
      throw new CoppiceError('session-working', 'The agent waits for your answer. Give that first.')
    context.sessionTargets.leavePlanMode(session)
    return context.messages.send({
      id,
      chat: session.chat.id,
      text: prompt,
      attachments,
      agent: capabilitiesOf(session.chat.target).agentPerMessage ? agent : undefined,
    })
  }
  const { effort } = session.chat
  const { repositoryId, container } = session.workspace
  const { model = session.chat.model || undefined, notices } = capabilitiesOf(target).chatModel
    ? await modelInSettings(context, repositoryId, 'implement')
    : { model: '' }
  // A plan that was made on top of the session's own changes needs them.
  const start = session.workspace.changes?.files
    ? { base: session.workspace.branch, carry: true }
    : { base: session.workspace.baseRef }
  const title = titleFor(/^# +(.+)/m.exec(plan)?.[1] ?? session.title)
  const request = {
    repositoryId,
    task: prompt,
    attachments,
    target,
    model: model || undefined,
    container,
    effort,
    permissions: session.permissions,
    without: session.chat.without,
    ...start,
  }
  return context.starter.start(request, { plan, about: { title }, events: notices })
}

export async function openPlan(context: Context, id: string): Promise<void> {
  const session = context.log.get(id)
  const owner = { sessionId: session.id }
  // An agent program's plan is in no file until now.
  if (context.memory.read(PLAN_PATH, owner) === undefined)
    context.memory.write(PLAN_PATH, owner, requirePlan(context, session))
  await openWith(context.settings, 'editor', context.memory.locate(PLAN_PATH, owner).file)
}
