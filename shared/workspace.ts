import type { Files } from './checkpoint.ts'
import type { CheckResult } from './checks.ts'
import type { EventOf, LoggedEvent, PullRequest, Redo, SessionOrigin, WorktreeOrigin } from './events.ts'
import type { Merged, Unstacked } from './landing.ts'
import type { Problem } from './problem.ts'
import type { PullRequestStatus, PushedBranch } from './pull-request.ts'
import type { ChangeTotals, ReviewComment } from './review.ts'
import type { SeeThrough } from './see-through.ts'
import type { BuiltOn, Progress, Readiness, TryOut } from './worktree.ts'

type Given =
  | 'repositoryId'
  | 'branch'
  | 'worktree'
  | 'baseRef'
  | 'baseCommit'
  | 'port'
  | 'seed'
  | 'container'
  | 'checkout'
  | 'onlyReads'
  | 'folder'
  | 'fetchesBase'
  | 'onParentsFiles'

/** Where a session's folder stands: its worktree, its checkpoints, their review, and where the work has gone. */
export interface WorkspaceState extends Pick<SessionOrigin, Given> {
  /** The base branch is gone, and git has no record of a new name. */
  baseMissing?: true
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

  /** For each command, its result on the present files if it has one, and otherwise its last. */
  checks?: CheckResult[]
  checksWanted?: boolean
  pushedCommit?: string
  pushedTree?: string
  /** What was last pushed was the accepted hunks, on a history apart from the branch's. */
  pushedAccepted?: boolean
  pullRequest?: PullRequest
  pullRequestStatus?: PullRequestStatus
  /** Why the forge could not be asked, the last time. */
  pollProblem?: Problem
  /** Set while its branch is on a remote with no pull request. */
  pushedBranch?: PushedBranch
  seeThrough?: SeeThrough
  /** Why it has not been rebased on the session that it is stacked on. */
  stackProblem?: Problem
  merged?: Merged
  unstacked?: Unstacked
  /** Why a trial left it out. That holds while its files are `tree`. */
  leftOut?: { tree: string; reason: string }
  /** An update has left conflict markers in its files at some time. */
  hadConflicts?: boolean
  /** The checkout's ignored files that look like secrets. */
  secrets?: string[]
  /** What was last applied to the checkout. */
  appliedTree?: string
  trying?: TryOut
  builtOn?: BuiltOn
  /** Files were restored after that, so they may lack what has landed without meaning to take it back. */
  restoredSinceMerge?: boolean
}

/** Where the session's files are. */
export const rootOf = ({ checkout, worktree }: WorkspaceState) => checkout ?? worktree

/** A session that started from a pull request pushes to that one's branch. */
export const remoteBranchOf = ({ pullRequest, branch }: WorkspaceState) => pullRequest?.head ?? branch

/** Why a trial of several sessions left out the files that it still has. */
export const leftOutOf = ({ leftOut, changes }: WorkspaceState) =>
  leftOut?.tree === changes?.workingTree ? leftOut?.reason : undefined

export function openWorkspaceState(origin: SessionOrigin): WorkspaceState {
  const { repositoryId, branch, worktree, baseRef, baseCommit, port, seed, container } = origin
  const given = { repositoryId, branch, worktree, baseRef, baseCommit, port, seed, container }
  const { checkout, onlyReads, folder, fetchesBase, onParentsFiles } = origin
  return {
    ...given,
    checkout,
    onlyReads,
    folder,
    fetchesBase,
    onParentsFiles,
    turn: 0,
    redo: [],
    comments: [],
    kept: [],
  }
}

export function reduceWorkspace(workspace: WorkspaceState, event: LoggedEvent): WorkspaceState {
  return { ...workspace, ...changesFrom(workspace, event) }
}

function changesFrom(workspace: WorkspaceState, event: LoggedEvent): Partial<WorkspaceState> {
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
    case 'worktree.seeded':
      return { seed: undefined }
    case 'worktree.prepared':
      return { readiness: event.readiness, preparing: undefined, kept: [] }
    case 'worktree.checked':
      return { displacement: event.displacement }
    case 'worktree.placed':
      return {
        worktree: event.worktree,
        checkout: event.checkout ?? workspace.checkout,
        gitDir: event.gitDir,
        displacement: undefined,
        readiness: event.gitDir ? workspace.readiness : undefined,
        files: event.files ?? workspace.files,
      }
    case 'message.sent':
      return { turn: workspace.turn + 1, redo: [] }
    case 'turn.ended':
      return { preparing: undefined, checksWanted: undefined }
    case 'checkpoint.created': {
      const { id, files, change } = event.checkpoint
      const beforeHandEdits =
        change?.by === 'user' ? (workspace.beforeHandEdits ?? workspace.files) : undefined
      const beforeOperation = change
        ? change.midOperation
          ? (workspace.beforeOperation ?? workspace.files)
          : undefined
        : workspace.beforeOperation
      const shelvedBlob = change?.shelvedBlob ?? workspace.shelvedBlob
      return { latestCheckpointId: id, files, beforeHandEdits, beforeOperation, shelvedBlob }
    }
    case 'local-files.saved':
      return { localTree: event.tree }
    case 'checkpoint.restored':
      return afterRestore(workspace, event)
    case 'checkpoints.restarted':
      return {
        checkpointsFrom: event.seq,
        seed: undefined,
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
      return { changes: event.totals, ...(event.checks && withResults(workspace, event.checks)) }
    case 'review.decided':
      return event.decision.verdict === 'accept' ? withAccepted(workspace, event.decision.treeAfter) : {}
    case 'review.undone':
      return withAccepted(workspace, event.acceptedTree)
    case 'comment.saved': {
      const place = workspace.comments.findIndex(({ id }) => id === event.comment.id)
      return {
        comments:
          place === -1
            ? [...workspace.comments, event.comment]
            : workspace.comments.with(place, event.comment),
      }
    }
    case 'comment.removed':
      return { comments: workspace.comments.filter(({ id }) => id !== event.commentId) }

    case 'checks.requested':
      return { checksWanted: true }
    case 'check.ran':
      return withResults(workspace, [event.result])
    case 'turn.postponed':
      return { checksWanted: undefined }
    case 'branch.renamed':
      return { branch: event.branch }
    case 'base.fetched':
      return { baseRef: event.baseRef, baseCommit: event.baseCommit, fetchesBase: undefined }
    case 'worktree.wanted':
      return {
        ...{ baseRef: event.baseRef, baseCommit: event.baseCommit, checkpointsFrom: event.seq, redo: [] },
        ...{ checkout: undefined, onlyReads: undefined, secrets: undefined, readiness: undefined },
        ...{ gitDir: undefined, origin: undefined, files: undefined, beforeHandEdits: undefined },
        ...{
          latestCheckpointId: undefined,
          localTree: undefined,
          shelvedBlob: undefined,
          beforeOperation: undefined,
        },
      }
    case 'secrets.found':
      return { secrets: event.paths }
    case 'checkout.applied':
      return { appliedTree: event.tree }
    case 'checkout.tried':
      return { trying: event.trying }
    case 'wait.ended':
      return event.start ? { ...event.start, fetchesBase: undefined } : {}
    case 'turn.counted':
      return { turn: event.turn }
    case 'branch.pushed':
      return {
        pushedCommit: event.commit,
        pushedTree: event.tree,
        pushedAccepted: event.acceptedOnly,
        pullRequestStatus: undefined,
      }
    case 'pull-request.saved':
      return { pullRequest: event.pullRequest, pushedBranch: undefined }
    case 'branch.shared':
      return { pushedBranch: event.pushed }
    case 'see-through.changed':
      return { seeThrough: event.state }
    case 'stack.followed':
      return { stackProblem: event.problem }
    case 'pull-request.polled':
      return { pullRequestStatus: event.status ?? workspace.pullRequestStatus, pollProblem: event.problem }
    case 'base.changed':
      return {
        baseRef: event.baseRef,
        baseMissing: undefined,
        unstacked: event.unstacked ?? workspace.unstacked,
      }
    case 'base.checked':
      return { baseMissing: event.missing || undefined }
    case 'base.merged':
      return { stackProblem: undefined, ...(event.conflicts[0] && { hadConflicts: true }) }
    case 'trial.passed':
      return { leftOut: undefined }
    case 'trial.failed':
      return { leftOut: { tree: event.tree, reason: event.reason } }
    case 'session.merged':
      return { merged: event.merged, leftOut: undefined, restoredSinceMerge: undefined }
    default:
      return {}
  }
}

function withResults({ checks = [] }: WorkspaceState, results: CheckResult[]): Partial<WorkspaceState> {
  return { checks: [...new Map([...checks, ...results].map((result) => [result.command, result])).values()] }
}

function withAccepted({ files }: WorkspaceState, acceptedTree: string): Partial<WorkspaceState> {
  return { files: files && { ...files, acceptedTree }, beforeHandEdits: undefined }
}

function afterRestore(
  { redo, merged }: WorkspaceState,
  { files, turn, part, redoId }: EventOf<'checkpoint.restored'>,
): Partial<WorkspaceState> {
  return {
    files,
    turn,
    ...(merged && part !== 'conversation' && { restoredSinceMerge: true }),
    beforeHandEdits: undefined,
    beforeOperation: undefined,
    redo: redoId ? [...redo, { checkpointId: redoId, part }] : redo.slice(0, -1),
  }
}
