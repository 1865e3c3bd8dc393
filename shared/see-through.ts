// These shapes are stored in users' databases.
import { z } from 'zod'
import type { Finding } from './finding.ts'
import { mergeMethods } from './landing.ts'

/** Turns and updates, before it stops for the user. */
export const MOST_ROUNDS = 5

export const seeThroughChoices = z.object({
  /** Otherwise each fix waits for the user's review. */
  push: z.boolean().default(false),
  /** With one, it merges once the forge allows. */
  merge: z.enum(mergeMethods).optional(),
})

export type SeeThroughChoices = z.infer<typeof seeThroughChoices>

export interface Round {
  kind: 'checks' | 'comments' | 'conflicts' | 'update'
  /** What it is about, such as the names of the checks. */
  subject: string
  /** When it began, the pull request's commit then, and the files that the agent was given. */
  at: number
  head: string
  tree: string
  /** The threads that the agent was given, in the order of their numbers. */
  threads?: string[]
}

export interface SeeThrough extends SeeThroughChoices {
  rounds: number
  /** Oldest first. */
  did: string[]
  /** Set from when a round begins until its result has been dealt with. */
  round?: Round
  /** What holds it up for now. It goes on by itself afterwards. */
  waiting?: string
  /** Only the user can end the wait. */
  needsUser?: boolean
  stopped?: string
  /** The pull request has been merged. */
  done?: boolean
  /** The agent's answers that have not been posted, by thread. */
  replies?: Record<string, string>
  /** An earlier commit had checks, so one that has none yet is not ready. */
  expectsChecks?: boolean
  /** The commit that it has handed to the forge's merge queue. */
  queued?: string
}

export const isSeeingThrough = (state?: SeeThrough) => !!state && !state.stopped && !state.done

export function describeSeeThrough({ did, waiting, needsUser, stopped, done }: SeeThrough): Finding {
  if (done) return { tone: 'good', text: 'It was seen through' }
  if (stopped) return { tone: 'bad', text: `Stopped seeing it through. ${stopped}` }
  if (waiting && needsUser) return { tone: 'warn', text: waiting }
  return { tone: 'plain', text: ['Seeing it through', did.at(-1), waiting].filter(Boolean).join('. ') }
}
