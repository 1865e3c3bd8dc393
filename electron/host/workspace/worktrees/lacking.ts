// What a worktree lacks for running its project.

import { basename, join } from 'node:path'
import type { UncoveredPath } from '#shared/review.ts'
import { uncoveredReasons } from '#shared/wording.ts'
import type { MissingItem } from '#shared/worktree.ts'
import { folderKindOf } from '../ecosystems/projects.ts'
import { exists } from './ignored-files.ts'
import type { Worktree } from './worktree.ts'

const LOCAL_SETTINGS = /^\.env(rc|\..+)?$|\.env$|\.local\.\w+$|^\.dev\.vars$/
// A folder of these names may as well hold the user's own files.
const AMBIGUOUS = /(^|\/)(env|target)\/?$/
const MOST_NAMED = 12

export const isDependencyFolder = (path: string) => folderKindOf(path) !== undefined && !AMBIGUOUS.test(path)

/** An agent program's own local settings say nothing about running the project. */
export const isLocalSettings = (path: string) =>
  !path.endsWith('/') && LOCAL_SETTINGS.test(basename(path)) && !/^\.(claude|vscode)\//.test(path)

/** Whether a project commonly needs this ignored path in order to run. */
const isNeeded = (path: string) => (path.endsWith('/') ? isDependencyFolder(path) : isLocalSettings(path))

/** What mattered among the paths that a checkpoint did not cover, and a worktree made from it has not got. */
export async function findLeftBehind(worktree: Worktree, uncovered: UncoveredPath[]): Promise<MissingItem[]> {
  const lacking: MissingItem[] = []
  for (const { path, reason } of uncovered) {
    if ((reason === 'ignored' && !isNeeded(path)) || (await exists(join(worktree.path, path)))) continue
    lacking.push({
      kind: 'uncovered',
      subject: path.replace(/\/$/, ''),
      reason: `The earlier worktree had it, but checkpoints do not cover it: ${uncoveredReasons[reason]}.`,
    })
  }
  return lacking.slice(0, MOST_NAMED)
}

/** What the user's checkout has for running the project, and this worktree has not got. */
export async function findLacking(worktree: Worktree, ignored: string[]): Promise<MissingItem[]> {
  const lacking: MissingItem[] = []
  for (const path of ignored) {
    const subject = path.replace(/\/$/, '')
    if (!isNeeded(path) || (await exists(join(worktree.path, subject)))) continue
    lacking.push(
      folderKindOf(subject)?.provenBy
        ? {
            kind: 'ignored',
            subject,
            reason: 'No project file beside it says what it is for. Have a setup command make one.',
          }
        : { kind: 'ignored', subject, reason: 'Your checkout has it, but git ignores it.', copyable: true },
    )
  }
  return lacking.slice(0, MOST_NAMED)
}
