import type { WorktreeSettings } from '#shared/worktree.ts'
import type { Layers } from './layers.ts'
import type { Checkout, Settings } from './settings.ts'

const KEYS = {
  branchPattern: 'coppice.branchPattern',
  includeFiles: 'git.worktreeIncludeFiles',
  setupCommand: 'coppice.setupCommand',
  teardownCommand: 'coppice.teardownCommand',
  variables: 'coppice.variables',
} as const

/** Variables may hold any secret, so a repository does not get to name them. */
export function passedVariables(layers: Layers): string[] {
  const sources = ['policy', 'repository', 'user'] as const
  return (sources.map((source) => layers.valueIn(source, KEYS.variables)).find(Boolean) ?? []) as string[]
}

export function worktreeSettings(
  settings: Settings,
  checkout: Checkout,
): WorktreeSettings & { fault?: string } {
  const layers = settings.layers(checkout)
  return {
    branchPattern: layers.get(KEYS.branchPattern),
    includeFiles: layers.get(KEYS.includeFiles) ?? [],
    setupCommand: layers.get(KEYS.setupCommand) ?? '',
    teardownCommand: layers.get(KEYS.teardownCommand) ?? '',
    variables: passedVariables(layers),
    fault: settings.workspaceFile(checkout)?.state.fault?.replace(/^line/, 'Line'),
  }
}

/** Saves only what differs, so that the rest goes on following the repository's file. */
export function setWorktreeSettings(
  settings: Settings,
  checkout: Checkout,
  wanted: Partial<WorktreeSettings>,
): void {
  const current = worktreeSettings(settings, checkout)
  const changed = (Object.keys(KEYS) as (keyof typeof KEYS)[])
    .filter((name) => name in wanted && JSON.stringify(wanted[name]) !== JSON.stringify(current[name]))
    .map((name) => [KEYS[name], wanted[name]])
  settings.set(Object.fromEntries(changed), checkout)
}
