// Whether the worktree still has a hook's files as the checkout does.

import { existsSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { isFile } from '../../base/settings/locate.ts'
import { filesUnder } from '../customizations/copying.ts'
import type { Folders, Piece } from './hook-files.ts'

const CODE = /(^|\/)[^./]+$|\.(\w*sh|[cm]?[jt]s|py|rb|pl|php|ps1|json|ya?ml|toml|txt|so|node)$/

/** The code in a piece, by its paths from `root`. Logs and the like may differ. */
function codeIn(root: string, { name }: Piece): string[] {
  const path = join(root, name)
  if (!existsSync(path) || !statSync(path).isDirectory()) return [name]
  return filesUnder(path)
    .map((file) => join(name, file))
    .filter((file) => CODE.test(file) && !/(^|\/)(node_modules|__pycache__|logs)\//.test(file))
}

function isSame(ours: string, theirs: string): boolean {
  if (!isFile(ours) || !isFile(theirs)) return isFile(ours) === isFile(theirs)
  const [a, b] = [statSync(ours), statSync(theirs)]
  return (
    a.size === b.size &&
    (a.mode & 0o100) === (b.mode & 0o100) &&
    readFileSync(ours).equals(readFileSync(theirs))
  )
}

/** The first file that the worktree has otherwise than the checkout, or that only one of them has. */
export function firstDifference(pieces: Piece[], { worktree, checkout }: Folders): string | undefined {
  const names = pieces.flatMap((piece) =>
    piece.side === 'repository' ? [...codeIn(checkout, piece), ...codeIn(worktree, piece)] : [],
  )
  return [...new Set(names)].find((name) => !isSame(join(checkout, name), join(worktree, name)))
}

/** Changes if any of the worktree's is written, or is moved away and back. No program can set this time. */
export function stampInWorktree(pieces: Piece[], worktree: string): string {
  const withFolders = (name: string) =>
    name.split('/').map((_, index, parts) => parts.slice(0, index + 1).join('/'))
  const names = new Set(pieces.flatMap((piece) => codeIn(worktree, piece)).flatMap(withFolders))
  return [...names]
    .map((name) => `${name} ${existsSync(join(worktree, name)) && statSync(join(worktree, name)).ctimeMs}`)
    .join()
}
