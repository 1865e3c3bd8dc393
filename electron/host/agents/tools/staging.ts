// Works out what a call's edits would leave in each file, and writes nothing.

import { isUtf8 } from 'node:buffer'
import { constants } from 'node:fs'
import { lstat } from 'node:fs/promises'
import { keepByteOrderMark, keepEndings } from '../../base/git/lines.ts'
import { throughMounts } from '../../base/platform/mounted.ts'
import { readText, withFile } from './files.ts'
import { describeFailure, ToolError } from './tool.ts'

export type FileEdit = { name: string } & (
  | { kind: 'write'; content: string }
  | { kind: 'delete' }
  /** `sketch` is the diff to show if the file cannot be read. With `from`, it starts as that file, which a later edit deletes. */
  | { kind: 'change'; change(before: Buffer): Buffer; sketch: string[]; from?: string }
)

export type Placed = FileEdit & { path: string; named: string; source?: string }

export interface Staged {
  name: string
  /** Undefined for a file that is not there. */
  before?: Buffer
  after?: Buffer
  mode?: number
  /** Only parts of it are changed. */
  inPart: boolean
}

export const NOTHING: Buffer = Buffer.alloc(0)
/** Stands for a link or a binary file that is deleted. */
export const UNREAD: Buffer = Buffer.alloc(0)

export async function stage(edits: Placed[]): Promise<Map<string, Staged>> {
  const files = new Map<string, Staged>()
  for (const [index, edit] of edits.entries()) {
    try {
      const file = files.get(edit.path) ?? (await load(edit))
      files.set(edit.path, {
        ...file,
        ...(await edited(edit, file, files)),
        inPart: file.inPart && edit.kind === 'change',
      })
    } catch (error) {
      if (edits.length === 1) throw error
      throw new ToolError(
        `Nothing was changed. Edit ${index + 1}, of ${edit.name}: ${describeFailure(error)}`,
      )
    }
  }
  return files
}

async function load({ kind, name, path, source }: Placed): Promise<Staged> {
  if (kind === 'delete' && (await lstat(throughMounts(path))).isDirectory())
    throw new ToolError('That is a directory. Use a command for it.')
  const before = await withFile(
    path,
    kind === 'delete' ? constants.O_RDONLY : constants.O_RDWR,
    readText,
  ).catch((error) => {
    if (kind === 'delete') return UNREAD
    if (error.code !== 'ENOENT' || (kind === 'change' && !source)) throw error
    return undefined
  })
  return { name, before, after: before, inPart: true }
}

async function edited(edit: Placed, { after }: Staged, files: Map<string, Staged>): Promise<Partial<Staged>> {
  if (edit.kind === 'delete') return { after: undefined }
  if (edit.kind === 'write') return { after: respell(after ?? NOTHING, edit.content) }
  if (!edit.source) {
    if (!after) throw new ToolError('An earlier edit deletes the file.')
    return { after: edit.change(after) }
  }
  if (after) throw new ToolError('The file that it would be moved to is already there.')
  const staged = files.get(edit.source)?.after
  return withFile(edit.source, constants.O_RDONLY, async (file) => ({
    after: edit.change(staged ?? (await readText(file))),
    mode: (await file.stat()).mode,
  }))
}

/** The model reads every line as ending in LF. Only content that has a CR of its own is taken as it is. */
function respell(before: Buffer, content: string): Buffer {
  if (!isUtf8(before))
    throw new ToolError(
      'The file is not UTF-8, so writing it whole would change its encoding. Use replace_string_in_file.',
    )
  const wanted = keepByteOrderMark(before, Buffer.from(content))
  return content.includes('\r') ? wanted : keepEndings(before, wanted)
}
