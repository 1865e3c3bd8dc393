// A provider that is lost, as over a sleep or a dropped network, is waited for. One that never answered is more likely misaddressed.

import { toProblem } from '#shared/problem.ts'
import { sum } from '../../models/tokens.ts'
import { Postponement } from '../harness.ts'
import type { Run } from './run.ts'

const FIRST_WAIT_MS = 5000
const LONGEST_WAIT_MS = 60_000
const SLEEP_MS = 10_000

/** Says whether the computer has slept since, which stops one of the two clocks. */
export function watchForSleep(): () => boolean {
  const drift = () => Date.now() - performance.now()
  const before = drift()
  return () => drift() - before > SLEEP_MS
}

/** Call with a failure that is about to end the turn. Throws, to have it run again later, if that is an outage. */
export async function waitOutOutage(
  { context, turn }: Run,
  model: string,
  error: unknown,
  slept: boolean,
): Promise<void> {
  const { code } = toProblem(error)
  if (code !== 'model-unreachable' && code !== 'model-stream-broken') return
  const [provider = ''] = model.split('/')
  const isGone = () =>
    context.providers.models(provider).then(
      () => false,
      (cause) => toProblem(cause).code === 'model-unreachable',
    )
  if (code === 'model-stream-broken' && !slept && !(await isGone())) return
  const events = context.log.eventsOfType(turn.session.id, 'model.replied', 'turn.postponed', 'turn.ended')
  const hasAnswered = events.some((event) => event.type === 'model.replied' && event.model === model)
  if (!hasAnswered && !slept && code === 'model-unreachable' && !turn.session.automation) return
  // The waits are added up, so that a night's sleep does not use up the limit.
  const waits = events
    .slice(events.findLastIndex(({ type }) => type !== 'turn.postponed') + 1)
    .map((event) => (event.type === 'turn.postponed' ? event.until - event.at : 0))
  if (sum(waits) >= context.settings.get('coppice.limits.offlineMinutes') * 60_000) return
  throw new Postponement(
    Date.now() + Math.min(FIRST_WAIT_MS * 2 ** waits.length, LONGEST_WAIT_MS),
    `The connection to ${provider} was lost.`,
    'Connection lost',
  )
}
