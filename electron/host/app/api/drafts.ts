import { api } from './implementer.ts'
import { wakeups } from './wakeups.ts'

export const drafts = {
  watch: api.drafts.watch.handler(async function* ({ context, signal }) {
    for await (const _ of wakeups([context.drafts], 'changed', signal)) yield context.drafts.versions()
  }),
  sync: api.drafts.sync.handler(({ context, input }) => context.drafts.sync(input)),
}
