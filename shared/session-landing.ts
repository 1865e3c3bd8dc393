import type { CheckResult } from './checks.ts'
import type { LoggedEvent, PullRequest } from './events.ts'
import type { Merged, PullRequestStatus, Unstacked } from './landing.ts'
import type { Problem } from './problem.ts'

/** The part of a session's state that concerns its checks and where its work has gone. */
export interface SessionLanding {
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
  merged?: Merged
  unstacked?: Unstacked
  /** Why a trial left it out. That holds while its files are `tree`. */
  leftOut?: { tree: string; reason: string }
  /** An update has left conflict markers in its files at some time. */
  hadConflicts?: boolean
  /** Files were restored after that, so they may lack what has landed without meaning to take it back. */
  restoredSinceMerge?: boolean
  turnStartedAt?: number
  /** The time that its turns have taken. */
  workedMs?: number
}

function withResults({ checks = [] }: SessionLanding, results: CheckResult[]): Partial<SessionLanding> {
  return { checks: [...new Map([...checks, ...results].map((result) => [result.command, result])).values()] }
}

export function landingChangesFrom(landing: SessionLanding, event: LoggedEvent): Partial<SessionLanding> {
  switch (event.type) {
    case 'checks.requested':
      return { checksWanted: true }
    case 'check.ran':
      return withResults(landing, [event.result])
    case 'changes.counted':
      return event.checks ? withResults(landing, event.checks) : {}
    case 'turn.started':
      return { turnStartedAt: event.at }
    case 'turn.postponed':
    case 'turn.ended': {
      const { workedMs = 0, turnStartedAt = event.at } = landing
      return {
        checksWanted: undefined,
        turnStartedAt: undefined,
        workedMs: workedMs + event.at - turnStartedAt,
      }
    }
    case 'branch.pushed':
      return {
        pushedCommit: event.commit,
        pushedTree: event.tree,
        pushedAccepted: event.acceptedOnly,
        pullRequestStatus: undefined,
      }
    case 'pull-request.saved':
      return { pullRequest: event.pullRequest }
    case 'pull-request.polled':
      return { pullRequestStatus: event.status ?? landing.pullRequestStatus, pollProblem: event.problem }
    case 'base.changed':
      return { unstacked: event.unstacked ?? landing.unstacked }
    case 'base.merged':
      return event.conflicts[0] ? { hadConflicts: true } : {}
    case 'trial.passed':
      return { leftOut: undefined }
    case 'trial.failed':
      return { leftOut: { tree: event.tree, reason: event.reason } }
    case 'session.merged':
      return { merged: event.merged, leftOut: undefined, restoredSinceMerge: undefined }
    case 'checkpoint.restored':
      return landing.merged && event.part !== 'conversation' ? { restoredSinceMerge: true } : {}
    default:
      return {}
  }
}
