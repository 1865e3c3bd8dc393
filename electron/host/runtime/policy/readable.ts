import { isAbsolute, relative, resolve } from 'node:path'
import { megabytes } from '#shared/words.ts'
import { toBytePath } from '../../base/git/byte-path.ts'
import { decodeText } from '../../base/git/lines.ts'
import { contains, covers, followLinks } from '../../base/paths.ts'
import { withEntry } from '../../workspace/worktrees/anchored.ts'
import { closedSecrets, isInGitFolder, pathLists, whyClosed } from './files.ts'
import type { Rules } from './rules.ts'

/** Says of a path in the worktree, without looking at the disk, whether the agent may be shown it. */
export function readablePaths(rules: Rules): (path: string) => boolean {
  const denyRead = [
    ...pathLists(rules).denyRead.filter((entry) => !covers(entry, rules.folders.data)),
    ...closedSecrets(rules),
  ]
  const inParts = rules.parts?.map(readablePaths) ?? []
  return (path) =>
    !denyRead.some((entry) => covers(entry, resolve(rules.folders.worktree, path))) &&
    (!isAbsolute(path) || inParts.every((isReadable) => isReadable(path)))
}

/** For what Coppice reads on the agent's behalf, asking nobody. It throws unless the file lies in the worktree and is open to the agent. */
export async function readWorktreeText(
  rules: Rules,
  name: string,
  limit: number,
): Promise<{ path: string; text: string }> {
  const { worktree } = rules.folders
  const named = resolve(worktree, name)
  const real = followLinks(named)
  const closed = contains(worktree, real)
    ? whyClosed({ kind: 'read', path: real, named }, rules)
    : 'It lies outside the worktree.'
  if (closed) throw new Error(closed)
  const path = relative(worktree, real)
  if (rules.borrowed && (isInGitFolder(path) || !readablePaths(rules)(path)))
    throw new Error('It may hold a secret, so the agent has to ask for it.')
  const content = await withEntry(worktree, toBytePath(path), async (file) => {
    const stats = await file.stat()
    if (!stats.isFile()) throw new Error('It is not a regular file.')
    if (stats.size > limit) throw new Error(`It is past the limit of ${megabytes(limit)}.`)
    return file.readFile()
  })
  if (content.includes(0)) throw new Error('It is binary or UTF-16. Save it as UTF-8.')
  return { path, text: decodeText(content) }
}
