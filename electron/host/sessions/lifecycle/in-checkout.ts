// Preparing a session that works in the user's checkout, and giving a worktree to one that has only read it.

import { isDeepStrictEqual } from 'node:util'
import picomatch from 'picomatch'
import { capabilitiesOf } from '#shared/capabilities.ts'
import type { Chat } from '#shared/chat.ts'
import type { Message } from '#shared/events.ts'
import { ASK } from '#shared/local-agent.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { Settings } from '../../base/settings/settings.ts'
import { worktreeSettings } from '../../base/settings/worktree-settings.ts'
import type { GrantTable } from '../../base/store/grant-table.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { PreferenceTable } from '../../base/store/preference-table.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Execution } from '../../runtime/execution/execution.ts'
import { sharedFolderOf } from '../../runtime/execution/hidden-files.ts'
import type { RuleBook } from '../../runtime/policy/rule-book.ts'
import { adoptCheckout } from '../../workspace/checkpoints/adopt.ts'
import { requireUninterrupted } from '../../workspace/checkpoints/interruption.ts'
import { findIgnoredSecrets } from '../../workspace/checkpoints/secrets-on-disk.ts'
import { transact, transactOnTrees } from '../../workspace/checkpoints/transaction.ts'
import { rawIndexOf, type Workspace } from '../../workspace/checkpoints/workspace.ts'
import type { Workspaces } from '../../workspace/checkpoints/workspaces.ts'
import { findProjects } from '../../workspace/ecosystems/projects.ts'
import { removeFolder } from '../../workspace/worktrees/remove.ts'
import { checkoutGit, resolveBase } from '../../workspace/worktrees/repositories.ts'
import { openCheckout } from '../../workspace/worktrees/worktree.ts'
import { allowRegistriesUnattended } from './repository-needs.ts'

interface Context {
  log: SessionLog
  settings: Settings
  layout: DataLayout
  repositories: RepositoryTable
  preferences: PreferenceTable
  grants: GrantTable
  rules: RuleBook
  workspaces: Workspaces
  execution: Execution
}

/** Before each turn, since the user's secrets come and go. */
export async function prepareCheckout(context: Context, id: string): Promise<Workspace> {
  const { log, workspaces } = context
  const session = log.get(id)
  const { repositoryId, gitDir, baseRef, onlyReads } = session.workspace
  const repository = context.repositories.get(repositoryId)
  if (!gitDir) {
    const displacement = workspaces.check(session)
    if (displacement) throw new CoppiceError(displacement.code, displacement.message)
    await adoptCheckout(
      context,
      await workspaces.trees(id),
      await openCheckout(repository, baseRef, onlyReads ? 'read' : 'write'),
      session,
    )
  }
  const workspace = await workspaces.open(id)
  await requireUninterrupted(workspace, 'sandbox', 'operation')
  const found = await findIgnoredSecrets(
    workspace,
    await transact(context, workspace, (transaction) => transaction.read()),
  )
  // The user has chosen to give these to every session.
  const isGiven = picomatch(
    worktreeSettings(context.settings, repository).includeFiles.flatMap((glob) => [glob, `${glob}/**`]),
    { dot: true },
  )
  const paths = found.filter((path) => !isGiven(path))
  if (!isDeepStrictEqual(paths, log.get(id).workspace.secrets ?? []))
    log.append(id, { type: 'secrets.found', paths })
  if (!log.get(id).workspace.readiness) {
    const readiness = await allowRegistriesUnattended(
      context,
      repository,
      id,
      await findProjects(checkoutGit(repository)),
    )
    log.append(id, { type: 'worktree.prepared', readiness })
  }
  return workspace
}

export const mayChangeFiles = ({ target, agent }: Chat, message?: Message) =>
  !capabilitiesOf(target).agentPerMessage || (message?.agent ?? agent) !== ASK

/** The conversation goes on. Its checkpoints were of the checkout, so they start afresh. */
export async function leaveCheckout(context: Context, id: string): Promise<void> {
  const { log, workspaces } = context
  const { repositoryId, baseRef, checkout, worktree } = log.get(id).workspace
  const base = await resolveBase(context.repositories.get(repositoryId), baseRef)
  await context.execution.close(id)
  await context.execution.shells.close(id)
  const trees = await workspaces.trees(id)
  await transactOnTrees(context, trees, async () => {
    for (const path of [trees.folders.privateGit, rawIndexOf(trees.folders), sharedFolderOf(trees)])
      await removeFolder(path)
    workspaces.forget(id)
    const text = `You now work in a worktree of your own, ${worktree}, which lacks what is uncommitted in ${checkout}. Read a file again before you change it.`
    log.append(
      id,
      { type: 'worktree.wanted', ...base },
      { type: 'agent.noted', note: { key: 'worktree', text } },
    )
  })
}
