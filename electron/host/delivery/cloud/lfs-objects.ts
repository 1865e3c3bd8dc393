// A bundle holds only the pointers of Git LFS files. Their content goes beside it, each in a file named for its hash.
import { hash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { copyFile, mkdir, rename, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import type { Git } from '../../base/git/run.ts'

const PREFIX = 'lfs-'

export const isLfsObject = (name: string) => name.startsWith(PREFIX)

const storedAt = (commonDir: string, oid: string) =>
  join(commonDir, 'lfs/objects', oid.slice(0, 2), oid.slice(2, 4), oid)

/** Copies into `folder` the content of each pointer that `commits` add. */
export async function packLfsObjects(
  git: Git,
  commonDir: string,
  commits: string[],
  folder: string,
): Promise<void> {
  const flags = [
    '--format=',
    '--patch',
    '--text',
    '--unified=0',
    '--no-textconv',
    '--no-ext-diff',
    '--no-color',
  ]
  const { text } = await git(['log', ...flags, '-G^oid sha256:', ...commits, '--'])
  for (const [, oid = ''] of text.matchAll(/^\+oid sha256:([0-9a-f]{64})$/gm))
    if (existsSync(storedAt(commonDir, oid)))
      await copyFile(storedAt(commonDir, oid), join(folder, PREFIX + oid))
}

/** Each is stored under its real hash, whatever the run called it. */
export async function storeLfsObjects(commonDir: string, contents: Uint8Array[]): Promise<void> {
  for (const content of contents) {
    const file = storedAt(commonDir, hash('sha256', content))
    await mkdir(dirname(file), { recursive: true })
    await writeFile(`${file}.part`, content)
    await rename(`${file}.part`, file)
  }
}
