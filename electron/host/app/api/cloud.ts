import { packSession } from '../../delivery/cloud/pack.ts'
import { addWorkflow, offerWorkflow } from '../../delivery/cloud/workflow.ts'
import { api } from './implementer.ts'

export const cloud = {
  workflow: api.cloud.workflow.handler(({ context, input }) =>
    offerWorkflow(context.repositories.get(input.repositoryId), context.providers.list()),
  ),
  addWorkflow: api.cloud.addWorkflow.handler(({ context, input }) =>
    addWorkflow(context.repositories.get(input.repositoryId), context.providers.list()),
  ),
  pack: api.cloud.pack.handler(({ context, input }) => packSession(context, input.id, input.folder)),
}
