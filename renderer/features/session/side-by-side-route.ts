import type { Session } from '#shared/session.ts'
import { useHost } from '../../state/host-state.ts'
import { routeOf } from '../../state/route.ts'

/** The page offers one machine's models and agents. */
export const fitSideBySide = (sessions: Session[]) =>
  sessions.length >= 2 &&
  sessions.length <= 4 &&
  sessions.every(({ machine }) => machine === sessions[0]?.machine)

/** The ids of the sessions on screen and then this one's, if it fits beside them. */
export function withOpenSessions(session: Session): string[] | undefined {
  const { sessionId, sideBySide = sessionId ? [sessionId] : [] } = routeOf(location.hash)
  const open = sideBySide.flatMap((id) => useHost.getState().sessions?.[id] ?? [])
  return !sideBySide.includes(session.id) && fitSideBySide([...open, session])
    ? [...open, session].map(({ id }) => id)
    : undefined
}
