import type { LoggedEvent } from './events.ts'

/**
 * The events that make up the conversation as it now stands. A restore sets aside everything back to its
 * checkpoint. Redo is a restore to the checkpoint taken just before, so the same walk serves both.
 */
export function currentEvents(events: LoggedEvent[]): LoggedEvent[] {
  const kept: LoggedEvent[] = []
  let skippingTo: string | undefined
  for (const event of events.toReversed()) {
    if (event.type === 'checkpoint.created' && event.checkpoint.id === skippingTo) skippingTo = undefined
    if (skippingTo) continue
    if (event.type === 'checkpoint.restored' && event.part !== 'files') skippingTo = event.checkpointId
    else kept.push(event)
  }
  return kept.reverse()
}
