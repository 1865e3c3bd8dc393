// Which lines a change brings and takes, whatever their place. It is how content is followed from tree to tree.
import type { Git } from './run.ts'

/** `text` has no line ending. A binary file is one line that names its blob. Both are one character per byte. */
export interface Line {
  /** As a patch spells it, which may be quoted. */
  path: string
  text: string
}

export const blobLine = (oid: string) => `\0${oid}`

export async function changedLines(
  git: Git,
  from: string,
  to: string,
): Promise<{ added: Line[]; removed: Line[] }> {
  const found = { added: [] as Line[], removed: [] as Line[] }
  if (from === to) return found
  const flags = [
    '-r',
    '-p',
    '-U0',
    '--full-index',
    '--no-renames',
    '--no-prefix',
    '--no-ext-diff',
    '--no-textconv',
  ]
  const { stdout } = await git(['-c', 'core.quotePath=false', 'diff-tree', ...flags, from, to])
  let [path, blobs, isBody] = ['', [''], false]
  for (const line of stdout.toString('latin1').split('\n')) {
    if (line.startsWith('diff --git ')) {
      // The name stands there twice.
      path = line.slice(11, 11 + (line.length - 12) / 2)
      isBody = false
    } else if (isBody) {
      if (line[0] === '+') found.added.push({ path, text: line.slice(1).replace(/\r$/, '') })
      if (line[0] === '-') found.removed.push({ path, text: line.slice(1).replace(/\r$/, '') })
    } else if (line.startsWith('@@')) isBody = true
    else if (line.startsWith('index ')) blobs = line.split(/ |\.\./).slice(1, 3)
    else if (line.startsWith('Binary files ')) {
      const [before = '', after = ''] = blobs
      if (/[^0]/.test(before)) found.removed.push({ path, text: blobLine(before) })
      if (/[^0]/.test(after)) found.added.push({ path, text: blobLine(after) })
    }
  }
  return found
}

/** A blank line or a bracket is nobody's in particular. */
export const saysSomething = (text: string) => /[\w\x80-\xff]/.test(text)
