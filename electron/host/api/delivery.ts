import { api } from './implementer.ts'

export const delivery = {
  draft: api.delivery.draft.handler(({ context, input }) => context.delivery.draft(input.id)),
  submit: api.delivery.submit.handler(({ context, input }) => context.delivery.submit(input)),
  saveToken: api.delivery.saveToken.handler(({ context, input }) =>
    context.delivery.saveToken(input.id, input.token),
  ),
}
