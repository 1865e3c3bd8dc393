// Each procedure starts from one of these, which says what machine answers it.
import { oc, type } from '@orpc/contract'
import type { Session } from '../session.ts'
import type { ArchivePlan } from '../worktree.ts'

export interface Route {
  /** The fields of the input that name a session, or several, and a repository. The machine that has those answers. */
  session?: string
  repository?: string
  /** Who answers when nothing is named: the machine that the caller picked, or the one that it is connected to. */
  otherwise: 'picked' | 'here'
  /** It opens a window, which would be on a screen that the user is not looking at. */
  needsScreen?: true
}

const route = (declared: Partial<Route>) => oc.$meta<Route>({ otherwise: 'picked', ...declared })

export const here = route({ otherwise: 'here' })
export const onPicked = route({})
export const bySession = route({ session: 'id' })
export const bySessionWithScreen = route({ session: 'id', needsScreen: true })
export const bySessions = route({ session: 'ids' })
export const byRepository = route({ repository: 'repositoryId' })
export const byRepositoryOrHere = route({ repository: 'repositoryId', otherwise: 'here' })
export const bySessionOrRepository = route({ session: 'id', repository: 'repositoryId' })
export const byMemoryOwner = route({ session: 'sessionId', repository: 'repositoryId' })

// The outputs that hold sessions. A host that passes one on marks each with the machine that it came from.
export const session = type<Session>()
export const sessionList = type<Session[]>()
export const archived = type<ArchivePlan & { session: Session }>()
