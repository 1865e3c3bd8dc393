import { existsSync, readdirSync } from 'node:fs'
import { cp, lstat, realpath, stat } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { CoppiceError } from '#shared/problem.ts'
import { figure, megabytes } from '#shared/words.ts'
import { contains } from '../../base/paths.ts'

const MOST = { files: 20_000, bytes: 200 * 1024 * 1024 }

/** Copies a file or a folder, less `.git` and any link that leads out of `within`. */
export async function copyWithin(from: string, to: string, within: string): Promise<void> {
  const [source, limit] = await Promise.all([realpath(from), realpath(within)])
  const copied = { files: 0, bytes: 0 }
  const filter = async (path: string) => {
    const real = await realpath(path).catch(() => undefined)
    if (!real || !contains(limit, real) || basename(path) === '.git') return false
    const stats = await stat(real)
    // A link to a folder above it would never end.
    if ((await lstat(path)).isSymbolicLink() && contains(real, path)) return false
    copied.bytes += stats.size
    if (++copied.files > MOST.files || copied.bytes > MOST.bytes)
      throw new CoppiceError(
        'folder-too-large',
        `${from} is past the limit of ${figure(MOST.files)} files and ${megabytes(MOST.bytes)}.`,
      )
    return stats.isFile() || stats.isDirectory()
  }
  await cp(source, to, { recursive: true, dereference: true, filter })
}

/** Dotfiles too. A link to a folder is not followed. */
export function filesUnder(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    if (entry.name === '.git' || !existsSync(join(folder, entry.name))) return []
    return entry.isDirectory()
      ? filesUnder(join(folder, entry.name)).map((name) => join(entry.name, name))
      : entry.name
  })
}
