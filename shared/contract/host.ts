import { eventIterator, oc, type } from '@orpc/contract'
import type { Problem } from '../problem.ts'
import type { Provider } from '../providers.ts'
import type { Repository } from './repositories.ts'

export interface Overview {
  repositories: Repository[]
  providers: Provider[]
  defaultModel?: string
  sandbox: { mode: 'on' | 'allowNetwork' | 'off'; problem?: Problem }
  settingsFile: string
  settingsProblem?: Problem
}

export interface Finding {
  name: string
  ok: boolean
  detail: string
}

export const host = {
  /** The current overview, then a new one whenever it changes. */
  watch: oc.output(eventIterator(type<Overview>())),
  doctor: oc.output(type<Finding[]>()),
  shutdown: oc.output(type<void>()),
}
