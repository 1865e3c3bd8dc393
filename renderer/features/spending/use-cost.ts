import { useState } from 'react'
import type { Session } from '#shared/session.ts'
import { costOf, describeCost, type Spent } from '#shared/spending.ts'
import { useHost } from '../../state/host-state.ts'
import { useSubscription } from '../../state/use-subscription.ts'

/** Empty while nothing has been used. */
export function useCost(spent: Spent = {}): string {
  return useHost(({ overview }) =>
    Object.keys(spent).length > 0 ? describeCost(costOf(spent, overview?.profiles ?? {})) : '',
  )
}

/** Coppice's own figure, and the one that an agent program gives. */
export function useSessionCost({ spent, meter }: Session): string {
  const reported = meter?.cost?.amount ? `${meter.cost.amount.toFixed(2)} ${meter.cost.currency}` : ''
  return [useCost(spent), reported].filter(Boolean).join(' + ')
}

export function useSpendingDays(): { day: string; spent: Spent }[] {
  const [days, setDays] = useState<{ day: string; spent: Spent }[]>([])
  useSubscription('', async (client, signal) => {
    for await (const latest of await client.models.spending(undefined, { signal })) setDays(latest)
  })
  return days
}
