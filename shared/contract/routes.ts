// Each procedure starts from one of these, which says what machine answers it.
import { eventIterator, oc, type } from '@orpc/contract'
import type { LoggedEvent } from '../events.ts'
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
  /** Base branches that may have been renamed are looked for first: those of the sessions it names, or of all. A stack that it names catches up. */
  checksBase?: 'named' | 'all'
  /** It answers for every machine, so a mistyped machine has to be refused for it. */
  gathers?: true
}

export const route = (declared: Partial<Route>) => oc.$meta<Route>({ otherwise: 'picked', ...declared })

export const here = route({ otherwise: 'here' })
export const gathered = route({ otherwise: 'here', gathers: true })
export const onPicked = route({})
export const bySession = route({ session: 'id' })
export const bySessionWithBase = route({ session: 'id', checksBase: 'named' })
export const bySessionWithScreen = route({ session: 'id', needsScreen: true })
export const bySessions = route({ session: 'ids', checksBase: 'named' })
export const byRepository = route({ repository: 'repositoryId' })
export const byRepositoryOrHere = route({ repository: 'repositoryId', otherwise: 'here' })
export const bySessionOrRepository = route({ session: 'id', repository: 'repositoryId' })
export const byMemoryOwner = route({ session: 'sessionId', repository: 'repositoryId' })

// The outputs that hold sessions. A host that passes one on marks each with the machine that it came from.
export const session = type<Session>()
export const sessionList = type<Session[]>()
export const archived = type<ArchivePlan & { session: Session }>()

/** A host that passes these on takes them up again after a dropped link. The input has `id` and `after`. */
export const sessionEvents = eventIterator(type<LoggedEvent[]>())
/** An address on the loopback of the machine that answers. A host that passes it on forwards the port. */
export const loopbackUrl = type<string>()
