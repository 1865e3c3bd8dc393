import { readFileSync, realpathSync, statSync } from 'node:fs'
import { messageOf } from '#shared/problem.ts'
import { megabytes } from '#shared/words.ts'
import { contains, followLinks } from '../../base/paths.ts'
import { type Document, parseJson, parseMarkdown, unreadable } from './document.ts'
import type { Origin } from './source.ts'

export const parseAs = (path: string, text: string) =>
  (/\.jsonc?$/.test(path) ? parseJson : parseMarkdown)(text.replace(/\r\n?/g, '\n'))

/** Throws, with the cause as its message, for whatever is not a small UTF-8 file in its place. */
export function readCustomization(path: string, { scope, root }: Origin, limit: number): string {
  // A link in a stranger's repository or plugin could lead to the user's keys.
  if (scope !== 'user' && !contains(followLinks(root), realpathSync(path)))
    throw new Error(`It is a link that leads out of the ${scope}, so it is not read.`)
  const stats = statSync(path)
  if (!stats.isFile()) throw new Error('It is not a regular file.')
  if (stats.size > limit)
    throw new Error(`It is past the limit of ${megabytes(limit)} in coppice.limits.customizationBytes.`)
  const text = new TextDecoder().decode(readFileSync(path))
  if (text.includes('\0')) throw new Error('It is UTF-16 or binary. Save it as UTF-8.')
  return text
}

/** Parses a file again only when it has changed. */
export class Documents {
  readonly #parsed = new Map<string, { stamp: string; document: Document }>()

  get(path: string, origin: Origin, limit: number): Document {
    try {
      const stats = statSync(path, { throwIfNoEntry: false })
      if (!stats) return unreadable('It is a link that leads nowhere.')
      const stamp = `${stats.ino} ${stats.size} ${stats.ctimeMs} ${limit} ${origin.scope}`
      const known = this.#parsed.get(path)
      if (known?.stamp === stamp) return known.document
      const document = parseAs(path, readCustomization(path, origin, limit))
      const garbled = document.text.split('\n').findIndex((line) => line.includes('\uFFFD\uFFFD'))
      if (garbled !== -1)
        document.faults.push({
          severity: 'warning',
          line: garbled + 1,
          message: 'Some characters are not UTF-8, and cannot be read. Save the file as UTF-8.',
        })
      this.#parsed.set(path, { stamp, document })
      return document
    } catch (error) {
      return unreadable(messageOf(error))
    }
  }
}
