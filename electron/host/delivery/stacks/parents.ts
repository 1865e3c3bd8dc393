// Sessions that are based on another session's branch.

import type { Session } from '#shared/session.ts'
import { remoteBranchOf } from '#shared/workspace.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Route } from '../route.ts'

interface StackContext {
  log: SessionLog
  repositories: RepositoryTable
}

export function parentOf(
  { log, repositories }: StackContext,
  { id, workspace: { baseRef, repositoryId } }: Session,
): Session | undefined {
  const gitFolderOf = (repository: string) => repositories.get(repository).commonDir
  return log
    .list()
    .find(
      (other) =>
        other.id !== id &&
        other.workspace.branch === baseRef &&
        gitFolderOf(other.workspace.repositoryId) === gitFolderOf(repositoryId),
    )
}

export const childrenOf = (context: StackContext, parent: Session): Session[] =>
  context.log
    .list()
    .filter(
      (one) => one.workspace.baseRef === parent.workspace.branch && parentOf(context, one)?.id === parent.id,
    )

/** The name that the session's base has on the remote. */
export function baseOnRemote(context: StackContext, session: Session, { base }: Route): string {
  const parent = parentOf(context, session)
  return parent ? remoteBranchOf(parent.workspace) : base
}

/** Nothing more reaches the base through a branch that has been merged, so the sessions on it move to where it went. */
export function unstack(context: StackContext): void {
  const { log } = context
  const sessions = log.list()
  const landed = new Set(sessions.flatMap(({ workspace: { merged, branch } }) => (merged ? branch : [])))
  for (const session of sessions.filter(
    ({ status, workspace: { baseRef } }) => landed.has(baseRef) && status !== 'merged',
  )) {
    const parent = parentOf(context, session)
    const merged = parent?.workspace.merged
    if (!parent || !merged) continue
    // One that has landed a part of its work here may go on, and deliver its branch again.
    const isOver = parent.status === 'archived' || parent.workspace.pullRequestStatus?.state === 'merged'
    if (!isOver && merged.tree !== parent.workspace.files?.canonicalTree) continue
    const baseRef = `/${parent.workspace.baseRef}`.endsWith(`/${merged.into}`)
      ? parent.workspace.baseRef
      : merged.into
    log.append(session.id, {
      type: 'base.changed',
      baseRef,
      unstacked: { branch: remoteBranchOf(parent.workspace), commit: merged.commit },
    })
  }
}
