import { Columns3, List } from 'lucide-react'
import { useEffect, useRef, useState } from 'react'
import type { Session } from '#shared/session.ts'
import { count } from '#shared/words.ts'
import { useCommands } from '../../state/commands.ts'
import { useSessions } from '../../state/host-state.ts'
import { usePreference } from '../../state/preferences.ts'
import { Button } from '../../ui/button.tsx'
import { groupBy } from '../../ui/group-by.ts'
import { showToast } from '../../ui/toasts.tsx'
import { Scroller } from '../../ui/virtual-list.tsx'
import { standingOf } from '../status/standing.tsx'
import { BoardOpening } from './board-opening.tsx'
import { FilterPicker, useFilters } from './filters.tsx'
import { Columns, Rows } from './groups.tsx'
import { SelectionBar, select } from './selection.tsx'

const VIEWS = { '': { name: 'Columns', Icon: Columns3 }, list: { name: 'List', Icon: List } }

export function Board() {
  const all = useSessions()
  const { filters, shown, clear } = useFilters(all)
  const [view, setView] = usePreference('board.view')
  const [scroller, setScroller] = useState<HTMLElement | null>(null)
  useNoticeOfHidden(all, shown, clear)
  useCommands([
    { title: `Show the board as ${view ? 'columns' : 'a list'}`, run: () => setView(view ? '' : 'list') },
  ])
  const groups = Object.fromEntries(groupBy(shown, standingOf))
  return (
    <div className="flex h-full flex-col">
      <header className="flex h-11 shrink-0 items-center gap-1 border-b pr-3 pl-4">
        <h1 className="font-semibold">Board</h1>
        <p className="ml-1 flex-1 truncate text-muted">
          {count(shown.length, 'session')}
          {shown.length < all.length && `, ${all.length - shown.length} hidden`}
        </p>
        {shown.length > 1 && (
          <Button variant="quiet" onClick={() => select([])}>
            Select
          </Button>
        )}
        <FilterPicker filters={filters} />
        {Object.entries(VIEWS).map(([value, { name, Icon }]) => (
          <Button
            key={value}
            variant="quiet"
            aria-pressed={value === view}
            className="aria-pressed:bg-selected aria-pressed:text-ink"
            onClick={() => setView(value)}
          >
            <Icon aria-hidden size={13} />
            {name}
          </Button>
        ))}
      </header>
      <div ref={setScroller} className="@container min-h-0 flex-1 overflow-y-auto">
        <div className="mx-auto max-w-[2000px]">
          <div className="space-y-3 px-4 py-3">
            <BoardOpening />
          </div>
          <Scroller value={scroller}>
            {view ? <Rows groups={groups} /> : <Columns groups={groups} />}
          </Scroller>
        </div>
      </div>
      <SelectionBar shown={shown} />
    </div>
  )
}

/** A new session that the filter hides would seem not to have started. */
function useNoticeOfHidden(all: Session[], shown: Session[], showAll: () => void): void {
  const newest = Math.max(0, ...all.map(({ createdAt }) => createdAt))
  const known = useRef(newest)
  useEffect(() => {
    const hidden = all.find((one) => one.createdAt > known.current && !one.scratch && !shown.includes(one))
    known.current = Math.max(known.current, newest)
    if (hidden)
      showToast({
        message: `Started “${hidden.title}”. The filter hides it.`,
        action: { label: 'Show all', run: showAll },
      })
  })
}
