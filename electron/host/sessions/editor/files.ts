// The user reads and writes a worktree's files here. The agent may have put links anywhere in it.

import { constants, existsSync } from 'node:fs'
import { dirname, relative, resolve } from 'node:path'
import type { EditorDocument } from '#shared/contract/editor.ts'
import type { FileText } from '#shared/editor.ts'
import { CoppiceError } from '#shared/problem.ts'
import { megabytes } from '#shared/words.ts'
import { fingerprint, overwrite, withFile } from '../../agents/tools/files.ts'
import { describeFailure } from '../../agents/tools/tool.ts'
import { decodeText, keepByteOrderMark, keepEndings } from '../../base/git/lines.ts'
import { contains, followLinks } from '../../base/paths.ts'
import { throughMounts } from '../../base/platform/mounted.ts'
import { isInGitFolder } from '../../runtime/policy/files.ts'
import { findInterruption } from '../../workspace/checkpoints/interruption.ts'
import { transact } from '../../workspace/checkpoints/transaction.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import { isEditable } from '../../workspace/review/content.ts'
import { makeFolders } from '../../workspace/worktrees/anchored.ts'
import type { EditorContext } from './context.ts'

/** Where a name really leads. */
export function insideWorktree({ worktree }: Workspace, name: string): string {
  const path = followLinks(resolve(worktree.path, name))
  if (contains(worktree.path, path) && !isInGitFolder(relative(worktree.path, path))) return path
  throw new CoppiceError(
    'file-outside',
    `${name} leads out of the worktree's files, so it is not opened here.`,
  )
}

const explaining = (name: string) => (error: unknown) => {
  throw error instanceof CoppiceError
    ? error
    : new CoppiceError('file-failed', `${name}: ${describeFailure(error)}`)
}

function requireWithinLimit({ settings }: EditorContext, name: string, bytes: number): void {
  const limit = settings.get('coppice.limits.diffBytes')
  if (bytes > limit)
    throw new CoppiceError(
      'not-editable',
      `At ${megabytes(bytes)}, ${name} is past the ${megabytes(limit)} limit in coppice.limits.diffBytes. Use your editor.`,
    )
}

export async function readFile(context: EditorContext, id: string, name: string): Promise<FileText> {
  const workspace = await context.workspaces.open(id)
  await context.execution.mountShared(workspace, name)
  const path = insideWorktree(workspace, name)
  if (!existsSync(throughMounts(path))) return { text: '', version: '' }
  const content = await withFile(path, constants.O_RDONLY, async (file) => {
    requireWithinLimit(context, name, (await file.stat()).size)
    return file.readFile()
  }).catch(explaining(name))
  if (!isEditable(content))
    throw new CoppiceError(
      'not-editable',
      `${name} is not plain UTF-8 text, so it cannot be edited here. Use your editor.`,
    )
  return { text: decodeText(content), version: fingerprint(content) }
}

export async function saveFile(
  context: EditorContext,
  { id, path: name, text, version }: EditorDocument & { version: string },
): Promise<string> {
  const workspace = await context.workspaces.open(id)
  await context.execution.mountShared(workspace, name)
  const path = insideWorktree(workspace, name)
  requireWithinLimit(context, name, Buffer.byteLength(text))
  let saved = ''
  const changed = () =>
    new CoppiceError('file-changed', `${name} has changed since it was read, so nothing was saved.`)
  async function write() {
    if (existsSync(throughMounts(path)) !== (version !== '')) throw changed()
    await makeFolders(dirname(path))
    const flags = constants.O_RDWR | (version ? 0 : constants.O_CREAT | constants.O_EXCL)
    await withFile(path, flags, async (file) => {
      const original = await file.readFile()
      if (version && fingerprint(original) !== version) throw changed()
      const content = keepEndings(original, keepByteOrderMark(original, Buffer.from(text)))
      await overwrite(file, content)
      saved = fingerprint(content)
    })
  }
  await transact(context, workspace, async (transaction) => {
    // What the user does with git in the worktree is recorded as one change, once they have finished.
    const interruption = await findInterruption(workspace)
    if (interruption && interruption.kind !== 'sandbox') return write()
    await transaction.write({ by: 'user', label: `You changed ${name}` }, write)
  }).catch(explaining(name))
  await context.review.refresh(id)
  return saved
}
