import { useMemo } from 'react'
import { placeOf } from '#shared/comment-place.ts'
import type { CommentRequest } from '#shared/contract/review.ts'
import type { ReviewComment } from '#shared/review.ts'
import type { Session } from '#shared/session.ts'
import { getDraft } from '../../state/draft-sync.ts'
import { parseDraft } from '../../state/drafts.ts'
import { useCommentDraftKeys } from './comment-drafts.ts'

function placed<One extends CommentRequest | ReviewComment>(some: One[], path: string, text?: string) {
  return some.flatMap((one) => {
    if (text === undefined || one.path !== path || one.lines.count === 0) return []
    const place = placeOf(one, text)
    return {
      one,
      place,
      afterLine: place.lines.start - 1 + (place.state === 'present' ? place.lines.count : 0),
    }
  })
}

/** The comments on a file's lines, each with the line of `text` that it stands under. */
export const usePlacedComments = ({ workspace: { comments } }: Session, path: string, text?: string) =>
  useMemo(() => placed(comments, path, text), [comments, path, text])

/** The same for those that are being written. Typing does not move one. */
export function usePlacedDrafts({ id }: Session, path: string, text: string) {
  const keys = useCommentDraftKeys(id).join(' ')
  return useMemo(() => {
    const drafts = keys.split(' ').flatMap((key) => {
      const draft = parseDraft<CommentRequest>(getDraft(key))
      return draft ? { ...draft, key } : []
    })
    return placed(drafts, path, text)
  }, [keys, path, text])
}
