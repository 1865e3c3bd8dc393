import { basename } from 'node:path'
import { z } from 'zod'
import type { AgentDefinition } from '#shared/local-agent.ts'
import { type Hook, loadHooks } from './hooks.ts'
import { loadServers, type ServerDefinition } from './servers.ts'
import { hint, type Loaded, list, oneOrMore, type Source, text } from './source.ts'

export interface Agent extends Loaded<'agent'>, Omit<AgentDefinition, 'description'> {
  description: string
  hooks: Hook[]
  servers: ServerDefinition[]
}

const handoff = {
  label: text,
  agent: text,
  prompt: text,
  send: z.boolean(),
  model: text,
}

const shape = {
  name: text,
  description: text,
  'argument-hint': hint,
  tools: list,
  disallowedTools: list,
  model: oneOrMore,
  agents: list,
  skills: list,
  'user-invocable': z.boolean(),
  'user-invokable': z.boolean(),
  'disable-model-invocation': z.boolean(),
  infer: z.boolean(),
  target: z.enum(['vscode', 'github-copilot']),
  handoffs: z.array(z.unknown()),
}

const READ_APART = ['hooks', 'mcp-servers', 'mcpServers']
/** They mean something to other programs. */
const FOREIGN = ['model-policy', 'reasoning-effort', 'github', 'permissionMode', 'memory', 'maxTurns']

/** `inherit` is Claude's word for the session's model. */
export const modelsOf = (models: string[] = []) => models.filter((model) => model !== 'inherit')

export function loadAgent(source: Source): Agent {
  const fields = source.fields(shape, [], [...READ_APART, ...FOREIGN, 'metadata', 'color'])
  const name = fields.name?.trim() || basename(source.path).replace(/(\.agent|\.chatmode)?\.md$/, '')
  // A list that cannot be read must not come to mean everything.
  const closed = (...keys: string[]) => (keys.some((key) => fields.invalid.includes(key)) ? [] : undefined)
  const ignored = FOREIGN.filter((key) => source.at([key]) !== undefined)
  return {
    ...source.item('agent', name),
    description: fields.description ?? '',
    argumentHint: fields['argument-hint'],
    target: fields.target,
    tools: closed('tools', 'disallowedTools') ?? fields.tools,
    disallowedTools: fields.disallowedTools,
    models: modelsOf(fields.model),
    agents: closed('agents') ?? (fields.agents?.includes('*') ? undefined : fields.agents),
    skills: fields.skills,
    userInvocable: fields['user-invocable'] ?? fields['user-invokable'] ?? true,
    delegable: !(fields['disable-model-invocation'] ?? fields.infer === false),
    handoffs: (fields.handoffs ?? []).flatMap((_, index) => {
      const {
        label,
        agent,
        prompt = '',
        send,
        model,
      } = source.fields(handoff, ['handoffs', index], ['showContinueOn'])
      if (label && agent) return { label, agent, prompt, send, model }
      source.report(
        'error',
        ['handoffs', index],
        `This handoff has no ${label ? 'agent' : 'label'}, so it gets no button.`,
      )
      return []
    }),
    hooks: loadHooks(source, ['hooks']).map((hook) => ({ ...hook, agent: name })),
    servers: ['mcp-servers', 'mcpServers']
      .flatMap((key) => loadServers(source, [key]))
      .map((server) => ({ ...server, agent: name })),
    notes: ignored.length > 0 ? [`Coppice does not use ${ignored.join(', ')}.`] : [],
    instructions: source.document.body,
    source: source.document.text,
  }
}
