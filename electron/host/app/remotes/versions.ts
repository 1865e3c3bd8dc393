import { CoppiceError } from '#shared/problem.ts'
import type { Greeting } from '#shared/remote.ts'

/** Releases that differ only in their last number have the same contract and events. */
const series = (version = '') => version.split('.').slice(0, 2).join('.')

export function requireSameSeries(name: string, own: string, { installed, running }: Greeting): void {
  const order = series(installed).localeCompare(series(own), 'en', { numeric: true })
  const both = `${name} has Coppice ${installed}, and this computer has ${own}.`
  const restart =
    'run `coppice shutdown` there. Agents that are working will be interrupted, and can be resumed.'
  const fix =
    order < 0
      ? `${both} Update it on ${name}, then ${restart}`
      : order > 0
        ? `${both} Update it on this computer.`
        : series(running) !== series(installed) &&
          `${name} has Coppice ${installed}, but its host is still ${running ?? 'an older one'}. To restart it, ${restart}`
  if (fix) throw new CoppiceError('remote-version', fix)
}
