import { constants } from 'node:fs'
import { resolve } from 'node:path'
import type { Message } from '#shared/events.ts'
import type { ReviewComment } from '#shared/review.ts'
import { withFile } from '../../agents/tools/files.ts'
import { decodeText } from '../../base/git/lines.ts'
import { contains, followLinks } from '../../base/paths.ts'
import { withComments } from '../../workspace/review/comments.ts'

/** The text of each file that has a comment, by path. One that is gone or leads out of the worktree is left out. */
export async function readCommentedFiles(
  comments: ReviewComment[],
  worktree: string,
): Promise<Map<string, string>> {
  const files = new Map<string, string>()
  for (const name of new Set(comments.map(({ path }) => path))) {
    try {
      const path = followLinks(resolve(worktree, name))
      if (contains(worktree, path))
        files.set(name, decodeText(await withFile(path, constants.O_RDONLY, (file) => file.readFile())))
    } catch {
      // The comment still goes, with its quote and the lines that it was made on.
    }
  }
  return files
}

/** The agent or the user may have moved the commented lines while the message was queued. */
export async function withCurrentLines(
  { commented, ...message }: Message,
  worktree: string,
): Promise<Message> {
  if (!commented) return message
  const { typed, comments } = commented
  return { ...message, text: withComments(typed, comments, await readCommentedFiles(comments, worktree)) }
}
