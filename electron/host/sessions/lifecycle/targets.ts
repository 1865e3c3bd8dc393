import { capabilitiesOf } from '#shared/capabilities.ts'
import { targetOf } from '#shared/chat.ts'
import { addressTo } from '#shared/chats.ts'
import type { NewSession } from '#shared/contract/sessions.ts'
import type { Handoff } from '#shared/contract/targets.ts'
import type { SessionEvent, SessionOrigin } from '#shared/events.ts'
import { CoppiceError, invalidInput } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { viewOf } from '#shared/session.ts'
import { type AgentOffer, isPlanMode, LOCAL, type PastConversation } from '#shared/target.ts'
import { isActive } from '#shared/task.ts'
import type { Providers } from '../../agents/models/providers.ts'
import type { Targets } from '../../agents/targets/targets.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { KnownRepository, RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Customizations } from '../../extensions/customizations/customizations.ts'
import { requireContainer } from '../../runtime/execution/container/definition.ts'
import type { RuleBook } from '../../runtime/policy/rule-book.ts'
import { mayStopAsking } from '../../runtime/policy/rules.ts'
import { requireUnarchived } from '../../workspace/checkpoints/preconditions.ts'
import { requireTrust } from '../../workspace/worktrees/repositories.ts'
import type { Composer } from '../turns/compose.ts'
import type { Messages } from '../turns/messages.ts'
import type { Scheduler } from '../turns/scheduler.ts'
import { cloudChoices, cloudOffer, findCloudTarget } from './cloud-choices.ts'
import { requireLocalTarget } from './placement.ts'
import { recallRun } from './recall.ts'

interface Context {
  log: SessionLog
  settings: Settings
  layout: DataLayout
  repositories: RepositoryTable
  rules: RuleBook
  customizations: Customizations
  providers: Providers
  targets: Targets
  scheduler: Scheduler
  composer: Composer
  messages: Messages
}

type Wanted = Pick<NewSession, 'target' | 'model' | 'choices' | 'container'>

const isLocal = (target = LOCAL) => target.toLowerCase() === LOCAL

// The protocol's library is loaded only when an agent program is first used.
const visits = () => import('../../agents/harnesses/acp/one-off.ts')

/** Chooses a session's target and that target's options, and hands the session to another. */
export class SessionTargets {
  readonly #context: Context

  constructor(context: Context) {
    this.#context = context
  }

  async choose(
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
    const { providers, targets, rules } = this.#context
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
        choices: await cloudChoices(this.#context, cloud, repository, picks),
      }
    }
    const { id } = container ? targets.get(target) : targets.installed(target)
    return { model: '', target: id, container, choices: model ? { ...choices, model } : choices }
  }

  async handOff(request: Handoff): Promise<Session> {
    const { log, targets } = this.#context
    const session = viewOf(log.get(request.id), request.chat)
    const { id } = session
    const { container } = session.workspace
    const repository = this.#context.repositories.get(session.workspace.repositoryId)
    // Whatever would refuse it comes first, so that it does not stop the agent.
    requireUnarchived(session)
    requireTrust(repository)
    const model = request.model ?? ((isLocal(request.target) && session.chat.model) || undefined)
    const { target = LOCAL, ...chosen } = await this.choose(repository, {
      ...request,
      model,
      container,
    })
    const name = target === LOCAL ? 'Local' : (findCloudTarget(targets, target) ?? targets.get(target)).name
    if (session.workspace.checkout && !session.workspace.onlyReads) requireLocalTarget(target)
    if (capabilitiesOf(target).remote && (session.chat.id || session.parts))
      throw invalidInput("A cloud target takes only a session's first chat, in one repository.")
    if (target === targetOf(session.chat)) throw invalidInput(`This session's target is already ${name}.`)
    const composed =
      request.text === undefined
        ? undefined
        : await this.#context.composer.compose(
            { ...session, chat: { target } },
            { text: request.text, model: request.model },
          )
    const queued = composed
      ? [...composed.notices, { type: 'message.queued' as const, message: composed.message }]
      : []
    const events: SessionEvent[] = [{ type: 'target.changed', target, name }]
    if (capabilitiesOf(target).chatModel) events.push({ type: 'model.changed', model: chosen.model })
    else if (chosen.choices?.model)
      events.push({ type: 'agent.chosen', option: 'model', value: chosen.choices.model })
    // Another chat has the turn, and goes on.
    if (session.chat.id !== log.get(id).chat.id) {
      log.append(id, ...addressTo(session, events))
      return queued[0]
        ? this.#context.messages.resume(viewOf(log.get(id), session.chat.id), undefined, ...queued)
        : log.get(id)
    }
    const unfinished = isActive(session) || session.status === 'failed'
    const wasCutShort = await recallRun(this.#context, id)
    await this.#context.scheduler.whileStopped(id, async () => log.append(id, ...events))
    const goesOn = queued.length > 0 || (unfinished && (wasCutShort || log.get(id).status !== 'review'))
    return goesOn ? this.#context.messages.resume(log.get(id), undefined, ...queued) : log.get(id)
  }

  chooseOption(id: string, option: string, value: string, chat?: string): Session {
    const { log, rules } = this.#context
    const session = viewOf(log.get(id), chat)
    const offer = offerIn(session, log)
    const choice = offer?.options.find((one) => one.id === option)?.choices.find((one) => one.value === value)
    if (offer && !choice) throw invalidInput(`The agent offers no ${option} "${value}".`)
    if (choice?.unasking && !mayStopAsking(rules.forSession(id)))
      throw new CoppiceError(
        'mode-needs-level',
        `In ${choice.name} the agent does not ask. That needs Bypass Approvals or Autopilot, and no approval rule of an administrator's.`,
      )
    log.append(id, ...addressTo(session, [{ type: 'agent.chosen', option, value }]))
    rules.emit('changed')
    return log.get(id)
  }

  leavePlanMode(session: Session): void {
    for (const { id, value, choices } of offerIn(session, this.#context.log)?.options ?? []) {
      const working = choices.find((choice) => !choice.unasking && !isPlanMode(id, choice.value))
      if (working && isPlanMode(id, session.chat.choices?.[id] ?? value))
        this.chooseOption(session.id, id, working.value, session.chat.id)
    }
  }

  async offerOf({
    target,
    id,
    repositoryId,
  }: {
    target: string
    id?: string
    repositoryId?: string
  }): Promise<AgentOffer> {
    const { log, targets } = this.#context
    const session = id ? log.get(id) : undefined
    const cloud = findCloudTarget(targets, target)
    if (cloud) return cloudOffer(this.#context, cloud.id, session?.workspace.repositoryId ?? repositoryId)
    const own = session?.chat.target === target ? offerIn(session, log) : undefined
    return own ?? targets.offer(target, async () => (await visits()).askOffer(this.#context, target))
  }

  async pastConversations(target: string, repositoryId: string): Promise<PastConversation[]> {
    const repository = this.#context.repositories.get(repositoryId)
    requireTrust(repository)
    return (await visits()).listConversations(this.#context, target, repository.path)
  }

  async importedHistory(
    { path }: KnownRepository,
    { target = LOCAL, conversationId }: NewSession,
  ): Promise<SessionEvent[]> {
    if (!conversationId) return []
    if (isLocal(target)) throw invalidInput('Name the target that the conversation was held with.')
    const messages = await (await visits()).readConversation(this.#context, target, path, conversationId)
    return [{ type: 'history.imported', from: this.#context.targets.get(target).name, messages }]
  }
}

function offerIn({ id, chat: { offeredAt } }: Session, log: SessionLog): AgentOffer | undefined {
  const [event] = offeredAt ? log.events(id, offeredAt - 1, 1) : []
  return event?.type === 'agent.offered' ? event.offer : undefined
}
