// The targets that work on GitHub's machines. `CloudJob` is stored in users' databases.

/** No agent program's name has a slash, so these can never be taken. */
export const COPILOT_CLOUD = 'github/copilot'
export const ACTIONS = 'github/actions'

/** `word` is what may be typed for it. */
export const cloudTargets = [
  { id: COPILOT_CLOUD, word: 'cloud', name: 'Copilot cloud agent', hint: 'Works on GitHub' },
  { id: ACTIONS, word: 'actions', name: 'GitHub Actions', hint: 'Your model, on a runner' },
]

/** One piece of work that GitHub has been given. */
export interface CloudJob {
  /** Of Copilot's task, or of the workflow's run. */
  id: string
  url?: string
  /** The commit that it starts from. */
  from: string
  /** It has been told of the session's events as far as this. */
  upTo: number
  /** Set when the work was asked for in a comment. `earlier` are the task's sessions before that. */
  reply?: { commentId: number; at: string; earlier: string[] }
}

/** A job that is `cancelled` still has its work to bring back. After one that is `recalled`, no other follows. */
export type CloudState = 'waiting' | 'cancelled' | 'recalled' | 'returned' | 'failed'

export interface SessionCloud extends CloudJob {
  state: CloudState
  progress?: string
}

export const isOut = (cloud?: SessionCloud) =>
  cloud !== undefined && cloud.state !== 'returned' && cloud.state !== 'failed'

export interface WorkflowOffer {
  path: string
  text: string
  /** The secrets that it reads, one for each provider that has a key. */
  secrets: string[]
  /** The user's checkout has a file at `path`. */
  present: boolean
}
