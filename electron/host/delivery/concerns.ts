// The one check of what would leave, and of what would be left behind.
import { hash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { type Concern, type ConcernKind, concernCodes, isAllowed } from '#shared/delivery.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { UncoveredPath } from '#shared/review.ts'
import { uncoveredReasons } from '#shared/wording.ts'
import { count, listed } from '#shared/words.ts'
import { type BytePath, displayPath } from '../base/git/byte-path.ts'
import { changedLines, type Line } from '../base/git/changed-lines.ts'
import { resolveCommit } from '../base/git/refs.ts'
import { SUBMODULE_MODE, type TreeChange } from '../base/git/trees.ts'
import { findSecrets } from '../base/secrets/find.ts'
import { maskSecrets } from '../base/secrets/mask.ts'
import { isKeyFile } from '../base/secrets/secret-files.ts'
import type { Workspace } from '../workspace/checkpoints/workspace.ts'
import { checkoutGit } from '../workspace/worktrees/repositories.ts'
import type { JudgedCommit } from './history.ts'

const MOST_SHOWN_LINES = 2000

export const concern = (kind: ConcernKind, found: unknown, text: string, detail?: string): Concern => ({
  kind,
  key: `${kind}-${hash('sha1', JSON.stringify(found)).slice(0, 12)}`,
  text,
  detail,
})

export function requireAllowed(concerns: Concern[], allow?: string[]): void {
  const open = concerns.filter((one) => !isAllowed(one, allow))
  if (!open[0]) return
  throw new CoppiceError(
    concernCodes[open[0].kind],
    `Nothing was delivered. ${open.map(({ text }) => text).join(' ')}`,
    open.flatMap(({ detail }) => detail ?? []).join('\n') || undefined,
  )
}

const decoded = (text: string) => Buffer.from(text, 'latin1').toString()

/** Among the lines that are new to the destination. `sent` is the tree that it was last given. */
export async function secretsIn(
  { store }: Workspace,
  { base, tree, sent = base }: { base: string; tree: string; sent?: string },
  changes: TreeChange[],
  commits: JudgedCommit[],
): Promise<Concern[]> {
  const [all, earlier] = await Promise.all([tree, sent].map((to) => changedLines(store.git, base, to)))
  const known = new Set(earlier?.added.map(({ text }) => text))
  const lines: Line[] = [
    ...(all?.added ?? []),
    ...commits.flatMap(({ kept, unshown }) => (kept ? unshown : [])),
  ]
  const edited = new Set<string>(changes.flatMap(({ path, before }) => (before?.path === path ? path : [])))
  const found: [name: string, text: string][] = []
  for (const [path, own] of Map.groupBy(
    lines.filter(({ text }) => !known.has(text)),
    (line) => line.path,
  )) {
    const [name, text] = [displayPath(path as BytePath), decoded(own.map((line) => line.text).join('\n'))]
    const isSecret =
      (isKeyFile(name) && !edited.has(path)) ||
      maskSecrets(text) !== text ||
      (await findSecrets(text, name)).length > 0
    if (isSecret) found.push([name, text])
  }
  const names = found.map(([name]) => name)
  return found[0]
    ? [concern('secrets', found, `There seems to be a key, a token or a password in ${listed(names, 10)}.`)]
    : []
}

export function leftOut(uncovered: UncoveredPath[], inSubmodules: string[]): Concern[] {
  const names = [
    ...uncovered
      .filter(({ reason }) => reason !== 'submodule')
      .map(({ path, reason }) => `${displayPath(path as BytePath)} (${uncoveredReasons[reason]})`),
    ...inSubmodules.map((path) => `${path} (in a submodule)`),
  ]
  return names[0] ? [concern('left-out', names, `It would go without ${listed(names, 10)}.`)] : []
}

export function unshownHistory(commits: JudgedCommit[]): Concern[] {
  const lines = commits.flatMap(({ id, owner, kept, unshown }) =>
    kept && owner === 'agent'
      ? unshown.map(({ path, text }) =>
          decoded(`${id.slice(0, 7)} ${path}: ${text.startsWith('\0') ? '(a binary file)' : text}`),
        )
      : [],
  )
  if (lines.length > MOST_SHOWN_LINES)
    throw new CoppiceError(
      'history-too-long',
      `The agent's commits hold ${count(lines.length, 'line')} that the files no longer have, which is too many to review. Deliver without them.`,
    )
  const text = `The agent's commits hold ${count(lines.length, 'line')} that the files no longer have, and that review has not shown.`
  return lines[0] ? [concern('history', lines, text, lines.join('\n'))] : []
}

/** A commit that was made in the worktree's copy of a submodule exists nowhere else. */
export async function submodulePointers(
  { worktree }: Workspace,
  changes: TreeChange[],
  isPushed: boolean,
): Promise<Concern[]> {
  const unknown: [string, string][] = []
  for (const { after } of changes) {
    if (after?.mode !== SUBMODULE_MODE) continue
    const name = displayPath(after.path)
    const path = join(worktree.repository.path, name)
    if (!existsSync(join(path, '.git'))) {
      unknown.push([name, after.oid])
      continue
    }
    const git = checkoutGit({ path })
    const isThere =
      (await resolveCommit(git, after.oid)) &&
      (!isPushed ||
        (await git(['for-each-ref', '--count=1', '--contains', after.oid, 'refs/remotes', 'refs/tags'])).text)
    if (!isThere)
      throw new CoppiceError(
        'submodule-commit-missing',
        `Nothing was delivered: ${name} would point at ${after.oid.slice(0, 7)}, which ${isPushed ? 'its remote is not known to have. Push that commit, fetch it' : 'your checkout lacks. Fetch that commit'} in ${path}, then try again.`,
      )
  }
  const text = `${listed(unknown.map(([name]) => name))} would point at a commit that may exist nowhere else. Your checkout does not have the submodule, so this could not be checked.`
  return unknown[0] ? [concern('submodules', unknown, text)] : []
}
