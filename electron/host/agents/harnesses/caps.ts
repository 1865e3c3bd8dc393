import type { Session } from '#shared/session.ts'
import { dollars } from '#shared/spending.ts'
import { today } from '#shared/words.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { SpendingTable } from '../../base/store/spending-table.ts'
import type { Providers } from '../models/providers.ts'
import { askToGoOn } from './go-on.ts'
import type { Outlook, Turn } from './harness.ts'

export interface CapContext {
  log: SessionLog
  settings: Settings
  spending: SpendingTable
  providers: Providers
}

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

function reachedCap({ log, settings, spending, providers }: CapContext, turn: Outlook) {
  const family = familyOf(log, turn.latest())
  const [{ id: payer, allowances, capDollars }] = family
  for (const key of CAPS) {
    const limit = Math.min(settings.get(key) ?? NO_CAP, (key === SESSION_CAP && capDollars) || NO_CAP)
    if (limit === NO_CAP) continue
    const [cap, tokens] =
      key === SESSION_CAP ? ['session', family.map((one) => one.spent)] : [today(), [spending.ofDay(today())]]
    const spent = tokens.reduce((sum, some) => sum + providers.cost(some), 0)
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

/** The question to ask before the next request, if there is one. */
function questionFor(context: CapContext, turn: Outlook, model?: string) {
  const unpriced = model && !context.providers.factsOf(model).price && model
  const { log, settings } = context
  const reached = reachedCap(context, turn)
  if (reached) {
    const { key, cap, limit, spent, payer, isShared } = reached
    const who =
      cap === 'session'
        ? isShared
          ? 'This session and those that share its cap have'
          : 'This session has'
        : "Today's sessions have"
    return {
      cause: `${who} spent ${dollars(spent)}, and the cap is ${dollars(limit)}`,
      reason: `Going on lets it spend ${dollars(limit)} more. The cap is ${key}.`,
      cap,
      payer,
      upTo: spent + limit,
    }
  }
  if (!unpriced) return undefined
  const [{ id: payer, allowances, capDollars }] = familyOf(log, turn.latest())
  const cap = `uncounted ${unpriced}`
  if (allowances?.[cap] || !(capDollars || CAPS.some((key) => settings.get(key) !== undefined)))
    return undefined
  return {
    cause: `${unpriced} has no price, so the spending cap cannot count it`,
    reason: 'Going on lets this session use it with no cap. You can set its price on the Spending page.',
    cap,
    payer,
    upTo: 1,
  }
}

export const isWithinCaps = (context: CapContext, turn: Outlook, model: string) =>
  !questionFor(context, turn, model)

/**
 * Call before every request, so that a cap is passed by no more than the requests under way. Subagents share one question.
 * `model` is the one about to be used, unless an agent program says itself what it has cost.
 */
export async function stayWithinCaps(
  context: CapContext,
  turn: Turn,
  shared: { capQuestion?: Promise<void> },
  model?: string,
): Promise<void> {
  const next = () => questionFor(context, turn, model)
  for (let question = next(); question; question = next()) {
    const { cause, reason, cap, payer, upTo } = question
    const ask = async () => {
      if (await askToGoOn(turn, { steps: 0, cause }, reason, () => next()?.cap === cap))
        context.log.append(payer, { type: 'cap.passed', cap, upTo })
      shared.capQuestion = undefined
    }
    shared.capQuestion ??= ask()
    await shared.capQuestion
  }
}
