import { oc, type } from '@orpc/contract'
import { z } from 'zod'
import type { AgentDefinition, Exchange, Trace } from '../local-agent.ts'
import type { Session } from '../session.ts'
import { ofRepository, ofSession } from './common.ts'

export interface Completion {
  kind: 'file' | 'folder' | 'tool'
  name: string
  description?: string
}

/** `model` is the one that settings name for it. */
export type ListedAgent = AgentDefinition & { model?: string }

const implementation = ofSession.extend({
  /** Starts a new session on this target. When left out, this session goes on. */
  target: z.string().optional(),
})

export type Implementation = z.infer<typeof implementation>

export const agents = {
  list: oc.input(ofRepository).output(type<ListedAgent[]>()),
  /** What may follow a `#`. Paths are the session's, or with none, those of the repository's checkout. */
  complete: oc
    .input(ofRepository.extend({ id: z.string().optional(), query: z.string() }))
    .output(type<Completion[]>()),
}

export const plans = {
  /** Empty if there is none. */
  get: oc.input(ofSession).output(type<string>()),
  /** Returns the session that does the work. */
  implement: oc.input(implementation).output(type<Session>()),
  openInEditor: oc.input(ofSession).output(type<void>()),
}

export const debug = {
  /** Those that were recorded after the event `after`. */
  exchanges: oc
    .input(ofSession.extend({ after: z.int().min(0).optional() }))
    .output(type<(Exchange & { seq: number; at: number })[]>()),
  trace: oc.input(ofSession.extend({ exchangeId: z.string() })).output(type<Trace>()),
}
