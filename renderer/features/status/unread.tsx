import { useEffect } from 'react'
import type { Session } from '#shared/session.ts'
import { setPreference, usePreference } from '../../state/preferences.ts'
import { standingOf } from './standing.tsx'

const keyOf = (id: string) => `seen.session.${id}`

/** Changes when it finishes a turn, fails or asks something new, and not with what the user does to it. */
const newsOf = ({ workedMs = 0, chat }: Session) => `${workedMs} ${chat.approvals.at(-1)?.id ?? ''}`

export function useUnread(session: Session): boolean {
  const [seen] = usePreference(keyOf(session.id))
  return ['needs-you', 'review'].includes(standingOf(session)) && seen !== newsOf(session)
}

export const markRead = (session: Session, isRead = true) =>
  setPreference(keyOf(session.id), isRead ? newsOf(session) : '')

/** For a session that is on screen. */
export function useReading(session: Session): void {
  const [key, news] = [keyOf(session.id), newsOf(session)]
  useEffect(() => {
    const read = () => document.hidden || setPreference(key, news)
    read()
    document.addEventListener('visibilitychange', read)
    return () => document.removeEventListener('visibilitychange', read)
  }, [key, news])
}

export function UnreadDot({ session }: { session: Session }) {
  return (
    useUnread(session) && (
      <span
        role="img"
        aria-label="Unread"
        title="Unread"
        className="size-1.5 shrink-0 rounded-full bg-info"
      />
    )
  )
}
