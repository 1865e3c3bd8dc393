import { addRepository, listBranches, removeRepository } from '../worktrees/repositories.ts'
import { api } from './implementer.ts'

const { add, setTrust, remove, branches } = api.repositories

export const repositories = {
  add: add.handler(({ context, input }) => addRepository(context.repositories, input.path)),
  setTrust: setTrust.handler(({ context, input }) =>
    context.repositories.setTrust(input.repositoryId, input.trusted),
  ),
  remove: remove.handler(({ context, input }) =>
    removeRepository(context.repositories, context.log, input.repositoryId),
  ),
  branches: branches.handler(({ context, input }) =>
    listBranches(context.repositories.get(input.repositoryId)),
  ),
}
