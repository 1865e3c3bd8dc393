import type { HunkText } from '../../../base/git/patch.ts'
import type { TreeChange } from '../../../base/git/trees.ts'

export interface EditedFile extends TreeChange {
  hunks: HunkText[]
  /** Or past the size limit. */
  isBinary: boolean
}

export const decoded = (text: string) => Buffer.from(text, 'latin1').toString()
