import { MessageSquare } from 'lucide-react'
import { type CommentPlace, describePlace } from '#shared/comment-place.ts'
import type { ReviewComment } from '#shared/review.ts'
import { Button } from '../../ui/button.tsx'

export const COMMENT_STRIP_PX = 34

export function CommentStrip({
  comment,
  place,
  onEdit,
}: {
  comment: ReviewComment
  place: CommentPlace
  onEdit(): void
}) {
  return (
    <div
      role="note"
      style={{ height: COMMENT_STRIP_PX }}
      className="flex items-center gap-2 border-y bg-card pr-3.5 pl-4 text-xs shadow-[inset_2px_0_var(--info)]"
    >
      <MessageSquare aria-hidden size={12} className="shrink-0 text-info" />
      <span className="shrink-0 text-muted">
        {describePlace(place)}
        {comment.byModel && ', by the model'}
      </span>{' '}
      <span title={comment.text} className="min-w-0 flex-1 truncate">
        {comment.text}
      </span>
      <Button variant="quiet" onClick={onEdit}>
        Edit
      </Button>
    </div>
  )
}
