import { CoppiceError } from '#shared/problem.ts'
import type { FileDiff } from '#shared/review.ts'
import { count, megabytes } from '#shared/words.ts'
import type { Git } from '../git/run.ts'
import { blobSize, type Entry, readBlob } from '../git/trees.ts'
import type { Settings } from '../settings/settings.ts'
import type { ComparedFile, ReviewedFile, ReviewState } from './changes.ts'

export function findFile({ files }: ReviewState, path: string): ReviewedFile {
  const file =
    files.find(({ summary }) => summary.path === path) ??
    files.find(({ summary }) => summary.oldPath === path)
  if (file) return file
  throw new CoppiceError(
    'file-not-changed',
    `${path} has no changes in this session. Give its path from the worktree's root.`,
  )
}

export async function readFileDiff(
  git: Git,
  settings: Settings,
  { summary, pending, shown }: ReviewedFile,
): Promise<FileDiff> {
  const content = await readContent(git, settings, shown)
  const hunks = pending?.hunks ?? []
  // Lines that cannot be shown are not offered one by one.
  const unseen = content.kind === 'opaque' && hunks.some(({ kind }) => kind === 'lines')
  return {
    path: summary.path,
    revision: summary.revision,
    pending: pending !== undefined,
    hunks: unseen ? [] : hunks,
    content,
  }
}

async function readContent(
  git: Git,
  settings: Settings,
  { before, after, lines }: ComparedFile,
): Promise<FileDiff['content']> {
  const opaque = (reason: string) => ({ kind: 'opaque', reason }) as const
  const maxBytes = settings.get('coppice.limits.diffBytes')
  const size = Math.max(
    ...(await Promise.all([before, after].map((entry) => (entry ? blobSize(git, entry.oid) : 0)))),
  )
  if (size > maxBytes)
    return opaque(
      `At ${megabytes(size)}, this file is past the ${megabytes(maxBytes)} limit for a text diff.`,
    )
  if (!lines) {
    const changedType = before && after && before.mode.slice(0, 2) !== after.mode.slice(0, 2)
    return opaque(changedType ? 'Changed between a file and a symbolic link.' : 'This is a binary file.')
  }
  const text = async (entry?: Entry) => (entry ? (await readBlob(git, entry.oid)).toString() : '')
  const texts = await Promise.all([text(before), text(after)])
  const maxLines = settings.get('coppice.limits.diffLines')
  if (texts.some((content) => content.split('\n', maxLines + 2).length > maxLines + 1)) {
    return opaque(`This file is past the limit of ${count(maxLines, 'line')} for a text diff.`)
  }
  return { kind: 'text', before: texts[0], after: texts[1], changed: lines }
}
