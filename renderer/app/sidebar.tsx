import { Pin } from 'lucide-react'
import { memo, type ReactNode } from 'react'
import { type Standing, StandingMark, standingOf } from '../features/status/standing.tsx'
import { placedName, useEveryRepository, useSessions } from '../state/host-state.ts'
import { links, useRoute } from '../state/route.ts'
import { GradualList } from '../ui/gradual-list.tsx'

export function Sidebar() {
  const repositories = useEveryRepository()
  const sessions = useSessions()
  const archived = useSessions({ archived: true }).length
  const { link } = useRoute()
  const waiting = sessions.filter((session) => standingOf(session) === 'needs-you').length
  return (
    <nav
      aria-label="Main"
      className="w-44 shrink-0 overflow-y-auto border-r bg-panel px-2 py-3 lg:w-[200px] xl:w-[220px]"
    >
      <Link href={links.board} current={link === links.board}>
        <span className="flex-1">Board</span>
        {waiting > 0 && (
          <span title={`${waiting} waiting for you`} className="text-warn">
            {waiting}
          </span>
        )}
      </Link>
      <Link href={links.automations} current={link === links.automations}>
        Automations
      </Link>
      <Link href={links.customize} current={link === links.customize}>
        Customize
      </Link>
      <Link href={links.worktrees} current={link === links.worktrees}>
        <span className="flex-1">Worktrees</span>
        {archived > 0 && <span className="text-xs text-muted">{archived} archived</span>}
      </Link>
      <Link href={links.memory} current={link === links.memory}>
        Memory
      </Link>
      <Link href={links.spending} current={link === links.spending}>
        Spending
      </Link>
      <Link href={links.permissions} current={link === links.permissions}>
        Permissions
      </Link>
      <Link href={links.settings} current={link === links.settings}>
        Settings
      </Link>
      {repositories.map((repository) => {
        const { id, path } = repository
        const own = sessions.filter(({ workspace: { repositoryId } }) => repositoryId === id)
        if (own.length === 0) return null
        return (
          <div key={id} className="mt-4">
            <h2 title={path} className="truncate px-2 pb-1 text-[11px] font-medium text-muted">
              {placedName(repository)}
            </h2>
            <GradualList items={own}>
              {(session) => {
                const href = links.session(session.id)
                return (
                  <SessionLink
                    key={session.id}
                    href={href}
                    title={session.title}
                    standing={standingOf(session)}
                    pinned={session.pinned}
                    current={link === href}
                  />
                )
              }}
            </GradualList>
          </div>
        )
      })}
    </nav>
  )
}

interface LinkProps {
  href: string
  current: boolean
  title?: string
}

function Link({ current, ...rest }: LinkProps & { children: ReactNode }) {
  return (
    <a
      aria-current={current && 'page'}
      className="flex h-[30px] items-center gap-2 rounded-md px-2 -outline-offset-2 hover:bg-raised aria-[current=page]:bg-selected"
      {...rest}
    />
  )
}

const SessionLink = memo(function SessionLink({
  standing,
  pinned,
  ...link
}: LinkProps & { standing: Standing; pinned?: boolean }) {
  return (
    <Link {...link}>
      <StandingMark standing={standing} />
      <span className="truncate">{link.title}</span>
      {pinned && <Pin aria-label="Pinned" size={11} className="ml-auto shrink-0 text-muted" />}
    </Link>
  )
})
