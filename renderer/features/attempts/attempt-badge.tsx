import type { Session } from '#shared/session.ts'
import { useHost } from '../../state/host-state.ts'
import { Badge } from '../../ui/badge.tsx'
import { useWayName } from './attempts-picker.tsx'

/** Attempts at one task share a title, so this tells them apart. */
export function AttemptBadge({ session }: { session: Session }) {
  const way = useWayName(session.chat)
  return useAttemptCount(session) > 1 && <Badge title="How this attempt runs">{way}</Badge>
}

/** How many attempts at the session's task are on the board. */
export const useAttemptCount = ({ attempts }: Session) =>
  useHost(({ sessions = {} }) =>
    attempts
      ? Object.values(sessions).filter((one) => one.attempts === attempts && one.status !== 'archived').length
      : 0,
  )
