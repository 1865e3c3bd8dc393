import { withParts } from '#shared/session.ts'
import { copyFromCheckout } from '../../sessions/lifecycle/copy-from-checkout.ts'
import { recoverWorktree } from '../../sessions/lifecycle/recover.ts'
import { measureDiskUse } from '../../workspace/worktrees/disk-use.ts'
import { openWith } from '../../workspace/worktrees/open-with.ts'
import { api } from './implementer.ts'

const calls = api.worktrees

export const worktrees = {
  skip: calls.skip.handler(({ context, input }) => context.preparation.skip(input.id)),
  prepare: calls.prepare.handler(({ context, input }) => context.messages.prepareAgain(input.id)),
  copy: calls.copy.handler(({ context, input }) =>
    copyFromCheckout(context, input.id, input.path, input.always),
  ),
  open: calls.open.handler(async ({ context, input }) => {
    const workspace = await context.workspaces.open(input.id)
    await context.execution.places.unshare(workspace)
    await openWith(context.settings, input.with, workspace.worktree.path)
  }),
  unshare: calls.unshare.handler(async ({ context, input }) =>
    context.execution.places.unshare(await context.workspaces.open(input.id)),
  ),
  serverUrl: calls.serverUrl.handler(async ({ context, input }) =>
    context.execution.servers.urlOf(await context.workspaces.open(input.id), input.port),
  ),
  tryOut: calls.tryOut.handler(({ context, input }) => context.tryOuts.begin(input.id)),
  putBack: calls.putBack.handler(({ context, input }) => context.tryOuts.putBack(input.id)),
  previewArchive: calls.previewArchive.handler(({ context, input }) => context.archiver.preview(input.id)),
  archive: calls.archive.handler(({ context, input }) => context.archiver.archive(input.id, input.force)),
  unarchive: calls.unarchive.handler(({ context, input }) => context.archiver.unarchive(input.id)),
  previewDelete: calls.previewDelete.handler(({ context, input }) => context.deleter.preview(input.id)),
  delete: calls.delete.handler(async ({ context, input }) => {
    for (const { id, workspace } of withParts(context.log, context.log.get(input.id)))
      if (workspace.trying) await context.tryOuts.putBack(id)
    await context.deleter.delete(input.id, input.force)
  }),
  check: calls.check.handler(async ({ context }) => {
    await context.workspaces.checkAll()
    await Promise.all(context.log.list().map(({ id }) => context.preparation.refreshMissing(id)))
  }),
  recover: calls.recover.handler(({ context, input }) => recoverWorktree(context, input.id, input.path)),
  chooseBase: calls.chooseBase.handler(({ context, input }) =>
    context.baseNames.choose(input.id, input.base),
  ),
  diskUse: calls.diskUse.handler(({ context }) => measureDiskUse(context.layout, context.log.list())),
}
