import { api } from './implementer.ts'

export const review = {
  changes: api.review.changes.handler(({ context, input }) => context.review.changes(input.id)),
  diff: api.review.diff.handler(({ context, input }) => context.review.diff(input.id, input.path)),
  decide: api.review.decide.handler(({ context, input }) => context.review.decide(input)),
  undo: api.review.undo.handler(({ context, input }) => context.review.undo(input.id, input.decisionId)),
}
