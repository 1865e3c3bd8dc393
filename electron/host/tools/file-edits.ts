// Every tool that changes files does it here: all of a call's edits are worked out before any is written.
import { isUtf8 } from 'node:buffer'
import { constants } from 'node:fs'
import { lstat, unlink } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import type { ToolResult } from '#shared/events.ts'
import { keepByteOrderMark, keepEndings } from '../git/lines.ts'
import { insideFolder, makeFolders } from '../worktrees/anchored.ts'
import { diffText, summarizeEdit } from './edit-summary.ts'
import { fingerprint, overwrite, readText, resolveEntry, resolvePath, withFile } from './files.ts'
import { describeFailure, type PreparedCall, type ToolContext, ToolError } from './tool.ts'

export type FileEdit = { name: string } & (
  | { kind: 'write'; content: string }
  | { kind: 'delete' }
  /** `sketch` is the diff to show if the file cannot be read. With `from`, it starts as that file, which a later edit deletes. */
  | { kind: 'change'; change(before: Buffer): Buffer; sketch: string[]; from?: string }
)

type Placed = FileEdit & { path: string; named: string; source?: string }

interface Staged {
  name: string
  /** Undefined for a file that is not there. */
  before?: Buffer
  after?: Buffer
  mode?: number
  /** Only parts of it are changed. */
  inPart: boolean
}

const NOTHING: Buffer = Buffer.alloc(0)

export function prepareEdits(edits: FileEdit[], context: ToolContext): PreparedCall {
  const placed = edits.map(
    (edit): Placed => ({
      ...edit,
      ...(edit.kind === 'delete' ? resolveEntry : resolvePath)(context, edit.name),
      source: edit.kind === 'change' && edit.from ? resolveEntry(context, edit.from).path : undefined,
    }),
  )
  const [first, ...more] = [...Map.groupBy(placed, ({ path, named }) => `${path}\0${named}`).values()].map(
    (same) => {
      const { path, named } = same[0] as Placed
      return { effect: { kind: 'write', path, named } as const, preview: () => preview(placed, same) }
    },
  )
  if (!first) throw new ToolError('The call changes no file.')
  return { ...first, more, run: () => apply(placed, context) }
}

export function previewWrite(path: string, content: string): Promise<string> {
  return preview([{ kind: 'write', name: path, named: path, path, content }])
}

async function preview(all: Placed[], same = all): Promise<string> {
  const withLf = (content = NOTHING) => `${content}`.replaceAll('\r\n', '\n')
  const file = (await stage(all).catch(() => undefined))?.get(same[0]?.path ?? '')
  const lines = file ? diffText(withLf(file.before), withLf(file.after)) : []
  return (lines.length > 0 ? lines : same.flatMap(sketchOf)).join('\n')
}

function sketchOf(edit: FileEdit): string[] {
  if (edit.kind === 'change') return edit.sketch
  return edit.kind === 'write' ? diffText('', edit.content) : ['-The whole file is deleted.']
}

async function stage(edits: Placed[]): Promise<Map<string, Staged>> {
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
  if (kind === 'delete' && (await lstat(path)).isDirectory())
    throw new ToolError('That is a directory. Use a command for it.')
  const before = await withFile(
    path,
    kind === 'delete' ? constants.O_RDONLY : constants.O_RDWR,
    readText,
  ).catch((error) => {
    // A link or a binary file can be deleted unread.
    if (kind === 'delete') return NOTHING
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

async function apply(edits: Placed[], { seen }: ToolContext): Promise<ToolResult> {
  const files = [...(await stage(edits))]
  const stale = files.filter(
    ([path, { before }]) => before && seen(path) && seen(path) !== fingerprint(before),
  )
  const [, lost] = stale.find(([, { inPart }]) => !inPart) ?? []
  if (lost)
    throw new ToolError(
      `${lost.name} has changed since you read it, so nothing was written. Read it again, and keep what is new in it.`,
    )
  for (const [path, file] of files) await write(path, file)
  const current = files.filter((entry) => seen(entry[0]) && !stale.includes(entry))
  const shown = files
    .filter(([, { after }]) => after)
    .map(([, { name, before = '', after }]) => ({ name, before: `${before}`, after: `${after}` }))
  return {
    ok: true,
    output: files.map(([, file]) => `${verbFor(file)} ${file.name}.`).join('\n'),
    note:
      stale.map(([, { name }]) => `Other parts of ${name} have changed since you read it.`).join(' ') ||
      undefined,
    edit: shown.length > 0 ? summarizeEdit(shown) : undefined,
    seen:
      current.length > 0
        ? Object.fromEntries(current.map(([path, { after }]) => [path, after ? fingerprint(after) : '']))
        : undefined,
  }
}

function verbFor({ before, after, inPart }: Staged): string {
  if (!after) return 'Deleted'
  return before && inPart ? 'Edited' : before?.length ? 'Replaced' : 'Created'
}

async function write(path: string, { before, after, mode }: Staged): Promise<void> {
  if (!after) return before && insideFolder(dirname(path), (anchor) => unlink(join(anchor, basename(path))))
  await makeFolders(dirname(path))
  await withFile(path, constants.O_RDWR | constants.O_CREAT, async (file) => {
    await overwrite(file, after)
    if (mode) await file.chmod(mode)
  })
}
