import type { Session } from '#shared/session.ts'
import { costOf, dollars } from '#shared/spending.ts'
import { today } from '#shared/words.ts'
import type { SessionLog } from '../../../base/store/session-log.ts'
import { askToGoOn } from './continue-prompts.ts'
import type { Caller } from './run.ts'

const SESSION_CAP = 'coppice.limits.sessionDollars'
const CAPS = [SESSION_CAP, 'coppice.limits.dailyDollars'] as const

const NO_CAP = Number.POSITIVE_INFINITY

/** The session that the user started, and every one that an agent has started under it. They share one cap. */
function familyOf(log: SessionLog, session: Session): [Session, ...Session[]] {
  const parent = log.find(session.parentId ?? '')
  if (parent) return familyOf(log, parent)
  const family: [Session, ...Session[]] = [session]
  for (const member of family) family.push(...log.list().filter(({ parentId }) => parentId === member.id))
  return family
}

function reachedCap({ turn, context: { log, settings, spending } }: Caller) {
  const family = familyOf(log, turn.latest())
  const [{ id: payer, allowances, capDollars }] = family
  for (const key of CAPS) {
    const limit = Math.min(settings.get(key) ?? NO_CAP, (key === SESSION_CAP && capDollars) || NO_CAP)
    if (limit === NO_CAP) continue
    const [cap, tokens] =
      key === SESSION_CAP ? ['session', family.map((one) => one.spent)] : [today(), [spending.ofDay(today())]]
    const spent = tokens.reduce((sum, some) => sum + costOf(some, settings.get('coppice.models')).dollars, 0)
    if (spent >= Math.max(limit, allowances?.[cap] ?? 0))
      return {
        key: limit === settings.get(key) ? key : "the automation's",
        cap,
        limit,
        spent,
        payer,
        isShared: family.length > 1,
      }
  }
  return undefined
}

/** Asked before every request, so a cap is passed by no more than the requests under way. */
export async function stayWithinCaps(by: Caller): Promise<void> {
  const { turn, context, shared } = by
  for (let reached = reachedCap(by); reached; reached = reachedCap(by)) {
    const { key, cap, limit, spent, payer, isShared } = reached
    const ask = async () => {
      const cause = `${cap === 'session' ? (isShared ? 'This session and those that share its cap have' : 'This session has') : "Today's sessions have"} spent ${dollars(spent)}, and the cap is ${dollars(limit)}`
      const reason = `Going on lets it spend ${dollars(limit)} more. The cap is ${key}.`
      if (await askToGoOn(turn, { steps: 0, cause }, reason, () => reachedCap(by)?.cap === cap))
        context.log.append(payer, { type: 'cap.passed', cap, upTo: spent + limit })
      shared.capQuestion = undefined
    }
    shared.capQuestion ??= ask()
    await shared.capQuestion
  }
}

export function warnIfUncapped({ turn, context: { settings } }: Caller, model: string): void {
  const isCapped = turn.session.capDollars || CAPS.some((key) => settings.get(key) !== undefined)
  if (!isCapped || settings.get('coppice.models')[model]?.price) return
  const text = `${model} has no price, so the spending cap does not count it`
  if (!turn.events().some((event) => event.type === 'turn.steered' && event.text === text))
    turn.emit({ type: 'turn.steered', text })
}
