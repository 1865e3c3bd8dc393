import { isUtf8 } from 'node:buffer'
import type { FileDiff, ImageContent } from '#shared/review.ts'
import { count, megabytes } from '#shared/words.ts'
import { blobSize, type Entry, isRegularFile, isSubmoduleChange, readBlob } from '../../base/git/trees.ts'
import type { ComparedFile } from '../checkpoints/comparisons.ts'
import { type FileState, rawFormFinder } from '../checkpoints/history.ts'
import type { ReviewState } from './state.ts'

// SVG is left out: it is reviewed as the text that it is.
const IMAGE_TYPES: Record<string, string> = {
  png: 'png',
  jpg: 'jpeg',
  jpeg: 'jpeg',
  gif: 'gif',
  webp: 'webp',
  avif: 'avif',
  bmp: 'bmp',
  ico: 'x-icon',
}

const opaque = (reason: string) => ({ kind: 'opaque', reason }) as const

export async function readContent(
  state: ReviewState,
  file: ComparedFile,
  options: { editable: boolean; moments: FileState[] },
): Promise<FileDiff['content']> {
  const { settings, trees } = state
  const { lines } = file
  if (isSubmoduleChange(file)) {
    const [was, is] = [file.before, file.after].map((entry) => entry?.oid.slice(0, 10) ?? 'nothing')
    return opaque(`A submodule, moved by a commit from ${was} to ${is}.`)
  }
  // Git LFS keeps only a pointer in the canonical tree.
  const onDisk = lines ? undefined : await rawFormFinder(trees.store, options.moments)
  const [before, after] = [file.before, file.after].map((entry) => entry && (onDisk?.(entry) ?? entry))
  const sizes = await Promise.all(
    [before, after].map((entry) => (entry ? blobSize(trees.store.git, entry.oid) : 0)),
  )
  const [largest, maxBytes] = [Math.max(...sizes), settings.get('coppice.limits.diffBytes')]
  if (largest > maxBytes)
    return opaque(`At ${megabytes(largest)}, this file is past the ${megabytes(maxBytes)} limit for a diff.`)
  if (before && after && isRegularFile(before) !== isRegularFile(after))
    return opaque('Changed between a file and a symbolic link.')

  const read = (entry?: Entry) => entry && readBlob(trees.store.git, entry.oid)
  const imageType = IMAGE_TYPES[file.path.split('.').pop()?.toLowerCase() ?? '']
  // A file that was only renamed has no lines to tell that it is binary.
  if (imageType && !lines?.length) return asImages(imageType, await read(before), await read(after))
  if (!lines)
    return opaque(
      `This file is binary or kept in Git LFS. It had ${count(sizes[0] ?? 0, 'byte')} and has ${count(sizes[1] ?? 0, 'byte')}.`,
    )

  const [maxLines, maxHunks] = [
    settings.get('coppice.limits.diffLines'),
    settings.get('coppice.limits.diffHunks'),
  ]
  if (lines.length > maxHunks)
    return opaque(`This file is past the limit of ${count(maxHunks, 'hunk')} for a diff.`)
  const [old, fresh] = await Promise.all([read(before), read(after)])
  const texts = { before: old?.toString() ?? '', after: fresh?.toString() ?? '' }
  if (Object.values(texts).some((text) => text.split('\n', maxLines + 2).length > maxLines + 1))
    return opaque(`This file is past the limit of ${count(maxLines, 'line')} for a text diff.`)
  const version =
    options.editable && after && fresh && isRegularFile(after) && isEditable(fresh) ? after.oid : undefined
  return {
    kind: 'text',
    ...texts,
    changed: lines,
    version,
    notUtf8: [old, fresh].some((side) => side && !isUtf8(side)) || undefined,
  }
}

/** The editor would spoil bytes that are not UTF-8, and would take a lone CR for the end of a line. */
export function isEditable(content: Buffer): boolean {
  return isUtf8(content) && !/\r(?!\n)|\0/.test(content.toString('latin1'))
}

function asImages(type: string, before?: Buffer, after?: Buffer): ImageContent {
  const url = (content?: Buffer) => content && `data:image/${type};base64,${content.toString('base64')}`
  return { kind: 'image', before: url(before), after: url(after) }
}
