import {
  Blocks,
  CalendarClock,
  Columns3,
  ListChecks,
  type LucideIcon,
  Search,
  Settings,
  Sprout,
  SquarePen,
} from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { today } from '#shared/words.ts'
import { focusNewTask } from '../features/composer/task-composer.tsx'
import { useCost, useSpendingDays } from '../features/spending/use-cost.ts'
import { standingOf } from '../features/status/standing.tsx'
import { describeKeys } from '../state/commands.ts'
import { openDialog } from '../state/dialogs.ts'
import { useEveryRepository, useSessions } from '../state/host-state.ts'
import { links, useRoute } from '../state/route.ts'
import { groupBy } from '../ui/group-by.ts'
import { IconButton } from '../ui/icon-button.tsx'
import { Scroller } from '../ui/virtual-list.tsx'
import { settingsPages } from './settings-frame.tsx'
import { PALETTE_KEYS } from './shortcuts.ts'
import { linkLook, RepositoryGroup } from './sidebar-sessions.tsx'
import { StatusLines } from './status-lines.tsx'

export function Sidebar() {
  const repositories = useEveryRepository()
  const sessions = useSessions()
  const [scroller, setScroller] = useState<HTMLElement | null>(null)
  const [waiting, ready] = ['needs-you', 'review'].map(
    (wanted) => sessions.filter((one) => standingOf(one) === wanted).length,
  )
  const byRepository = groupBy(sessions, ({ workspace }) => workspace.repositoryId)
  return (
    <nav aria-label="Main" className="flex w-48 shrink-0 flex-col xl:w-[232px]">
      <header data-title-bar className="flex h-11 shrink-0 items-center gap-1 pt-2 pr-2.5 pl-4">
        <a href={links.board} className="mr-auto flex min-w-0 items-center gap-2 rounded font-semibold">
          <Sprout aria-hidden size={15} className="shrink-0 text-accent" />
          <span className="truncate">Coppice</span>
        </a>
        <IconButton
          icon={Search}
          label="Search sessions and commands"
          title={`Search sessions and commands (${describeKeys(PALETTE_KEYS)})`}
          onClick={() => openDialog({ name: 'palette' })}
        />
        <IconButton icon={SquarePen} label="New session" title="New session (N)" onClick={focusNewTask} />
      </header>
      <div className="px-2">
        <PageLink href={links.board} icon={Columns3} name="Board">
          {waiting ? (
            <span title={`${waiting} waiting for you`} className="text-xs text-warn">
              {waiting}
            </span>
          ) : null}
        </PageLink>
        <PageLink href={links.review} icon={ListChecks} name="Review">
          {ready ? <span className="text-xs text-muted">{ready}</span> : null}
        </PageLink>
        <PageLink href={links.automations} icon={CalendarClock} name="Automations" />
      </div>
      <div
        ref={setScroller}
        className="min-h-0 flex-1 overflow-y-auto px-2 pb-4 mask-t-from-[calc(100%-12px)] mask-b-from-[calc(100%-20px)]"
      >
        <Scroller value={scroller}>
          {repositories.map((repository) => {
            const own = byRepository.get(repository.id)
            return own && <RepositoryGroup key={repository.id} repository={repository} sessions={own} />
          })}
        </Scroller>
      </div>
      <StatusLines />
      <div className="relative px-2 pb-2">
        <PageLink href={links.customize} icon={Blocks} name="Customize" />
        <PageLink href={links.settings} icon={Settings} name="Settings" />
        <CostToday />
      </div>
    </nav>
  )
}

function PageLink({
  href,
  icon: Icon,
  name,
  children,
}: {
  href: string
  icon: LucideIcon
  name: string
  children?: ReactNode
}) {
  const { link } = useRoute()
  const isCurrent = link === href || (href === links.settings && link in settingsPages)
  return (
    <a href={href} aria-current={isCurrent && 'page'} className={`${linkLook} text-muted`}>
      <Icon aria-hidden size={14} className="shrink-0" />
      <span className="flex-1">{name}</span>
      {children}
    </a>
  )
}

function CostToday() {
  const cost = useCost(useSpendingDays().find(({ day }) => day === today())?.spent)
  return (
    /\d/.test(cost) && (
      <a
        href={links.spending}
        title={cost}
        className="absolute right-4 bottom-[13px] max-w-2/5 truncate rounded text-xs text-muted hover:text-ink"
      >
        {cost.replace(' + unknown', '+')} today
      </a>
    )
  )
}
