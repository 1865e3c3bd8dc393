import type { MergeMethod } from './landing.ts'

export type CheckState = 'passed' | 'failed' | 'pending'

/** What the forge last said of a pull request. Stored in users' databases. */
export interface PullRequestStatus {
  state: 'open' | 'closed' | 'merged'
  draft: boolean
  head: string
  conflicts: boolean
  checks: { name: string; state: CheckState }[]
  review?: 'approved' | 'changes-requested'
  /** Those that have not been handed to the agent. */
  newComments: number
  /** Commits that were pushed from elsewhere, and that the session lacks. */
  others?: string[]
  /** It was merged, but this branch, which the work was meant for, lacks it. */
  missingFrom?: string
  /** What a merge waits for besides conflicts, such as "1 more approval". */
  waitsFor?: string[]
  /** It goes into the branch of another session's pull request, which is to be merged first. */
  stacked?: boolean
  /** The forge wants it to have all of its base first. */
  behind?: boolean
  /** The forge will merge it by itself. */
  merging?: 'queued' | 'automatic'
  /** What a merge would do now besides merging at once: join the queue, or wait on the forge until it is allowed. */
  offers?: 'queue' | 'automatic'
  /** Those that the repository allows. */
  methods?: MergeMethod[]
  reviewers?: string[]
  labels?: string[]
  /** The token may not read some of the checks. */
  checksHidden?: boolean
  /** Changes with the threads, which are not stored. */
  threadsStamp?: string
}

export interface ThreadComment {
  /** Stored in users' databases, for those that the agent has been given. */
  id: string
  author: string
  body: string
  /** It came with an approval, or from a bot, so it asks for nothing. */
  isAside?: boolean
}

/** A conversation on a line, on a file, or on the pull request as a whole. */
export interface Thread {
  id: string
  url: string
  path?: string
  line?: number
  /** The commit in which `line` counts, where that is not the head. */
  commit?: string
  resolved: boolean
  /** The forge says that its line has changed since. */
  outdated: boolean
  /** Through the forge's API. */
  resolvable: boolean
  comments: ThreadComment[]
}

export interface Assignment {
  reviewers: string[]
  labels: string[]
}

/** A branch that was pushed with no pull request. `url` is where one is made. Stored in users' databases. */
export interface PushedBranch {
  remote: string
  url?: string
}

/** As its forge writes it. */
export const referenceOf = ({ url, number }: { url: string; number: number }) =>
  `${url.includes('/merge_requests/') ? '!' : '#'}${number}`

export const placeOfThread = ({ path, line }: Thread) =>
  path ? (line ? `${path}:${line}` : path) : 'The pull request'
