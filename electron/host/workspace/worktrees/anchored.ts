// A command still running in the sandbox could swap a folder for a link after the host has judged a path.

import { isUtf8 } from 'node:buffer'
import { constants, type FileHandle, mkdir, open, stat } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { type BytePath, onDisk } from '../../base/git/byte-path.ts'
import { isSamePath } from '../../base/paths.ts'
import { platform } from '../../base/platform/index.ts'
import { throughMounts } from '../../base/platform/mounted.ts'

/** Holds a folder with no link in its path open during `work`, which gets a path that leads to it and nowhere else. */
export async function insideFolder<Result, Path extends string | Buffer>(
  folder: Path,
  work: (anchor: Path | string) => Promise<Result>,
): Promise<Result> {
  const handle = await open(throughMounts(folder), constants.O_RDONLY | constants.O_DIRECTORY)
  try {
    const { path, leadsTo } = await platform.files.anchor(folder, handle.fd)
    const isSame =
      leadsTo.equals(Buffer.from(folder)) || (isUtf8(leadsTo) && isSamePath(`${leadsTo}`, `${folder}`))
    if (!isSame) throw new Error('The path changed while it was being opened.')
    return await work(path ?? folder)
  } finally {
    await handle.close()
  }
}

/** `insideFolder` for one entry of a worktree, whose anchored path `work` gets. */
export function insideFolderOf<Result>(
  root: string,
  path: BytePath,
  work: (entry: Buffer) => Promise<Result>,
): Promise<Result> {
  const entry = onDisk(root, path)
  const slash = entry.lastIndexOf('/')
  return insideFolder(entry.subarray(0, slash), (anchor) =>
    work(Buffer.concat([Buffer.from(anchor), entry.subarray(slash)])),
  )
}

/** Opens one entry of a worktree for reading. It follows no link, and does not wait on a named pipe. */
export function withEntry<Result>(
  root: string,
  path: BytePath,
  work: (file: FileHandle) => Promise<Result>,
): Promise<Result> {
  return insideFolderOf(root, path, async (entry) => {
    const file = await open(entry, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK)
    return work(file).finally(() => file.close())
  })
}

export async function makeFolders(folder: string): Promise<void> {
  if (await stat(throughMounts(folder)).catch(() => undefined)) return
  await makeFolders(dirname(folder))
  await insideFolder(dirname(folder), (anchor) => mkdir(join(anchor, basename(folder))))
}
