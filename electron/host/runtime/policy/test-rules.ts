import type { Permit } from '#shared/permissions.ts'
import type { SettingSource } from '#shared/settings.ts'
import { type Layer, Layers } from '../../base/settings/layers.ts'
import { type Rules, sandboxMode } from './rules.ts'

type Options = Partial<Record<SettingSource, Layer['values']>> &
  Partial<Pick<Rules, 'level' | 'folders'>> & { permits?: Permit[] }

/** For tests. */
export function rulesWith({ level = 'default', folders, permits = [], ...layers }: Options = {}): Rules {
  const settings = new Layers(
    Object.entries(layers).map(([source, values]) => ({ source: source as SettingSource, values })),
  )
  return {
    settings,
    level,
    sandbox: sandboxMode(settings),
    grants: permits.map((permit) => ({ id: '', scope: 'session', owner: '', permit, createdAt: 0 })),
    folders: {
      data: '/data',
      worktree: '/data/trees/a',
      scratch: '/data/a/tmp',
      output: '/data/a/output',
      ...folders,
    },
  }
}
