// `Effort`, `ContextUse` and `Exchange` are stored in users' databases.
import { capabilitiesOf } from './capabilities.ts'
import type { Handoff } from './customization.ts'
import type { Usage } from './spending.ts'
import type { AgentCommand } from './target.ts'

/** In place of PROVIDER/ID: Coppice picks for each request. */
export const AUTO = 'auto'

export const AGENT = 'Agent'
export const PLAN = 'Plan'
export const ASK = 'Ask'

export const efforts = ['default', 'none', 'low', 'medium', 'high', 'max'] as const

export type Effort = (typeof efforts)[number]

const localCommands: AgentCommand[] = [
  { name: 'plan', hint: 'task', description: 'Research and plan, changing no code' },
  { name: 'ask', hint: 'question', description: 'Answer, changing no code' },
  { name: 'compact', hint: 'what to keep', description: 'Summarize the conversation to free the context' },
]

/** Coppice's own. An agent program summarizes with a command of its own. */
export function commandsFor(target?: string): AgentCommand[] {
  const { agentPerMessage, requestsRecorded } = capabilitiesOf(target)
  return localCommands.filter(({ name }) => (name === 'compact' ? requestsRecorded : agentPerMessage))
}

/** The contents of an `.agent.md` file. */
export interface AgentDefinition {
  name: string
  description: string
  argumentHint?: string
  /** References to tools and sets of them. All tools, when left out. */
  tools?: string[]
  disallowedTools?: string[]
  /** Display names or ids. The first that a provider has is used. */
  models: string[]
  /** Those that it may run as subagents. Any that is `delegable`, when left out. */
  agents?: string[]
  /** It starts with these loaded. */
  skills?: string[]
  target?: 'vscode' | 'github-copilot'
  /** The picker offers it. */
  userInvocable: boolean
  /** Other agents may run it as a subagent. */
  delegable: boolean
  handoffs: Handoff[]
  instructions: string
  path: string
  source: string
}

export const contextParts = {
  instructions: 'Instructions',
  memory: 'Memory and insights',
  tools: 'Tool definitions',
  summary: 'Summary of earlier work',
  messages: 'Messages',
  results: 'Tool results',
}

export type ContextParts = Partial<Record<keyof typeof contextParts, number>>

export interface ContextUse {
  used: number
  /** 0 while it is not known. */
  size: number
  /** Estimated shares of `used`. */
  parts?: ContextParts
}

/** One HTTP request to a model. */
export interface Exchange {
  id: string
  model: string
  purpose: 'step' | 'subagent' | 'summary' | 'embedding' | 'draft' | 'editor' | 'review' | 'title' | 'aside'
  /** The calls of the subagents that it was made in, outermost first. */
  within?: string[]
  status?: number
  failed?: true
  durationMs: number
  usage?: Usage
}

export interface HttpMessage {
  headers: Record<string, string>
  body: string
}

export interface Trace {
  request: HttpMessage & { method: string; url: string }
  response?: HttpMessage & { status: number }
}

export const modelId = (model: string) => (model === AUTO ? 'Auto' : model.replace(/^[^/]+\//, ''))
