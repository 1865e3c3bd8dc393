// Who answers a message, with which model and tools: its slash command may have a say in each.
import type { Attachment } from '#shared/attachments.ts'
import type { Message, SessionEvent } from '#shared/events.ts'
import { AGENT, PLAN } from '#shared/local-agent.ts'
import type { Providers } from '../../agents/models/providers.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import type { Agent } from '../../extensions/customizations/agents.ts'
import type { Catalog } from '../../extensions/customizations/catalog.ts'

export interface ModelContext {
  settings: Settings
  repositories: RepositoryTable
  providers: Providers
}

interface Found {
  model?: string
  notices?: SessionEvent[]
}

const MODEL_SETTINGS = {
  plan: 'chat.planAgent.defaultModel',
  implement: 'github.copilot.chat.implementAgent.model',
} as const

export async function modelNamed({ providers }: ModelContext, names: string[], by: string): Promise<Found> {
  const model = await providers.findFirst(names)
  if (model || !names[0]) return { model }
  const text = `No provider has “${names.join('” or “')}”, which ${by} names, so the session's model is used`
  return { notices: [{ type: 'turn.steered', text }] }
}

export function modelInSettings(
  context: ModelContext,
  repositoryId: string,
  role: keyof typeof MODEL_SETTINGS,
): Promise<Found> {
  const key = MODEL_SETTINGS[role]
  const name = context.settings.layers(context.repositories.get(repositoryId)).get(key)
  return modelNamed(context, name ? [name] : [], key)
}

export function modelOfAgent(
  context: ModelContext,
  repositoryId: string,
  agent: Agent,
  after?: string,
): Promise<Found> {
  const role = agent.name === PLAN ? 'plan' : after === PLAN && agent.name === AGENT ? 'implement' : undefined
  return role && !agent.models[0]
    ? modelInSettings(context, repositoryId, role)
    : modelNamed(context, agent.models, agent.name)
}

export interface Addressed {
  picks: Pick<Message, 'agent' | 'agentModel' | 'model' | 'tools'>
  attachments: Attachment[]
  notices: SessionEvent[]
}

/** `current` is the agent that would answer. With `model`, the user has picked one. An agent program has models of its own. */
export async function address(
  context: ModelContext,
  catalog: Catalog,
  to: { repositoryId: string; current: string; chatModel: boolean },
  typed: { text: string; agent?: string; model?: string },
): Promise<Addressed> {
  const [, name = '', input = ''] = /^\s*\/(\S+)(.*)/s.exec(typed.text) ?? []
  const command = catalog.command(name)
  const prompt = command?.kind === 'prompt' ? command : undefined
  const picked = typed.agent ?? to.current
  // Ask and Plan could not use a prompt's tools.
  const needsAgent = prompt?.tools && catalog.findAgent(picked)?.scope === 'built-in'
  const agent = catalog.agent(prompt?.agent ?? (needsAgent ? AGENT : picked))
  const ofAgent =
    typed.model || !to.chatModel ? {} : await modelOfAgent(context, to.repositoryId, agent, to.current)
  const ofPrompt = prompt && to.chatModel ? await modelNamed(context, prompt.models, `/${name}`) : {}
  return {
    picks: { agent: agent.name, agentModel: ofAgent.model, model: ofPrompt.model, tools: prompt?.tools },
    attachments:
      command || catalog.serverPrompt(name, agent) ? [{ kind: 'command', name, input: input.trim() }] : [],
    notices: [...(agent.name === to.current ? [] : (ofAgent.notices ?? [])), ...(ofPrompt.notices ?? [])],
  }
}
