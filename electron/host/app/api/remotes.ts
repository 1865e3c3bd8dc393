import { api } from './implementer.ts'

const calls = api.remotes

export const remotes = {
  list: calls.list.handler(async ({ context }) =>
    (await context.remotes.tried()).map(({ status }) => status),
  ),
  add: calls.add.handler(({ context, input }) => context.remotes.add(input.name, input.command || undefined)),
  remove: calls.remove.handler(({ context, input }) => context.remotes.remove(input.name)),
  reconnect: calls.reconnect.handler(({ context, input }) => context.remotes.reconnect(input.name)),
}
