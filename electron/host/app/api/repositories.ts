import { join } from 'node:path'
import { currentBranch, remoteNames } from '../../base/git/refs.ts'
import { setWorktreeSettings, worktreeSettings } from '../../base/settings/worktree-settings.ts'
import { fastForward } from '../../delivery/upstream.ts'
import { findDefinition } from '../../runtime/execution/container/definition.ts'
import { prepareShared } from '../../sessions/lifecycle/dependencies.ts'
import { relocateRepository } from '../../sessions/lifecycle/recover.ts'
import { answerKey, findNeeds, settleNeeds } from '../../sessions/lifecycle/repository-needs.ts'
import { findProjects } from '../../workspace/ecosystems/projects.ts'
import { addRepository, emptyRepository } from '../../workspace/worktrees/checkouts.ts'
import { cloneRepository } from '../../workspace/worktrees/clone.ts'
import { removeFolder } from '../../workspace/worktrees/remove.ts'
import {
  checkoutGit,
  listBranches,
  listFolders,
  removeRepository,
} from '../../workspace/worktrees/repositories.ts'
import { fetchBase, lagOf } from '../../workspace/worktrees/upstream.ts'
import { api } from './implementer.ts'

const { add, setTrust, remove, branches } = api.repositories

export const repositories = {
  add: add.handler(({ context, input }) => addRepository(context, input.path)),
  clone: api.repositories.clone.handler(async ({ context, input, signal }) =>
    addRepository(context, await cloneRepository(context, input, signal)),
  ),
  none: api.repositories.none.handler(({ context }) => emptyRepository(context)),
  folders: api.repositories.folders.handler(({ context, input }) =>
    listFolders(context.repositories.get(input.repositoryId), input.search),
  ),
  setTrust: setTrust.handler(({ context, input }) =>
    context.repositories.setTrust(input.repositoryId, input.trusted),
  ),
  needs: api.repositories.needs.handler(({ context, input }) =>
    findNeeds(context, context.repositories.get(input.repositoryId)),
  ),
  settleNeeds: api.repositories.settleNeeds.handler(({ context, input }) =>
    settleNeeds(context, context.repositories.get(input.repositoryId), input),
  ),
  remove: remove.handler(async ({ context, input }) => {
    removeRepository(context.repositories, context.log, input.repositoryId)
    context.grants.forget(input.repositoryId)
    context.preferences.set(answerKey(input.repositoryId), '')
    await removeFolder(join(context.layout.snapshots, input.repositoryId))
    await removeFolder(context.layout.standIn(input.repositoryId))
    await context.spares.discard(input.repositoryId)
  }),
  relocate: api.repositories.relocate.handler(({ context, input }) =>
    relocateRepository(context, input.repositoryId, input.path),
  ),
  worktreeSettings: api.repositories.worktreeSettings.handler(({ context, input }) =>
    worktreeSettings(context.settings, context.repositories.get(input.repositoryId)),
  ),
  setWorktreeSettings: api.repositories.setWorktreeSettings.handler(({ context, input }) =>
    setWorktreeSettings(context.settings, context.repositories.get(input.repositoryId), input),
  ),
  prepare: api.repositories.prepare.handler(
    async ({ context, input, signal = new AbortController().signal }) => {
      const repository = context.repositories.get(input.repositoryId)
      if (repository.plain) return
      if (repository.trusted && context.settings.layers(repository).get('coppice.fetchBase'))
        void fetchBase(repository, input.base ?? (await currentBranch(checkoutGit(repository))) ?? '')
      if (repository.trusted && context.rules.forCheckout(repository).sandbox !== 'off')
        await prepareShared(context.layout, repository, await findProjects(checkoutGit(repository)), signal)
    },
  ),
  definesContainer: api.repositories.definesContainer.handler(
    ({ context, input }) => findDefinition(context.repositories.get(input.repositoryId)) !== undefined,
  ),
  branches: branches.handler(({ context, input }) =>
    listBranches(context.repositories.get(input.repositoryId)),
  ),
  upstream: api.repositories.upstream.handler(async ({ context, input }) => {
    const git = checkoutGit(context.repositories.get(input.repositoryId))
    const hasRemote = (await remoteNames(git)).length > 0
    const branch = hasRemote && (input.branch ?? (await currentBranch(git)))
    return { hasRemote, lag: branch ? await lagOf(git, branch) : undefined }
  }),
  fastForward: api.repositories.fastForward.handler(({ context, input }) =>
    fastForward(context.repositories.get(input.repositoryId), input.branch, context.log.list()),
  ),
}
