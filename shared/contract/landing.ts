import { eventIterator, type } from '@orpc/contract'
import { z } from 'zod'
import type { CheckResult, CheckSettings } from '../checks.ts'
import { type Collision, type CollisionSummary, mergeMethods, type Overlap, type Trial } from '../landing.ts'
import { ofRepository, ofSession } from './common.ts'
import { allow, skipHooks } from './delivery.ts'
import type { Lag } from './repositories.ts'
import {
  byRepository,
  byRepositoryOrHere,
  bySession,
  bySessions,
  bySessionWithBase,
  here,
  session,
  sessionList,
} from './routes.ts'
import { newSession } from './sessions.ts'

export interface Updated {
  from: string
  changed: boolean
  /** The agent has been asked to resolve these. */
  conflicts: string[]
  /** The base itself is behind. */
  lag?: Lag
}

export interface Landed {
  commit?: string
  pullRequests: { url?: string; number?: number }[]
}

export interface FilePatch {
  path: string
  /** Empty for a binary or a very large file. */
  diff: string
}

export interface ForgeItem {
  url: string
  number: number
  title: string
  isPullRequest: boolean
}

const several = z.object({ ids: z.array(z.string().min(1)).min(1, 'Pick a session to land.') })

const trialRequest = several.extend({ acceptedOnly: z.boolean().optional() })

export type TrialRequest = z.infer<typeof trialRequest>

const landingRequest = trialRequest.extend({
  /** Each session's tree that was tried, by its id. */
  trees: z.record(z.string(), z.string()).optional(),
  allow,
  method: z.enum([...mergeMethods, 'pull-requests']),
  tested: z.object({ tip: z.string(), tree: z.string() }).optional(),
  skipHooks,
})

export type Landing = z.infer<typeof landingRequest>

const WAYS = 'A task can be tried 2 to 10 ways.'
const way = { target: true, model: true, usualModel: true, choices: true, agent: true, effort: true } as const
const attempts = newSession
  .omit({ ...way, conversationId: true })
  .extend({ ways: z.array(newSession.pick(way)).min(2, WAYS).max(10, WAYS) })

export type Attempts = z.infer<typeof attempts>

export const checks = {
  settings: byRepository.input(ofRepository).output(type<CheckSettings & { suggested: string[] }>()),
  setSettings: byRepository
    .input(
      ofRepository.extend({
        commands: z.array(z.string()),
        whenTurnEnds: z.boolean(),
        fixAttempts: z.number(),
      }),
    )
    .output(type<void>()),
  /** Every run of the session, oldest first. */
  results: bySession.input(ofSession).output(type<(CheckResult & { output: string; at: number })[]>()),
  run: bySession.input(ofSession).output(session),
  /** Hands the agent the output of what fails, here and on the pull request. */
  fix: bySession.input(ofSession).output(session),
}

export const landing = {
  collisions: byRepositoryOrHere.input(ofRepository.partial()).output(type<Collision[]>()),
  collisionSummaries: here.output(type<CollisionSummary[]>()),
  collisionsOf: bySession.input(ofSession).output(type<Collision[]>()),
  /** The lines on which a session meets a later one, or its base branch. */
  overlaps: bySession.input(ofSession.extend({ other: z.string().optional() })).output(type<Overlap[]>()),
  /** A conflict is refused, unless the agent is to `resolve` it. */
  update: bySessionWithBase
    .input(ofSession.extend({ resolve: z.boolean().optional() }))
    .output(type<Updated>()),
  suggestOrder: bySessions.input(several).output(type<string[]>()),
  /** Its state after each step. Leaving the stream ends it. */
  trial: bySessions.input(trialRequest).output(eventIterator(type<Trial>())),
  /** A local merge lands all of them or none. */
  land: bySessions.input(landingRequest).output(type<Landed>()),
  startAttempts: byRepository.input(attempts).output(sessionList),
  /** Archives the task's other attempts, and returns them. */
  keep: bySessionWithBase.input(ofSession).output(sessionList),
  patches: bySessionWithBase.input(ofSession).output(type<FilePatch[]>()),
  /** The newest open issues and pull requests. */
  forgeItems: byRepository.input(ofRepository).output(type<ForgeItem[]>()),
}
