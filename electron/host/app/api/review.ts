import { saveComment } from '../../workspace/review/comments.ts'
import { api } from './implementer.ts'

export const review = {
  changes: api.review.changes.handler(({ context, input }) => context.review.changes(input)),
  diff: api.review.diff.handler(({ context, input }) => context.review.diff(input)),
  group: api.review.group.handler(({ context, input }) => context.review.group(input)),
  flags: api.review.flags.handler(({ context, input }) => context.review.flags(input.id)),
  patch: api.review.patch.handler(({ context, input }) => context.review.patch(input)),
  follow: api.review.follow.handler(({ context, input, signal }) => context.review.follow(input.id, signal)),
  decide: api.review.decide.handler(({ context, input }) => context.review.decide(input)),
  undo: api.review.undo.handler(({ context, input }) => context.review.undo(input.id, input.decisionId)),
  save: api.review.save.handler(({ context, input }) => context.review.save(input)),
  comment: api.review.comment.handler(({ context, input }) => saveComment(context.log, input)),
  removeComment: api.review.removeComment.handler(({ context, input }) => {
    context.log.append(input.id, { type: 'comment.removed', commentId: input.commentId })
  }),
}
