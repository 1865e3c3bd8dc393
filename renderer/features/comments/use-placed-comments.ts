import { useMemo } from 'react'
import { placeOf } from '#shared/comment-place.ts'
import type { Session } from '#shared/session.ts'

/** The comments on a file's lines, each with the line of `text` that it stands under. */
export function usePlacedComments({ workspace: { comments } }: Session, path: string, text?: string) {
  return useMemo(
    () =>
      comments.flatMap((one) => {
        if (text === undefined || one.path !== path || one.lines.count === 0) return []
        const place = placeOf(one, text)
        return {
          one,
          place,
          afterLine: place.lines.start - 1 + (place.state === 'present' ? place.lines.count : 0),
        }
      }),
    [comments, path, text],
  )
}
