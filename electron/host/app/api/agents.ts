import { listAgents, listCommands, listTools } from '../../sessions/lifecycle/choices.ts'
import { complete } from '../../sessions/turns/completions.ts'
import { takeHandoff } from '../../sessions/turns/handoffs.ts'
import { implementPlan, openPlan } from '../../sessions/turns/plans.ts'
import { api } from './implementer.ts'

export const agents = {
  list: api.agents.list.handler(({ context, input }) => listAgents(context, input.repositoryId)),
  commands: api.agents.commands.handler(({ context, input }) => listCommands(context, input.repositoryId)),
  tools: api.agents.tools.handler(({ context, input }) =>
    listTools(context, input.repositoryId, input.agent),
  ),
  handOff: api.agents.handOff.handler(({ context, input }) => takeHandoff(context, input.id, input.label)),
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
