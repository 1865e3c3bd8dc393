import type { CheckSettings } from '#shared/checks.ts'
import type { Checkout, Settings } from './settings.ts'

export function checkSettings(settings: Settings, checkout: Checkout): CheckSettings {
  const layers = settings.layers(checkout)
  return {
    commands: [...new Set(layers.get('coppice.checks.commands'))],
    whenTurnEnds: layers.get('coppice.checks.whenTurnEnds'),
    fixAttempts: layers.get('coppice.checks.fixAttempts'),
  }
}

/** Saves only what differs, so that the rest goes on following the repository's file. */
export function setCheckSettings(settings: Settings, checkout: Checkout, wanted: CheckSettings): void {
  const changed = Object.entries(checkSettings(settings, checkout))
    .map(([name, value]) => [name, value, wanted[name as keyof CheckSettings]])
    .filter(([, now, next]) => JSON.stringify(now) !== JSON.stringify(next))
  settings.set(
    Object.fromEntries(changed.map(([name, , next]) => [`coppice.checks.${name}`, next])),
    checkout,
  )
}
