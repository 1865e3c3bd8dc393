import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Repository } from '#shared/contract/repositories.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { WorktreeSettings } from '#shared/worktree.ts'
import { parseSettings } from './parse.ts'
import { worktreeSchema } from './schema.ts'
import type { Settings } from './settings.ts'

const KEYS = {
  branchPattern: 'coppice.branchPattern',
  includeFiles: 'git.worktreeIncludeFiles',
  setupCommand: 'coppice.setupCommand',
} as const

/** Read from the user's checkout, never from a worktree, and only once it is trusted. */
function readWorkspaceFile({ path, trusted }: Repository) {
  const file = join(path, '.vscode/settings.json')
  const parsed = parseSettings(
    trusted && existsSync(file) ? new TextDecoder().decode(readFileSync(file)) : '',
    worktreeSchema,
  )
  return 'values' in parsed
    ? parsed
    : { values: {}, fault: `Line ${parsed.line}: ${parsed.fault} Correct it and save the file as UTF-8.` }
}

/** The user's choice for this repository, else the repository's own, else the user's for all. */
export function worktreeSettings(
  settings: Settings,
  repository: Repository,
): WorktreeSettings & { fault?: string } {
  const { values, ...rest } = readWorkspaceFile(repository)
  const chosen = { ...values, ...settings.get('coppice.repositories')[repository.path] }
  return {
    branchPattern: chosen[KEYS.branchPattern] ?? settings.get(KEYS.branchPattern) ?? 'coppice/{name}',
    includeFiles: chosen[KEYS.includeFiles] ?? settings.get(KEYS.includeFiles) ?? [],
    setupCommand: chosen[KEYS.setupCommand] ?? settings.get(KEYS.setupCommand) ?? '',
    ...rest,
  }
}

/** Saves only what differs, so that the rest goes on following the repository's file. */
export function setWorktreeSettings(
  settings: Settings,
  repository: Repository,
  wanted: Partial<WorktreeSettings>,
): void {
  const current = worktreeSettings(settings, repository)
  const changed = (Object.keys(KEYS) as (keyof typeof KEYS)[])
    .filter((name) => name in wanted && JSON.stringify(wanted[name]) !== JSON.stringify(current[name]))
    .map((name) => [KEYS[name], wanted[name]] as const)
  const { error } = worktreeSchema.safeParse(Object.fromEntries(changed))
  if (error) throw new CoppiceError('invalid-input', error.issues[0]?.message ?? error.message)
  for (const [key, value] of changed) settings.update(['coppice.repositories', repository.path, key], value)
}
