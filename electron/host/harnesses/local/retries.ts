// The higher permission levels try a failed reply again.
import { setTimeout as sleep } from 'node:timers/promises'
import { toProblem } from '#shared/problem.ts'
import type { Turn } from '../harness.ts'

/** Failures that may pass, as against a wrong key or a full context. */
const PASSING = new Map([
  ['model-server-error', 'The provider had an error'],
  ['model-rate-limited', 'The provider is limiting requests'],
  ['model-unreachable', 'The provider could not be reached'],
  ['model-stream-broken', 'The reply broke off'],
  ['model-reply-cut', 'The reply was cut'],
  ['model-reply-empty', 'The reply was empty'],
])

const FIRST_DELAY_MS = 1000
const LONGEST_DELAY_MS = 60_000

export async function withRetries<Result>(turn: Turn, attempt: () => Promise<Result>): Promise<Result> {
  for (let retry = 1; ; retry++) {
    try {
      return await attempt()
    } catch (error) {
      const { level, settings } = turn.rules()
      const most = settings.get('coppice.limits.modelRetries')
      const cause = PASSING.get(toProblem(error).code)
      if (level === 'default' || !cause || retry > most) throw error
      turn.emit({ type: 'turn.steered', text: `${cause}. Retry ${retry} of ${most}` })
      await sleep(Math.min(FIRST_DELAY_MS * 4 ** (retry - 1), LONGEST_DELAY_MS), undefined, {
        signal: turn.signal,
      })
    }
  }
}
