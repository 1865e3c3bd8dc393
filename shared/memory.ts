export const PLAN_PATH = '/memories/session/plan.md'

export type MemoryScope = 'user' | 'repository' | 'session'

/** Whose repository and session memory a path means. */
export interface MemoryOwner {
  repositoryId?: string
  sessionId?: string
}

export interface MemoryFile extends MemoryOwner {
  scope: MemoryScope
  path: string
  bytes: number
}

export interface Citation {
  path: string
  startLine: number
  endLine: number
  text: string
}

export interface Insight {
  id: string
  repositoryId: string
  fact: string
  citations: Citation[]
  expiresAt: number
}

export const placeOf = ({ path, startLine, endLine }: Citation) =>
  `${path}:${startLine}${endLine > startLine ? `-${endLine}` : ''}`
