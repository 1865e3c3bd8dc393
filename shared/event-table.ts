import type { EventOf, SessionEvent } from './events.ts'

interface Row {
  /** The part of the session that it is about. The other parts' reducers see it too. */
  owner: 'task' | 'chat' | 'workspace'
  /** A fork starts with a copy. Approvals are not, because a grant stays with the session that was given it. */
  inherited: boolean
  /** It may come back in a cloud run's transcript. Nothing that grants, approves or queues may. */
  fromCloud: boolean
}

export const eventTable = {
  'access.decided': { owner: 'task', inherited: false, fromCloud: false },
  'cap.passed': { owner: 'task', inherited: false, fromCloud: false },
  'permissions.changed': { owner: 'task', inherited: false, fromCloud: false },
  'sandbox.blocked': { owner: 'task', inherited: false, fromCloud: false },
  'sandbox.waived': { owner: 'task', inherited: false, fromCloud: false },
  'session.archived': { owner: 'task', inherited: false, fromCloud: false },
  'session.created': { owner: 'task', inherited: false, fromCloud: false },
  'session.forked': { owner: 'task', inherited: false, fromCloud: false },
  'session.pinned': { owner: 'task', inherited: false, fromCloud: false },
  'session.recovered': { owner: 'task', inherited: false, fromCloud: false },
  'session.renamed': { owner: 'task', inherited: false, fromCloud: false },
  'session.unarchived': { owner: 'task', inherited: false, fromCloud: false },

  'agent.attached': { owner: 'chat', inherited: false, fromCloud: false },
  'agent.chosen': { owner: 'chat', inherited: false, fromCloud: false },
  'agent.metered': { owner: 'chat', inherited: false, fromCloud: false },
  'agent.noted': { owner: 'chat', inherited: true, fromCloud: false },
  'agent.offered': { owner: 'chat', inherited: false, fromCloud: false },
  'agent.told': { owner: 'chat', inherited: true, fromCloud: false },
  'approval.answered': { owner: 'chat', inherited: false, fromCloud: false },
  'approval.requested': { owner: 'chat', inherited: false, fromCloud: false },
  'cloud.changed': { owner: 'chat', inherited: false, fromCloud: false },
  'cloud.progressed': { owner: 'chat', inherited: false, fromCloud: false },
  'cloud.sent': { owner: 'chat', inherited: false, fromCloud: false },
  'context.attached': { owner: 'chat', inherited: true, fromCloud: false },
  'conversation.cleared': { owner: 'chat', inherited: true, fromCloud: false },
  'conversation.compacted': { owner: 'chat', inherited: true, fromCloud: false },
  'effort.changed': { owner: 'chat', inherited: false, fromCloud: false },
  'history.imported': { owner: 'chat', inherited: true, fromCloud: false },
  'hook.finished': { owner: 'chat', inherited: true, fromCloud: false },
  'hook.started': { owner: 'chat', inherited: true, fromCloud: false },
  'image.shown': { owner: 'chat', inherited: true, fromCloud: false },
  'message.hastened': { owner: 'chat', inherited: false, fromCloud: false },
  'message.queued': { owner: 'chat', inherited: false, fromCloud: false },
  'message.screened': { owner: 'chat', inherited: true, fromCloud: false },
  'message.sent': { owner: 'chat', inherited: true, fromCloud: false },
  'message.withdrawn': { owner: 'chat', inherited: false, fromCloud: false },
  'model.changed': { owner: 'chat', inherited: false, fromCloud: false },
  'model.exchanged': { owner: 'chat', inherited: false, fromCloud: false },
  'model.picked': { owner: 'chat', inherited: true, fromCloud: false },
  'model.replied': { owner: 'chat', inherited: true, fromCloud: true },
  'plan.saved': { owner: 'chat', inherited: false, fromCloud: true },
  'plan.updated': { owner: 'chat', inherited: true, fromCloud: true },
  'reasoning.streamed': { owner: 'chat', inherited: true, fromCloud: true },
  'subagent.stepped': { owner: 'chat', inherited: true, fromCloud: true },
  'target.changed': { owner: 'chat', inherited: false, fromCloud: false },
  'terminal.opened': { owner: 'chat', inherited: false, fromCloud: false },
  'text.streamed': { owner: 'chat', inherited: true, fromCloud: true },
  'tool.edited': { owner: 'chat', inherited: true, fromCloud: false },
  'tool.finished': { owner: 'chat', inherited: true, fromCloud: true },
  'tool.output': { owner: 'chat', inherited: false, fromCloud: false },
  'tool.started': { owner: 'chat', inherited: true, fromCloud: true },
  'turn.ended': { owner: 'chat', inherited: true, fromCloud: false },
  'turn.hastened': { owner: 'chat', inherited: false, fromCloud: false },
  'turn.postponed': { owner: 'chat', inherited: false, fromCloud: false },
  'turn.queued': { owner: 'chat', inherited: false, fromCloud: false },
  'turn.started': { owner: 'chat', inherited: false, fromCloud: false },
  'turn.steered': { owner: 'chat', inherited: true, fromCloud: true },

  'base.changed': { owner: 'workspace', inherited: false, fromCloud: false },
  'base.checked': { owner: 'workspace', inherited: false, fromCloud: false },
  'base.fetched': { owner: 'workspace', inherited: false, fromCloud: false },
  'base.merged': { owner: 'workspace', inherited: false, fromCloud: false },
  'branch.pushed': { owner: 'workspace', inherited: false, fromCloud: false },
  'branch.renamed': { owner: 'workspace', inherited: false, fromCloud: false },
  'changes.counted': { owner: 'workspace', inherited: false, fromCloud: false },
  'check.ran': { owner: 'workspace', inherited: false, fromCloud: false },
  'check.started': { owner: 'workspace', inherited: false, fromCloud: false },
  'checkout.applied': { owner: 'workspace', inherited: false, fromCloud: false },
  'checkout.tried': { owner: 'workspace', inherited: false, fromCloud: false },
  'checkpoint.created': { owner: 'workspace', inherited: true, fromCloud: false },
  'checkpoint.restored': { owner: 'workspace', inherited: false, fromCloud: false },
  'checkpoints.restarted': { owner: 'workspace', inherited: true, fromCloud: false },
  'checks.requested': { owner: 'workspace', inherited: false, fromCloud: false },
  'comment.removed': { owner: 'workspace', inherited: false, fromCloud: false },
  'comment.saved': { owner: 'workspace', inherited: false, fromCloud: false },
  'local-files.saved': { owner: 'workspace', inherited: false, fromCloud: false },
  'pull-request.commented': { owner: 'workspace', inherited: false, fromCloud: false },
  'pull-request.polled': { owner: 'workspace', inherited: false, fromCloud: false },
  'pull-request.saved': { owner: 'workspace', inherited: false, fromCloud: false },
  'review.decided': { owner: 'workspace', inherited: false, fromCloud: false },
  'review.undone': { owner: 'workspace', inherited: false, fromCloud: false },
  'secrets.found': { owner: 'workspace', inherited: false, fromCloud: false },
  'session.merged': { owner: 'workspace', inherited: false, fromCloud: false },
  'trial.failed': { owner: 'workspace', inherited: false, fromCloud: false },
  'trial.passed': { owner: 'workspace', inherited: false, fromCloud: false },
  'worktree.checked': { owner: 'workspace', inherited: false, fromCloud: false },
  'worktree.created': { owner: 'workspace', inherited: false, fromCloud: false },
  'worktree.placed': { owner: 'workspace', inherited: false, fromCloud: false },
  'worktree.prepared': { owner: 'workspace', inherited: false, fromCloud: false },
  'worktree.progressed': { owner: 'workspace', inherited: false, fromCloud: false },
  'worktree.removed': { owner: 'workspace', inherited: false, fromCloud: false },
  'worktree.seeded': { owner: 'workspace', inherited: false, fromCloud: false },
  'worktree.wanted': { owner: 'workspace', inherited: false, fromCloud: false },
} as const satisfies Record<SessionEvent['type'], Row>

type Table = typeof eventTable

/** The events whose rows match, such as `EventsWhere<{ owner: 'chat' }>`. */
export type EventsWhere<Match extends Partial<Row>> = EventOf<
  { [Type in keyof Table]: Table[Type] extends Match ? Type : never }[keyof Table]
>
