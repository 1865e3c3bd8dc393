// Every tool that changes files does it here: all of a call's edits are worked out before any is written.
import { constants } from 'node:fs'
import { unlink } from 'node:fs/promises'
import { basename, dirname, join, resolve } from 'node:path'
import type { ToolResult } from '#shared/events.ts'
import { insideFolder, makeFolders } from '../../workspace/worktrees/anchored.ts'
import { errorsCausedBy } from './edit-errors.ts'
import { diffText, summarizeEdit } from './edit-summary.ts'
import { fingerprint, fingerprints, overwrite, resolveEntry, resolvePath, withFile } from './files.ts'
import { type FileEdit, NOTHING, type Placed, type Staged, stage, UNREAD } from './staging.ts'
import { type PreparedCall, type ToolContext, ToolError } from './tool.ts'

export function prepareEdits(edits: FileEdit[], context: ToolContext): PreparedCall {
  const absolute = ({ name }: FileEdit) => resolve(context.workspace.worktree.path, name)
  // A link that has been deleted is not followed.
  const isEntry = (edit: FileEdit, index: number) =>
    edits.slice(0, index + 1).some((one) => one.kind === 'delete' && absolute(one) === absolute(edit))
  const placed = edits.map(
    (edit, index): Placed => ({
      ...edit,
      ...(isEntry(edit, index) ? resolveEntry : resolvePath)(context, edit.name),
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

async function apply(edits: Placed[], context: ToolContext): Promise<ToolResult> {
  const { seen } = context
  const files = [...(await stage(edits))]
  const stale = files.filter(
    ([path, { before }]) => before && seen(path) && seen(path) !== fingerprint(before),
  )
  const [, lost] = stale.find(([, { inPart }]) => !inPart) ?? []
  if (lost)
    throw new ToolError(
      `${lost.name} has changed since you read it, so nothing was written. Read all of it again, and keep what is new in it.`,
    )
  await writeAll(files)
  const hashes = (some: typeof files) =>
    fingerprints(
      context,
      some.map(([path, { after }]) => [path, after]),
    )
  const current = files.filter((entry) => seen(entry[0]) && !stale.includes(entry))
  const shown = files
    .filter(([, { after }]) => after)
    .map(([, { name, before = '', after }]) => ({ name, before: `${before}`, after: `${after}` }))
  const errors = await errorsCausedBy(files, context)
  return {
    ok: true,
    output: [...files.map(([, file]) => `${verbFor(file)} ${file.name}.`), errors ?? []].flat().join('\n'),
    note:
      stale.map(([, { name }]) => `Other parts of ${name} have changed since you read it.`).join(' ') ||
      undefined,
    edit: shown.length > 0 ? summarizeEdit(shown) : undefined,
    seen: hashes(current),
    wrote: hashes(files.filter(([path]) => !seen(path))),
  }
}

function verbFor({ before, after, inPart }: Staged): string {
  if (!after) return 'Deleted'
  return before && inPart ? 'Edited' : before?.length ? 'Replaced' : 'Created'
}

/** Deleting comes last, because a link or a binary file could not be put back. */
async function writeAll(files: [string, Staged][]): Promise<void> {
  const written: typeof files = []
  try {
    for (const [path, file] of files.toSorted(([, a], [, b]) => Number(!a.after) - Number(!b.after))) {
      written.push([path, file])
      await write(path, file)
    }
  } catch (error) {
    const known = written.filter(([, { before }]) => before !== UNREAD)
    await Promise.allSettled(
      known.map(([path, file]) => write(path, { ...file, before: file.after, after: file.before })),
    )
    throw error
  }
}

async function write(path: string, { before, after, mode }: Staged): Promise<void> {
  if (before && (!after || before === UNREAD))
    await insideFolder(dirname(path), (anchor) => unlink(join(anchor, basename(path))))
  if (!after) return
  await makeFolders(dirname(path))
  await withFile(path, constants.O_RDWR | constants.O_CREAT, async (file) => {
    await overwrite(file, after)
    if (mode) await file.chmod(mode)
  })
}
