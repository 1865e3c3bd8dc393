import type { LoggedEvent } from '#shared/events.ts'
import { reduceSession } from '#shared/session.ts'
import type { Outlook } from '../../agents/harnesses/harness.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { RuleBook } from '../../runtime/policy/rule-book.ts'
import { checkoutGit } from '../../workspace/worktrees/repositories.ts'

interface Context {
  log: SessionLog
  repositories: RepositoryTable
  rules: RuleBook
}

/** A new session as its first turn will probably find it. Undefined if there is no telling. */
export function outlookOf(
  { log, repositories, rules }: Context,
  id: string,
  signal: AbortSignal,
): Outlook | undefined {
  const now = log.get(id)
  const { repositoryId, baseRef, files, checkout, seed, container, folder, worktree: path } = now.workspace
  const [message] = now.chat.queue
  if (!message || files || checkout || seed || container || now.parts) return undefined
  // The prompt names what the worktree lacks, which is likely to be what the last one did.
  const last = log
    .list()
    .findLast(
      ({ workspace: other }) =>
        other.repositoryId === repositoryId &&
        other.baseRef === baseRef &&
        other.readiness &&
        !other.checkout,
    )
  const prepared = last && log.eventsOfType(last.id, 'worktree.prepared')[0]
  if (!prepared) return undefined
  const sent: LoggedEvent = {
    type: 'message.sent',
    message,
    checkpointId: '',
    seq: now.seq + 1,
    at: Date.now(),
  }
  const session = [prepared, sent].reduce(reduceSession, now)
  const events = [...log.events(id), sent]
  const repository = repositories.get(repositoryId)
  return {
    session,
    latest: () => session,
    parts: [],
    signal,
    events: () => events,
    rules: () => rules.forSession(id),
    workspace: { folder, worktree: { path, repository, git: checkoutGit(repository) } },
  }
}
