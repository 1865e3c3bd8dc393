import type { Session } from '#shared/session.ts'
import { costOf, describeCost, type ModelFacts, type Spent } from '#shared/spending.ts'
import { overviewOf, useHost, useOverview } from '../../state/host-state.ts'
import { useHostQuery, useHostStream } from '../../state/queries.ts'

/** At the prices of the session's machine, or else the page's. Empty while nothing has been used. */
export function useCost(spent: Spent = {}, session?: Session): string {
  return useHost((state) =>
    Object.keys(spent).length > 0
      ? describeCost(costOf(spent, overviewOf(state, (session ?? state).machine)?.facts ?? {}))
      : '',
  )
}

/** With what an agent reports in another currency, such as credits. */
export function useSessionCost(session: Session): string {
  const { spent } = session
  const { meter } = session.chat
  const isCounted = Object.values(spent ?? {}).some(({ dollars }) => dollars)
  const reported =
    meter?.cost?.amount && !isCounted ? `${meter.cost.amount.toFixed(2)} ${meter.cost.currency}` : ''
  return [useCost(spent, session), reported].filter(Boolean).join(' + ')
}

export function useSpendingDays(): { day: string; spent: Spent }[] {
  return useHostStream((api) => api.models.spending.experimental_liveOptions()) ?? []
}

export function useModelFacts(model = ''): ModelFacts | undefined {
  const { revision } = useOverview()
  return useHostQuery((api) => api.models.facts.queryOptions({ input: { model } }), { version: revision })
    .data
}
