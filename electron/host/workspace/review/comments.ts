import { describePlace, firstPlaceOf, placeOf } from '#shared/comment-place.ts'
import type { CommentRequest } from '#shared/contract/review.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { ReviewComment } from '#shared/review.ts'
import { newId } from '../../base/store/ids.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import { blockQuote } from './quoting.ts'

const MOST_UNSENT = 200

export function saveComment(
  log: SessionLog,
  { id, commentId = newId(), ...comment }: CommentRequest & Pick<ReviewComment, 'byModel'>,
): void {
  const others = log.get(id).workspace.comments.filter((one) => one.id !== commentId)
  if (others.length >= MOST_UNSENT)
    throw new CoppiceError(
      'too-many-comments',
      `${MOST_UNSENT} comments are waiting. Send them before you add more.`,
    )
  log.append(id, { type: 'comment.saved', comment: { id: commentId, ...comment } })
}

/** One message: what the user typed, then each comment under its lines, numbered as they are in `files`. */
export function withComments(text: string, comments: ReviewComment[], files: Map<string, string>): string {
  if (comments.length === 0) return text
  const sections = comments
    .map((comment) => {
      const file = files.get(comment.path)
      return { ...comment, place: file === undefined ? firstPlaceOf(comment) : placeOf(comment, file) }
    })
    .sort((a, b) => a.path.localeCompare(b.path) || a.place.lines.start - b.place.lines.start)
    .map(({ path, lines, place, quote, text: said }) => {
      const heading = lines.count > 0 ? `${path}, ${describePlace(place).toLowerCase()}` : path
      return [`${heading}:`, blockQuote(quote), said].filter((part) => part !== '> ').join('\n')
    })
  return [text.trim(), 'Review comments:', ...sections].filter(Boolean).join('\n\n')
}
