import { eventIterator, oc, type } from '@orpc/contract'
import { z } from 'zod'
import type { LoggedEvent } from '../events.ts'
import type { Session } from '../session.ts'
import { ofSession } from './common.ts'

const message = z.string().regex(/\S/, 'The message is empty.')

const newSession = z.object({
  repositoryId: z.string(),
  task: message,
  base: z.string().min(1).optional(),
  model: z.string().optional(),
})

export type NewSession = z.infer<typeof newSession>

const answer = ofSession.extend({
  /** The oldest approval when left out. */
  approvalId: z.string().optional(),
  allow: z.boolean(),
  feedback: z.string().optional(),
})

export type Answer = z.infer<typeof answer>

const session = type<Session>()

export const sessions = {
  start: oc.input(newSession).output(session),
  get: oc.input(ofSession).output(session),
  list: oc.output(type<Session[]>()),
  /** Every session, then those that changed. */
  watch: oc.output(eventIterator(type<Session[]>())),
  /** The events after `after`, then new ones as they come. The first batch may be empty. */
  events: oc.input(ofSession.extend({ after: z.int().min(0) })).output(eventIterator(type<LoggedEvent[]>())),
  /** Starts a turn, or queues the message behind the one that is running. */
  send: oc.input(ofSession.extend({ text: message, model: z.string().optional() })).output(session),
  withdraw: oc.input(ofSession.extend({ messageId: z.string() })).output(session),
  /** Carries on a turn that failed or was interrupted. */
  retry: oc.input(ofSession.extend({ model: z.string().optional() })).output(session),
  stop: oc.input(ofSession).output(session),
  answer: oc.input(answer).output(session),
}
