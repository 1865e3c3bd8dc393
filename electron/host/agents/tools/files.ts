import { hash } from 'node:crypto'
import { constants, type FileHandle, open } from 'node:fs/promises'
import { basename, dirname, join, relative, resolve } from 'node:path'
import { z } from 'zod'
import { megabytes } from '#shared/words.ts'
import { followLinks } from '../../base/paths.ts'
import { insideFolder } from '../../workspace/worktrees/anchored.ts'
import { isLfsPointer } from '../../workspace/worktrees/lfs.ts'
import { type ToolContext, ToolError } from './tool.ts'

const MAX_FILE_BYTES = 100 * 1024 * 1024

export const filePath = z.string().min(1)

/** `path` is where the name really leads. */
export function resolvePath({ workspace }: ToolContext, name: string): { path: string; named: string } {
  const named = resolve(workspace.worktree.path, name)
  return { path: followLinks(named), named }
}

/** As `resolvePath`, but a final symbolic link stands for itself. */
export function resolveEntry(context: ToolContext, name: string): { path: string; named: string } {
  const { named } = resolvePath(context, name)
  return { path: join(followLinks(dirname(named)), basename(named)), named }
}

export function withFile<Result>(
  path: string,
  flags: number,
  work: (file: FileHandle) => Promise<Result>,
): Promise<Result> {
  return insideFolder(dirname(path), async (anchor) => {
    // Non-blocking, or opening a named pipe would wait for ever.
    const file = await open(join(anchor, basename(path)), flags | constants.O_NOFOLLOW | constants.O_NONBLOCK)
    try {
      const stats = await file.stat()
      if (stats.isDirectory()) throw new ToolError('That is a folder. Use list_dir.')
      if (!stats.isFile()) throw new ToolError('That is not a regular file.')
      if (stats.size > MAX_FILE_BYTES) {
        throw new ToolError(
          `The file is past the ${megabytes(MAX_FILE_BYTES)} limit of the file tools. Use a command.`,
        )
      }
      if (flags & constants.O_RDWR && stats.nlink > 1) {
        throw new ToolError(
          'The file has other hard links, which would change with it. Delete it, then create it.',
        )
      }
      return await work(file)
    } finally {
      await file.close()
    }
  })
}

export const readText = async (file: FileHandle) => requireText(await file.readFile())

export function requireText(content: Buffer): Buffer {
  if (content.includes(0))
    throw new ToolError('The file is binary or UTF-16, not UTF-8 text. Use a command for it.')
  if (isLfsPointer(content))
    throw new ToolError(
      'The file is only a Git LFS pointer: its content has not been fetched. Ask the user to fetch it.',
    )
  return content
}

export async function overwrite(file: FileHandle, content: Buffer): Promise<void> {
  for (let written = 0; written < content.length; ) {
    written += (await file.write(content, written, content.length - written, written)).bytesWritten
  }
  await file.truncate(content.length)
}

export const fingerprint = (content: Buffer) => hash('sha1', content)

/** By paths from the worktree, which hold in a fork too. */
export function fingerprints(
  { workspace }: ToolContext,
  files: [path: string, content?: Buffer][],
): Record<string, string> | undefined {
  const entries = files.map(([path, content]) => [
    relative(workspace.worktree.path, path),
    content ? fingerprint(content) : '',
  ])
  return entries.length > 0 ? Object.fromEntries(entries) : undefined
}
