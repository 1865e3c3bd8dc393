import { mkdirSync, rmdirSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { displayPath } from '../../base/git/byte-path.ts'
import { intentFile } from '../../base/store/intents.ts'
import type { SessionFolders } from '../../base/store/layout.ts'
import { lastSnapshot } from '../../workspace/checkpoints/snapshot.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import { CONFIG_FOLDERS, CONFIG_PATHS } from '../../workspace/worktrees/checkout-config.ts'
import { entryAt } from './mounts/mount.ts'
import { entriesOf } from './mounts/system.ts'
/** What commands may not change in the user's checkout. `gitConfig` is the user's, whose filters run outside the sandbox. */
export function frozenInCheckout(workspace: Workspace, gitConfig: Record<string, string>): string[] {
  const { path: root, borrowed } = workspace.worktree
  if (borrowed !== 'write') return borrowed ? [root] : []
  const nested =
    lastSnapshot(workspace)?.uncovered.flatMap(({ path }) =>
      path.endsWith('/') ? `${displayPath(path)}.git` : [],
    ) ?? []
  const scripts = Object.entries(gitConfig).flatMap(([key, command]) =>
    key.startsWith('filter.') ? command.split(/[\s'"]+/) : [],
  )
  return [
    ...CONFIG_PATHS,
    ...nested,
    ...scripts.filter((word) => entryAt(resolve(root, word))?.isFile()),
  ].map((path) => resolve(root, path))
}

/** Only what exists can be closed to writing, so missing folders are made, empty, for as long as the sandbox runs. Returns the way to remove them. */
export function holdConfigFolders({ worktree: { path: root, borrowed }, folders }: Workspace): () => void {
  if (borrowed !== 'write') return () => {}
  const wanted = ['.github', ...CONFIG_FOLDERS].map((name) => join(root, name))
  // With those that a killed host has left.
  const made = wanted.filter((path) => !entryAt(path) || placeholders.read(folders)?.includes(path))
  placeholders.save(folders, made)
  for (const path of made) mkdirSync(path, { recursive: true })
  return () => removePlaceholders(folders)
}

const placeholders = intentFile<string[]>('placeholders')

export function removePlaceholders(folders: SessionFolders): void {
  for (const path of placeholders.read(folders)?.toReversed() ?? [])
    if (entryAt(path)?.isDirectory() && entriesOf(path).length === 0) rmdirSync(path)
  placeholders.clear(folders)
}
