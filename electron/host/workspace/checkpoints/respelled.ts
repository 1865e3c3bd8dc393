// On a disk that ignores case, git takes a file that has been renamed from Button.tsx to button.tsx for unchanged.
import { readdir } from 'node:fs/promises'
import { basename, dirname } from 'node:path'
import { ancestorsOf, type BytePath, displayPath, onDisk, splitNul } from '../../base/git/byte-path.ts'
import { folded, ignoresCase } from '../../base/paths.ts'
import { rawReader, type WorkspaceTools } from './workspace.ts'

const keyOf = (path: BytePath) => folded(displayPath(path))

/** The raw index's names that the disk now spells otherwise, and those spellings. */
export async function findRespelled(workspace: WorkspaceTools): Promise<{ from: BytePath; to: BytePath }[]> {
  if (!ignoresCase(workspace.worktree.path)) return []
  const list = async (...flags: string[]) =>
    splitNul((await rawReader(workspace)(['-c', 'core.ignoreCase=false', 'ls-files', '-z', ...flags])).stdout)
  const unknown = await list('--others', ...workspace.excludes)
  if (unknown.length === 0) return []
  const indexed = await list('--cached')
  const byKey = new Map(indexed.map((path) => [keyOf(path), path]))
  const folders = new Set(indexed.flatMap(ancestorsOf))
  return unknown.flatMap((to) => {
    const from = byKey.get(keyOf(to))
    if (!from) return []
    // A repository can have both Docs and docs. The checkout has then put them in one folder, and nothing was renamed.
    const before = ancestorsOf(from)
    const isMerged = ancestorsOf(to).some((folder, depth) => folder !== before[depth] && folders.has(folder))
    return isMerged ? [] : { from, to }
  })
}

/** Whether no part of a path is on the disk in another case. */
export async function isSpeltSo(root: string, path: BytePath): Promise<boolean> {
  if (!ignoresCase(root)) return true
  const listed = (entry: BytePath) =>
    readdir(onDisk(root, dirname(entry) as BytePath)).then(
      (names) =>
        names.some((name) => name.normalize() === displayPath(basename(entry) as BytePath).normalize()),
      () => false,
    )
  return (await Promise.all([...ancestorsOf(path), path].map(listed))).every(Boolean)
}
