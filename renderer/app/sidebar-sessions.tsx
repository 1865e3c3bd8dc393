import { Pin } from 'lucide-react'
import { memo } from 'react'
import type { Session } from '#shared/session.ts'
import { ArchiveOnHover, WithSessionMenu } from '../features/session/session-menu.tsx'
import { StandingMark, standingOf, standings } from '../features/status/standing.tsx'
import { UnreadDot, useUnread } from '../features/status/unread.tsx'
import { type PlacedRepository, placedName } from '../state/host-state.ts'
import { usePreference } from '../state/preferences.ts'
import { links, useRoute } from '../state/route.ts'
import { Chevron } from '../ui/chevron.tsx'
import { classes } from '../ui/classes.ts'
import { VirtualList } from '../ui/virtual-list.tsx'

export const linkLook =
  'flex h-7 items-center gap-2 rounded-md px-2 -outline-offset-2 hover:bg-raised hover:text-ink aria-[current=page]:bg-selected aria-[current=page]:text-ink'

const ORDER = Object.keys(standings)
const rankOf = (session: Session) => (session.pinned ? -1 : ORDER.indexOf(standingOf(session)))

export function RepositoryGroup({
  repository,
  sessions,
}: {
  repository: PlacedRepository
  sessions: Session[]
}) {
  const [folded, setFolded] = usePreference(`folded.${repository.id}`)
  const { link } = useRoute()
  const isWaiting = sessions.some((one) => standingOf(one) === 'needs-you')
  return (
    <div className="pt-2.5">
      <h2>
        <button
          type="button"
          title={repository.path}
          aria-expanded={!folded}
          onClick={() => setFolded(folded ? '' : 'yes')}
          className={`${linkLook} w-full text-xs text-muted`}
        >
          <Chevron open={!folded} className="mx-px" />
          <span className="flex-1 truncate text-left">{placedName(repository)}</span>{' '}
          {folded && isWaiting && <StandingMark standing="needs-you" />}
          {folded && sessions.length}
        </button>
      </h2>
      {!folded && (
        <VirtualList items={sessions.toSorted((a, b) => rankOf(a) - rankOf(b))} usualHeight={28}>
          {(session) => <SessionLink session={session} isCurrent={link === links.session(session.id)} />}
        </VirtualList>
      )}
    </div>
  )
}

const SessionLink = memo(function SessionLink({
  session,
  isCurrent,
}: {
  session: Session
  isCurrent: boolean
}) {
  return (
    <WithSessionMenu session={session}>
      <div className="group relative">
        <a
          href={links.session(session.id)}
          title={session.title}
          aria-current={isCurrent && 'page'}
          className={classes(linkLook, !useUnread(session) && 'text-muted')}
        >
          <StandingMark standing={standingOf(session)} />
          <span className="flex-1 truncate">{session.title}</span>
          {session.pinned && <Pin aria-label="Pinned" size={11} className="shrink-0 text-muted" />}
          <UnreadDot session={session} />
        </a>
        <ArchiveOnHover session={session} className="top-0.5 right-0.5" />
      </div>
    </WithSessionMenu>
  )
})
