import { type } from '@orpc/contract'
import { z } from 'zod'
import type { Provenance, ToolChoices } from '../customization.ts'
import type { Completable } from '../form.ts'
import type { AgentDefinition, Exchange, Trace } from '../local-agent.ts'
import type { AgentCommand } from '../target.ts'
import { ofRepository, ofSession } from './common.ts'
import { byRepository, bySession, bySessionOrRepository, bySessionWithScreen, session } from './routes.ts'

export interface Completion {
  kind: 'file' | 'folder' | 'tool' | 'resource' | 'instructions'
  name: string
  label?: string
  description?: string
}

/** `model` is the one that its file or the settings name, and that a provider has. A handoff's is likewise as PROVIDER/ID. */
export type ListedAgent = AgentDefinition & Provenance & { model?: string }

export type ListedCommand = AgentCommand & { completes?: Completable; arguments?: string[] }

const implementation = ofSession.extend({
  /** Starts a new session on this target. When left out, this session goes on. */
  target: z.string().optional(),
})

export type Implementation = z.infer<typeof implementation>

export const agents = {
  list: byRepository.input(ofRepository).output(type<ListedAgent[]>()),
  /** Prompt files, skills and the prompts of MCP servers. */
  commands: byRepository.input(ofRepository).output(type<ListedCommand[]>()),
  tools: byRepository
    .input(ofRepository.extend({ agent: z.string().optional() }))
    .output(type<ToolChoices>()),
  /** Sends one of the handoffs of the session's agent. */
  handOff: bySession.input(ofSession.extend({ label: z.string() })).output(session),
  /** What may follow a `#`. Paths are the session's, or with none, those of the repository's checkout. */
  complete: bySessionOrRepository
    .input(ofRepository.extend({ id: z.string().optional(), query: z.string() }))
    .output(type<Completion[]>()),
}

export const plans = {
  /** Empty if there is none. */
  get: bySession.input(ofSession).output(type<string>()),
  /** Returns the session that does the work. */
  implement: bySession.input(implementation).output(session),
  openInEditor: bySessionWithScreen.input(ofSession).output(type<void>()),
}

export const debug = {
  /** Those that were recorded after the event `after`. */
  exchanges: bySession
    .input(ofSession.extend({ after: z.int().min(0).optional() }))
    .output(type<(Exchange & { seq: number; at: number })[]>()),
  trace: bySession.input(ofSession.extend({ exchangeId: z.string() })).output(type<Trace>()),
}
