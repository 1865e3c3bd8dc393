// Picks the model for a request, and tries again when one fails.

import { setTimeout as sleep } from 'node:timers/promises'
import { AUTO } from '#shared/local-agent.ts'
import { toProblem } from '#shared/problem.ts'
import { TOUR_MODEL } from '#shared/tour.ts'
import { pickModel } from '../../models/auto.ts'
import { Refusal } from '../../models/failures.ts'
import { stayWithinCaps } from '../caps.ts'
import { Postponement } from '../harness.ts'
import { waitOutOutage, watchForSleep } from './outage.ts'
import type { Drafter, Run } from './run.ts'

/** Nothing of a reply has come, so every permission level tries these again. */
const UNANSWERED = new Map([
  ['model-server-error', 'The provider had an error'],
  ['model-rate-limited', 'The provider is limiting requests'],
  ['model-unreachable', 'The provider could not be reached'],
])

const SPOILED = new Map([
  ['model-stream-broken', 'The reply broke off'],
  ['model-stalled', 'The reply stalled'],
  ['model-reply-cut', 'The reply was cut'],
  ['model-reply-empty', 'The reply was empty'],
])

const DEFAULT_RETRIES = 2
const FIRST_DELAY_MS = 1000
/** For longer than this, the session gives up its place and waits in the queue. */
const LONGEST_DELAY_MS = 60_000
const REST_MS = 5 * 60_000

export interface Work {
  /** A summary, or the step of a subagent or of Ask. */
  light: boolean
  tokens: number
}

export async function modelFor(run: Drafter, work: Work): Promise<{ model: string; reason?: string }> {
  const { providers, resting } = run.context
  const chosen = run.choice.model
  if (chosen !== AUTO) return { model: chosen }
  const candidates = (await providers.autoCandidates()).map((model) => ({
    model,
    ...providers.factsOf(model),
    resting: (resting.get(model) ?? 0) > Date.now(),
  }))
  return pickModel(candidates, work) ?? { model: chosen }
}

export async function withRetries<Result>(
  run: Run,
  work: Work,
  attempt: (model: string) => Promise<Result>,
): Promise<Result> {
  const { resting } = run.context
  const failures = new Map<string, unknown>()
  const hasSlept = watchForSleep()
  let pick = await modelFor(run, work)
  for (let retry = 1; ; ) {
    const { model, reason } = pick
    await stayWithinCaps(run.context, run.turn, run.shared, model === TOUR_MODEL ? undefined : model)
    if (reason && model !== run.picked) run.turn.emit({ type: 'model.picked', model, reason })
    run.picked = model
    try {
      const result = await attempt(model)
      resting.delete(model)
      return result
    } catch (error) {
      run.turn.signal.throwIfAborted()
      const { code } = toProblem(error)
      if (!/^(model|key)-/.test(code) || code === 'model-context-full') throw error
      failures.set(model, error)
      if (reason) resting.set(model, Date.now() + Math.max(REST_MS, delayAsked(error) ?? 0))
      pick = await modelFor(run, work)
      if (!failures.has(pick.model)) continue
      const [soonest = model, cause] =
        [...failures].sort(([, a], [, b]) => timeToWait(a) - timeToWait(b))[0] ?? []
      pick = { model: soonest, reason: reason && 'all have failed, and it can be tried first' }
      await waitToRetry(run, cause, retry++).catch(async (ending) => {
        await waitOutOutage(run, soonest, ending, hasSlept())
        throw ending
      })
    }
  }
}

function timeToWait(error: unknown): number {
  const { code } = toProblem(error)
  const mayPass = UNANSWERED.has(code) || SPOILED.has(code)
  return mayPass ? (delayAsked(error) ?? 0) : Number.MAX_VALUE
}

const delayAsked = (error: unknown) => (error instanceof Refusal ? error.retryAfterMs : undefined)

/** Throws `error` if it is not to be tried again. */
async function waitToRetry({ turn }: Run, error: unknown, retry: number): Promise<void> {
  const { level, settings } = turn.rules()
  const { code, message } = toProblem(error)
  const most = level === 'default' ? DEFAULT_RETRIES : settings.get('coppice.limits.modelRetries')
  const cause = UNANSWERED.get(code) ?? (level === 'default' ? undefined : SPOILED.get(code))
  if (!cause || retry > most) throw error
  const asked = delayAsked(error)
  if (asked !== undefined && asked > LONGEST_DELAY_MS) throw new Postponement(Date.now() + asked, message)
  const wait = asked ? `, in ${Math.ceil(asked / 1000)} s as it asks` : ''
  turn.emit({ type: 'turn.steered', text: `${cause}. Retry ${retry} of ${most}${wait}` })
  await sleep(asked ?? Math.min(FIRST_DELAY_MS * 4 ** (retry - 1), LONGEST_DELAY_MS), undefined, {
    signal: turn.signal,
  })
}
