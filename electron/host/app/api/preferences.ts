import { api } from './implementer.ts'

export const preferences = {
  all: api.preferences.all.handler(({ context }) => context.preferences.all()),
  set: api.preferences.set.handler(({ context, input }) => context.preferences.set(input.key, input.value)),
}
