import { setTimeout as sleep } from 'node:timers/promises'
import { keysInEnvironment, localServers } from '../../agents/models/discover.ts'
import { api } from './implementer.ts'
import { wakeups } from './wakeups.ts'

const SPENDING_BATCH_MS = 250

export const models = {
  setProfile: api.models.setProfile.handler(({ context, input }) =>
    context.providers.setProfile(input.model, input.profile),
  ),
  facts: api.models.facts.handler(({ context, input }) => context.providers.factsOf(input.model)),
  spending: api.models.spending.handler(async function* ({ context: { spending }, signal }) {
    for await (const _ of wakeups([spending], 'changed', signal)) {
      yield spending.days()
      await sleep(SPENDING_BATCH_MS)
    }
  }),
  findKeys: api.models.findKeys.handler(keysInEnvironment),
  findServers: api.models.findServers.handler(({ context }) => localServers(context.settings)),
  connect: api.models.connect.handler(({ context, input }) => context.providers.connect(input)),
  undoDisconnect: api.models.undoDisconnect.handler(({ context, input }) =>
    context.providers.undoDisconnect(input.name),
  ),
  disconnect: api.models.disconnect.handler(({ context, input }) => context.providers.disconnect(input.name)),
  list: api.models.list.handler(({ context, input }) => context.providers.models(input.name)),
  setDefault: api.models.setDefault.handler(({ context, input }) =>
    context.providers.setDefault(input.model),
  ),
}
