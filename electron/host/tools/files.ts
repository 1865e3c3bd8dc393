import { constants, type FileHandle, open, readlink, realpath } from 'node:fs/promises'
import { basename, dirname, join, resolve } from 'node:path'
import { z } from 'zod'
import { megabytes } from '#shared/words.ts'
import { insideFolder } from '../worktrees/anchored.ts'
import { isLfsPointer } from '../worktrees/lfs.ts'
import { type ToolContext, ToolError } from './tool.ts'

const MAX_LINKS = 40
const MAX_FILE_BYTES = 100 * 1024 * 1024

export const filePath = z.string().min(1).describe('Relative to the worktree, or absolute.')

/** Where a path really leads, through every symbolic link, whether or not anything is there yet. */
export function resolvePath({ workspace }: ToolContext, path: string): Promise<string> {
  return followLinks(resolve(workspace.worktree.path, path), 0)
}

/** As `resolvePath`, but a final symbolic link stands for itself. */
export async function resolveEntry(context: ToolContext, path: string): Promise<string> {
  const absolute = resolve(context.workspace.worktree.path, path)
  return join(await resolvePath(context, dirname(absolute)), basename(absolute))
}

async function followLinks(path: string, depth: number): Promise<string> {
  if (depth > MAX_LINKS) throw new ToolError('The path is a loop of symbolic links.')
  const real = await realpath(path).catch(() => undefined)
  if (real) return real
  const folder = await followLinks(dirname(path), depth)
  const entry = join(folder, basename(path))
  const target = await readlink(entry).catch(() => undefined)
  return target === undefined ? entry : followLinks(resolve(folder, target), depth + 1)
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

export async function readText(file: FileHandle): Promise<Buffer> {
  const content = await file.readFile()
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
