// Starts an agent program with no session, to ask what it offers or remembers, or one question.

import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { methods } from '@agentclientprotocol/sdk/unstable'
import { type Chat, targetOf } from '#shared/chat.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { AgentOffer, PastConversation, PastMessage } from '#shared/target.ts'
import { shorten } from '#shared/words.ts'
import { platform } from '../../../base/platform/index.ts'
import { maskSecrets } from '../../../base/secrets/mask.ts'
import type { Settings } from '../../../base/settings/settings.ts'
import { newId } from '../../../base/store/ids.ts'
import type { DataLayout } from '../../../base/store/layout.ts'
import { commandEnvironment } from '../../../runtime/execution/environment.ts'
import { startSandbox } from '../../../runtime/execution/sandbox.ts'
import { noAccess } from '../../../runtime/execution/sandbox-access.ts'
import { startPlainSupervisor } from '../../../runtime/execution/supervisor.ts'
import { decideHost } from '../../../runtime/policy/network.ts'
import type { RuleBook } from '../../../runtime/policy/rule-book.ts'
import { removeFolder } from '../../../workspace/worktrees/remove.ts'
import { prepareHome, withPrograms } from '../../targets/home.ts'
import { launchConfigFor } from '../../targets/launch-config.ts'
import type { Targets } from '../../targets/targets.ts'
import { Agent } from './agent.ts'
import { textOf } from './call.ts'
import { containmentOf } from './containment.ts'
import { applyChoices } from './modes.ts'

export interface OneOffContext {
  settings: Settings
  layout: DataLayout
  rules: RuleBook
  targets: Targets
}

const MOST_CONVERSATIONS = 200

export function askOffer(context: OneOffContext, target: string): Promise<AgentOffer> {
  return visit(context, target, undefined, async (agent, folder) => {
    await agent.begin(folder)
    await applyChoices(agent, {}, context.rules.forCheckout({ path: folder, trusted: false }))
    await agent.commands()
    return agent.offer
  })
}

/** In an empty folder, and with every permission refused. */
export function askOnce(
  context: OneOffContext,
  chat: Chat,
  text: string,
  signal?: AbortSignal,
): Promise<string> {
  return visit(context, targetOf(chat), undefined, async (agent, folder) => {
    await agent.begin(folder)
    const { model } = chat.choices ?? {}
    await applyChoices(
      agent,
      model ? { model } : {},
      context.rules.forCheckout({ path: folder, trusted: false }),
    )
    let answer = ''
    agent.sink = {
      update(update) {
        if (update.sessionUpdate === 'agent_message_chunk') answer += textOf(update.content)
      },
    }
    signal?.addEventListener('abort', () => agent.cancel())
    await agent.prompt([{ type: 'text', text }])
    return maskSecrets(answer.trim())
  })
}

/** Starts it as a session would, and says what held it. */
export const tryAgent = (context: OneOffContext, target: string) =>
  visit(context, target, undefined, async ({ containment }) => containment)

export function listConversations(
  context: OneOffContext,
  target: string,
  cwd: string,
): Promise<PastConversation[]> {
  return visit(context, target, cwd, async (agent) => {
    if (!agent.capabilities.sessionCapabilities?.list) throw cannotList(agent)
    const found: PastConversation[] = []
    let cursor: string | undefined
    for (let page = 0; page < MOST_CONVERSATIONS && found.length < MOST_CONVERSATIONS; page++) {
      const listed = await agent.connection.ask((to) =>
        to.request(methods.agent.session.list, { cwd, cursor }),
      )
      for (const { sessionId: id, title, updatedAt } of listed.sessions.filter((one) => one.cwd === cwd))
        found.push({
          id,
          title: shorten(title || id, 200),
          updatedAt: Date.parse(updatedAt ?? '') || undefined,
        })
      cursor = listed.nextCursor ?? undefined
      if (!cursor) break
    }
    return found.sort((a, b) => (b.updatedAt ?? 0) - (a.updatedAt ?? 0))
  })
}

export function readConversation(
  context: OneOffContext,
  target: string,
  cwd: string,
  id: string,
): Promise<PastMessage[]> {
  return visit(context, target, cwd, async (agent) => {
    const messages: PastMessage[] = []
    agent.sink = {
      update(update) {
        if (update.sessionUpdate === 'tool_call')
          messages.push({ role: 'tool', text: shorten(update.title, 300) })
        if (update.sessionUpdate !== 'user_message_chunk' && update.sessionUpdate !== 'agent_message_chunk')
          return
        const role = update.sessionUpdate === 'user_message_chunk' ? 'user' : 'agent'
        const last = messages.at(-1)
        if (last?.role === role) last.text += textOf(update.content)
        else messages.push({ role, text: textOf(update.content) })
      },
    }
    const loaded = await agent.reopen(cwd, id, true).catch((error) => {
      if (error.code !== 'agent-failed') throw error
      const message = `${agent.target.name} could not open the conversation "${id}". \`coppice conversations ${target}\` lists them.`
      throw new CoppiceError('conversation-not-found', message, error.message)
    })
    if (!loaded) throw cannotList(agent)
    return messages.map(({ role, text }) => ({ role, text: maskSecrets(text) }))
  })
}

const cannotList = ({ target }: Agent) =>
  new CoppiceError('agent-cannot-list', `${target.name} cannot list its past conversations.`)

/** With a `checkout`, it sees that and the user's past conversations. It never sees their login. */
async function visit<Result>(
  { targets, rules: book, settings, layout }: OneOffContext,
  id: string,
  checkout: string | undefined,
  work: (agent: Agent, folder: string) => Promise<Result>,
): Promise<Result> {
  const target = targets.installed(id)
  const root = join(layout.visits, newId())
  const [cwd, home, scratch] = ['folder', 'home', 'tmp'].map((name) => join(root, name)) as [
    string,
    string,
    string,
  ]
  const rules = book.forCheckout({ path: cwd, trusted: false })
  const containment = containmentOf(target, rules)
  await using cleanup = new AsyncDisposableStack()
  await mkdir(cwd, { recursive: true })
  cleanup.defer(() => removeFolder(root))
  const logins = targets.loginQueue(id)
  cleanup.use(await logins.enter())
  const launchConfig = await launchConfigFor(target, home, containment)
  const history = checkout ? await target.recipe?.history?.(home, checkout) : undefined
  const links = { ...launchConfig.home.links, ...history }
  await prepareHome(home, { ...launchConfig.home, links })
  // An agent opens a conversation for writing to load it.
  launchConfig.reach.writable.push(...Object.values(history ?? {}))
  const supervisor =
    containment === 'sandbox'
      ? await startSandbox({
          dataFolder: layout.home,
          scratch,
          readable: checkout ? [checkout] : [],
          writable: [cwd, scratch],
          frozen: [],
          access: {
            ...noAccess,
            ownSockets: rules.settings.get('coppice.sandbox.ownSockets'),
            agent: launchConfig.reach,
          },
          env: commandEnvironment(settings, 'sandbox'),
          mayReach: async (destination) =>
            decideHost(destination, { ...rules, agent: launchConfig.reach }).decision === 'allow',
        })
      : await startPlainSupervisor(commandEnvironment(settings, 'outside'))
  cleanup.defer(() => supervisor.stop())
  cleanup.defer(() => logins.renewalEnded())
  if (containment === 'sandbox' && platform.sandbox.ownNetwork)
    for (const port of launchConfig.reach.ports) await supervisor.relayPort(port)
  const launch = {
    argv: withPrograms(home, launchConfig.home, target.argv),
    cwd: checkout ?? cwd,
    env: launchConfig.env,
  }
  const agent = new Agent(
    target,
    containment,
    supervisor,
    launch,
    settings.get('coppice.limits.agentSilenceSeconds'),
  )
  await agent.greet()
  return await work(agent, cwd)
}
