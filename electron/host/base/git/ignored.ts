import { ancestorsOf, type BytePath, splitNul } from './byte-path.ts'
import type { Git } from './run.ts'

/** Ignored files, and ignored folders, which end in a slash, without what is in them. */
export async function listIgnored(git: Git, excludes = ['--exclude-standard']): Promise<BytePath[]> {
  const paths = splitNul(
    (await git(['ls-files', '-z', '--others', '--ignored', '--directory', ...excludes])).stdout,
  )
  // Git also lists a folder that merely holds nothing but ignored files. New files there are not ignored.
  const parents = new Set(paths.flatMap((path) => ancestorsOf(path.replace(/\/$/, '') as BytePath)))
  return paths.filter((path) => !(path.endsWith('/') && parents.has(path.slice(0, -1) as BytePath)))
}
