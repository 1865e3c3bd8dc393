import { createHash } from 'node:crypto'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { CoppiceError } from '#shared/problem.ts'
import { type Image, imageTypes } from '#shared/target.ts'
import type { SessionFolders } from './layout.ts'

/** Returns the name that events know it by. */
export function saveImage({ images }: SessionFolders, { mimeType, data }: Image): string {
  const name = `${createHash('sha256').update(data).digest('hex').slice(0, 32)}.${mimeType.split('/')[1]}`
  mkdirSync(images, { recursive: true })
  writeFileSync(join(images, name), data, 'base64')
  return name
}

export function readImage({ images }: SessionFolders, name: string): Image {
  const mimeType = imageTypes.find(
    (type) => type === name.replace(/^[0-9a-f]{32}\./, 'image/') && type !== name,
  )
  if (!mimeType) throw new CoppiceError('image-not-found', 'This session has no such image.')
  return { mimeType, data: readFileSync(join(images, name), 'base64') }
}
