import type { Session } from '#shared/session.ts'
import { costOf, describeCost, type Spent } from '#shared/spending.ts'
import { overviewOf, useHost } from '../../state/host-state.ts'
import { useHostStream } from '../../state/queries.ts'

/** At the prices of the session's machine, or else the page's. Empty while nothing has been used. */
export function useCost(spent: Spent = {}, session?: Session): string {
  return useHost((state) =>
    Object.keys(spent).length > 0
      ? describeCost(costOf(spent, overviewOf(state, (session ?? state).machine)?.profiles ?? {}))
      : '',
  )
}

/** Coppice's own figure, and the one that an agent program gives. */
export function useSessionCost(session: Session): string {
  const { spent } = session
  const { meter } = session.chat
  const reported = meter?.cost?.amount ? `${meter.cost.amount.toFixed(2)} ${meter.cost.currency}` : ''
  return [useCost(spent, session), reported].filter(Boolean).join(' + ')
}

export function useSpendingDays(): { day: string; spent: Spent }[] {
  return useHostStream((api) => api.models.spending.experimental_liveOptions()) ?? []
}
