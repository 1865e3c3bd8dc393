import { CoppiceError } from '#shared/problem.ts'
import { type Containment, isConfined } from '#shared/target.ts'
import { mayWaiveSandbox, type Rules } from '../../../runtime/policy/rules.ts'
import type { KnownTarget } from '../../targets/targets.ts'

export function containmentOf(
  { name, recipe, setting }: KnownTarget,
  { sandbox, container, settings }: Rules,
): Containment {
  if (container) return 'container'
  if (setting.sandbox !== 'own') return sandbox !== 'off' ? 'sandbox' : recipe?.hasSandbox ? 'own' : 'none'
  if (sandbox === 'off' || mayWaiveSandbox(settings)) return 'own'
  throw new CoppiceError(
    'setting-locked',
    `Your administrator's policy does not let ${name} run outside Coppice's sandbox. Remove "sandbox" from its entry in coppice.targets.`,
  )
}

export const placeFor = (containment: Containment) => (isConfined(containment) ? containment : 'outside')
