import { PLAN } from '#shared/local-agent.ts'
import { listAgents } from '../customizations/agents.ts'
import { complete } from '../sessions/completions.ts'
import { modelInSettings } from '../sessions/compose.ts'
import { implementPlan, openPlan } from '../sessions/plans.ts'
import { api } from './implementer.ts'

export const agents = {
  list: api.agents.list.handler(async ({ context, input }) => {
    const { model } = await modelInSettings(context, input.repositoryId, 'plan')
    return listAgents().map((agent) => (agent.name === PLAN ? { ...agent, model } : agent))
  }),
  complete: api.agents.complete.handler(({ context, input }) => complete(context, input)),
}

export const plans = {
  get: api.plans.get.handler(({ context: { log, memory }, input }) => memory.planOf(log.get(input.id).id)),
  implement: api.plans.implement.handler(({ context, input }) => implementPlan(context, input)),
  openInEditor: api.plans.openInEditor.handler(({ context, input }) => openPlan(context, input.id)),
}

export const debug = {
  exchanges: api.debug.exchanges.handler(({ context, input }) =>
    context.exchanges.list(input.id, input.after),
  ),
  trace: api.debug.trace.handler(({ context, input }) => context.exchanges.trace(input.id, input.exchangeId)),
}
