import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { maskSecrets } from '../../base/secrets/mask.ts'
import { newId } from '../../base/store/ids.ts'
import type { ToolContext } from './tool.ts'

/** Saves a text that is past `limit` bytes where the agent can read it, and gives its two ends. Undefined if it fits. */
export async function saveIfLong(
  { workspace }: ToolContext,
  text: string,
  limit: number,
  extension: string,
): Promise<{ head: string; tail: string; file: string } | undefined> {
  // Before the cut, because half of a secret would not be recognized.
  const bytes = Buffer.from(maskSecrets(text))
  if (bytes.length <= limit) return undefined
  const file = join(workspace.folders.output, `${newId()}.${extension}`)
  await mkdir(workspace.folders.output, { recursive: true })
  await writeFile(file, bytes)
  const half = Math.floor(limit / 2)
  return { head: bytes.toString('utf8', 0, half), tail: bytes.toString('utf8', bytes.length - half), file }
}
