import { api } from './implementer.ts'

export const models = {
  connect: api.models.connect.handler(({ context, input }) => context.providers.connect(input)),
  disconnect: api.models.disconnect.handler(({ context, input }) => context.providers.disconnect(input.name)),
  list: api.models.list.handler(({ context, input }) => context.providers.models(input.name)),
  setDefault: api.models.setDefault.handler(({ context, input }) =>
    context.providers.setDefault(input.model),
  ),
}
