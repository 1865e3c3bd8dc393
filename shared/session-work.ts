import type { Files } from './checkpoint.ts'
import type { EventOf, LoggedEvent, Redo, WorktreeOrigin } from './events.ts'
import type { Problem } from './problem.ts'
import type { ChangeTotals, ReviewComment } from './review.ts'
import type { Progress, Readiness } from './worktree.ts'

/** The part of a session's state that concerns its worktree, its checkpoints and their review. */
export interface SessionWork {
  /** Set while the session has a worktree. */
  gitDir?: string
  origin?: WorktreeOrigin
  preparing?: Progress
  /** Set once the worktree has been prepared. */
  readiness?: Readiness
  /** Set while the worktree or its repository is not where it was left. */
  displacement?: Problem
  /** Paths that no checkpoint covers, put aside by an archive. One character per byte. */
  kept: string[]
  /** Set from an archive until its folder has been removed. After that, the path is no longer the session's. */
  vacating?: boolean
  /** As last recorded. */
  files?: Files
  /** Set while nothing but the user's own edits has happened since. */
  beforeHandEdits?: Files
  /** Set while the files are in the middle of a rebase or the like. */
  beforeOperation?: Files
  /** Small ignored files, and those in submodules and nested repositories. */
  localTree?: string
  shelvedBlob?: string
  /** The checkpoints before this event were lost with their store. */
  checkpointsFrom?: number
  turn: number
  latestCheckpointId?: string
  /** The next one last. */
  redo: Redo[]
  changes?: ChangeTotals
  /** Not yet sent to the agent. */
  comments: ReviewComment[]
}

export function workChangesFrom(work: SessionWork, event: LoggedEvent): Partial<SessionWork> {
  switch (event.type) {
    case 'session.forked':
      return {
        origin: event.origin,
        files: event.files,
        turn: event.turn,
        beforeHandEdits: undefined,
        redo: [],
      }
    case 'session.archived':
      return {
        gitDir: undefined,
        readiness: undefined,
        displacement: undefined,
        kept: event.kept,
        vacating: event.vacating,
      }
    case 'worktree.removed':
      return { vacating: false }
    case 'worktree.progressed':
      return { preparing: event.progress }
    case 'worktree.created':
      return { gitDir: event.gitDir, origin: event.origin, files: event.files }
    case 'worktree.prepared':
      return { readiness: event.readiness, preparing: undefined, kept: [] }
    case 'worktree.checked':
      return { displacement: event.displacement }
    case 'worktree.placed':
      return {
        gitDir: event.gitDir,
        displacement: undefined,
        readiness: event.gitDir ? work.readiness : undefined,
        files: event.files ?? work.files,
      }
    case 'message.sent':
      return { turn: work.turn + 1, redo: [] }
    case 'turn.ended':
      return { preparing: undefined }
    case 'checkpoint.created': {
      const { id, files, change } = event.checkpoint
      const beforeHandEdits = change?.by === 'user' ? (work.beforeHandEdits ?? work.files) : undefined
      const beforeOperation = change
        ? change.midOperation
          ? (work.beforeOperation ?? work.files)
          : undefined
        : work.beforeOperation
      const shelvedBlob = change?.shelvedBlob ?? work.shelvedBlob
      return { latestCheckpointId: id, files, beforeHandEdits, beforeOperation, shelvedBlob }
    }
    case 'local-files.saved':
      return { localTree: event.tree }
    case 'checkpoint.restored':
      return afterRestore(work, event)
    case 'checkpoints.restarted':
      return {
        checkpointsFrom: event.seq,
        origin: event.origin,
        files: event.files,
        displacement: undefined,
        beforeHandEdits: undefined,
        beforeOperation: undefined,
        latestCheckpointId: undefined,
        localTree: undefined,
        shelvedBlob: undefined,
        changes: undefined,
        redo: [],
      }
    case 'changes.counted':
      return { changes: event.totals }
    case 'review.decided':
      return event.decision.verdict === 'accept' ? withAccepted(work, event.decision.treeAfter) : {}
    case 'review.undone':
      return withAccepted(work, event.acceptedTree)
    case 'comment.saved': {
      const place = work.comments.findIndex(({ id }) => id === event.comment.id)
      return {
        comments: place === -1 ? [...work.comments, event.comment] : work.comments.with(place, event.comment),
      }
    }
    case 'comment.removed':
      return { comments: work.comments.filter(({ id }) => id !== event.commentId) }
    default:
      return {}
  }
}

function withAccepted({ files }: SessionWork, acceptedTree: string): Partial<SessionWork> {
  return { files: files && { ...files, acceptedTree }, beforeHandEdits: undefined }
}

function afterRestore(
  { redo }: SessionWork,
  { files, turn, part, redoId }: EventOf<'checkpoint.restored'>,
): Partial<SessionWork> {
  return {
    files,
    turn,
    beforeHandEdits: undefined,
    beforeOperation: undefined,
    redo: redoId ? [...redo, { checkpointId: redoId, part }] : redo.slice(0, -1),
  }
}
