import { targetOf } from '#shared/chat.ts'
import type { NewSession } from '#shared/contract/sessions.ts'
import type { Handoff } from '#shared/contract/targets.ts'
import type { SessionEvent, SessionOrigin } from '#shared/events.ts'
import { CoppiceError, invalidInput } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { type AgentOffer, isPlanMode, LOCAL, type PastConversation } from '#shared/target.ts'
import { isActive } from '#shared/task.ts'
import type { Targets } from '../../agents/targets/targets.ts'
import type { KnownRepository } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import { requireContainer } from '../../runtime/execution/container/definition.ts'
import type { RuleBook } from '../../runtime/policy/rule-book.ts'
import { mayStopAsking } from '../../runtime/policy/rules.ts'
import { requireUnarchived } from '../../workspace/checkpoints/preconditions.ts'
import { requireTrust } from '../../workspace/worktrees/repositories.ts'
import { composeMessage } from '../turns/compose.ts'
import { type LifecycleContext, resume } from '../turns/messages.ts'
import { cloudChoices, cloudOffer, findCloudTarget } from './cloud-choices.ts'
import { recallRun } from './recall.ts'

export interface TargetsContext extends LifecycleContext {
  targets: Targets
  rules: RuleBook
}

type Wanted = Pick<NewSession, 'target' | 'model' | 'choices' | 'container'>

const isLocal = (target = LOCAL) => target.toLowerCase() === LOCAL

// The protocol's library is loaded only when an agent program is first used.
const visits = () => import('../../agents/harnesses/acp/visit.ts')

export async function chooseTarget(
  context: TargetsContext,
  repository: KnownRepository,
  {
    target,
    model: picked,
    usualModel,
    choices,
    container,
    agent,
  }: Wanted & Pick<NewSession, 'usualModel' | 'agent'>,
): Promise<Pick<SessionOrigin, keyof Wanted>> {
  const { providers, targets, rules } = context
  const model = picked ?? usualModel
  if (container) requireContainer(repository, rules.forCheckout(repository).settings)
  if (!target || isLocal(target)) return { model: await providers.choose(model), container }
  const cloud = findCloudTarget(targets, target)?.id
  if (cloud) {
    const picks = { model: model ?? choices?.model, agent: agent ?? choices?.agent }
    return {
      model: '',
      target: cloud,
      container,
      choices: await cloudChoices(context, cloud, repository, picks),
    }
  }
  const { id } = container ? targets.get(target) : targets.installed(target)
  return { model: '', target: id, container, choices: model ? { ...choices, model } : choices }
}

export async function handOff(context: TargetsContext, request: Handoff): Promise<Session> {
  const { log, targets } = context
  const session = log.get(request.id)
  const { id } = session
  const { container } = session.workspace
  const repository = context.repositories.get(session.workspace.repositoryId)
  // Whatever would refuse it comes first, so that it does not stop the agent.
  requireUnarchived(session)
  requireTrust(repository)
  const model = request.model ?? ((isLocal(request.target) && session.chat.model) || undefined)
  const { target = LOCAL, ...chosen } = await chooseTarget(context, repository, {
    ...request,
    model,
    container,
  })
  const name = target === LOCAL ? 'Local' : (findCloudTarget(targets, target) ?? targets.get(target)).name
  if (target === targetOf(session.chat)) throw invalidInput(`This session's target is already ${name}.`)
  const composed =
    request.text === undefined
      ? undefined
      : await composeMessage(
          context,
          { ...session, chat: { target } },
          { text: request.text, model: request.model },
        )
  const queued = composed
    ? [...composed.notices, { type: 'message.queued' as const, message: composed.message }]
    : []
  const events: SessionEvent[] = [{ type: 'target.changed', target, name }]
  if (target === LOCAL) events.push({ type: 'model.changed', model: chosen.model })
  else if (chosen.choices?.model)
    events.push({ type: 'agent.chosen', option: 'model', value: chosen.choices.model })
  const unfinished = isActive(session) || session.status === 'failed'
  const wasCutShort = await recallRun(context, id)
  await context.scheduler.whileStopped(id, async () => log.append(id, ...events))
  const goesOn = queued.length > 0 || (unfinished && (wasCutShort || log.get(id).status !== 'review'))
  return goesOn ? resume(context, log.get(id), undefined, ...queued) : log.get(id)
}

export function chooseOption(
  { log, rules }: TargetsContext,
  id: string,
  option: string,
  value: string,
): Session {
  const offer = offerIn(log.get(id), log)
  const choice = offer?.options.find((one) => one.id === option)?.choices.find((one) => one.value === value)
  if (offer && !choice) throw invalidInput(`The agent offers no ${option} "${value}".`)
  if (choice?.unasking && !mayStopAsking(rules.forSession(id)))
    throw new CoppiceError(
      'mode-needs-level',
      `In ${choice.name} the agent does not ask. That needs Bypass Approvals or Autopilot, and no approval rule of an administrator's.`,
    )
  log.append(id, { type: 'agent.chosen', option, value })
  rules.emit('changed')
  return log.get(id)
}

export function leavePlanMode(context: TargetsContext, session: Session): void {
  for (const { id, value, choices } of offerIn(session, context.log)?.options ?? []) {
    const working = choices.find((choice) => !choice.unasking && !isPlanMode(id, choice.value))
    if (working && isPlanMode(id, session.chat.choices?.[id] ?? value))
      chooseOption(context, session.id, id, working.value)
  }
}

function offerIn({ id, chat: { offeredAt } }: Session, log: SessionLog): AgentOffer | undefined {
  const [event] = offeredAt ? log.events(id, offeredAt - 1, 1) : []
  return event?.type === 'agent.offered' ? event.offer : undefined
}

export async function offerOf(
  context: TargetsContext,
  { target, id, repositoryId }: { target: string; id?: string; repositoryId?: string },
): Promise<AgentOffer> {
  const { log, targets } = context
  const session = id ? log.get(id) : undefined
  const cloud = findCloudTarget(targets, target)
  if (cloud) return cloudOffer(context, cloud.id, session?.workspace.repositoryId ?? repositoryId)
  const own = session?.chat.target === target ? offerIn(session, log) : undefined
  return own ?? targets.offer(target, async () => (await visits()).askOffer(context, target))
}

export async function pastConversations(
  context: TargetsContext,
  target: string,
  repositoryId: string,
): Promise<PastConversation[]> {
  const repository = context.repositories.get(repositoryId)
  requireTrust(repository)
  return (await visits()).listConversations(context, target, repository.path)
}

export async function importedHistory(
  context: TargetsContext,
  { path }: KnownRepository,
  { target = LOCAL, conversationId }: NewSession,
): Promise<SessionEvent[]> {
  if (!conversationId) return []
  if (isLocal(target)) throw invalidInput('Name the target that the conversation was held with.')
  const messages = await (await visits()).readConversation(context, target, path, conversationId)
  return [{ type: 'history.imported', from: context.targets.get(target).name, messages }]
}
