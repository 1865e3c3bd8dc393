import type { Session } from '#shared/session.ts'
import { useCommands } from '../../state/commands.ts'
import { openDialog } from '../../state/dialogs.ts'
import { useSessions } from '../../state/host-state.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Button } from '../../ui/button.tsx'
import { GradualList } from '../../ui/gradual-list.tsx'
import { useLandable } from '../landing/land-dialog.tsx'
import { StandingMark, standingOf, standings } from '../status/standing.tsx'
import { BoardBar, useFilters } from './board-bar.tsx'
import { BoardOpening } from './board-opening.tsx'
import { archiveEach } from './bulk-actions.ts'
import { SessionCard } from './session-card.tsx'

const whenEmpty = {
  'needs-you': 'Approvals and failures wait here.',
  working: 'Agents show here once you give them a task.',
  review: 'Finished work lands here for review.',
  'pull-request': 'Press Create PR in a session to send its work.',
}

export function Board() {
  const filters = useFilters(useSessions())
  const sessions = filters.shown
  const canLand = useLandable().length > 0
  const land = () => openDialog({ name: 'land' })
  useCommands([canLand && { title: 'Land several sessions…', run: land }])
  return (
    <div className="@container h-full overflow-y-auto">
      <div className="mx-auto max-w-[2000px] space-y-6 px-6 py-5">
        <h1 className="sr-only">Board</h1>
        <BoardOpening />
        <BoardBar {...filters} />
        <div className="grid grid-cols-2 gap-x-4 gap-y-6 @4xl:grid-cols-4">
          {(Object.keys(whenEmpty) as (keyof typeof whenEmpty)[]).map((standing) => {
            const { title } = standings[standing]
            const cards = sessions.filter((session) => standingOf(session) === standing)
            return (
              <section key={standing} aria-label={title} className="min-w-0 space-y-2.5">
                <header className="flex h-[26px] items-center justify-between">
                  <h2 className="flex items-center gap-2 px-0.5 font-semibold whitespace-nowrap">
                    <span aria-hidden className="flex">
                      <StandingMark standing={standing} />
                    </span>
                    {title} <span className="font-normal text-muted">{cards.length}</span>
                  </h2>
                  {standing === 'review' && canLand && (
                    <Button variant="quiet" className="px-1.5!" aria-label="Land several…" onClick={land}>
                      Land…
                    </Button>
                  )}
                </header>
                <Cards sessions={cards} />
                {cards.length === 0 && (
                  <p className="rounded-xl border border-dashed px-3 py-5 text-center text-xs text-muted">
                    {whenEmpty[standing]}
                  </p>
                )}
              </section>
            )
          })}
        </div>
        <Merged sessions={sessions.filter((session) => standingOf(session) === 'merged')} />
      </div>
    </div>
  )
}

function Cards({ sessions }: { sessions: Session[] }) {
  return (
    <GradualList items={sessions}>
      {(session) => <SessionCard key={session.id} session={session} />}
    </GradualList>
  )
}

function Merged({ sessions }: { sessions: Session[] }) {
  if (sessions.length === 0) return null
  return (
    <section aria-label="Merged" className="space-y-2.5 border-t pt-4">
      <header className="flex items-center justify-between">
        <h2 className="px-0.5 font-semibold">
          Merged <span className="pl-1 font-normal text-muted">{sessions.length}</span>
        </h2>
        <ActionButton action={() => archiveEach(sessions)}>Archive them</ActionButton>
      </header>
      <div className="grid grid-cols-2 gap-x-4 gap-y-2.5 @4xl:grid-cols-4">
        <Cards sessions={sessions} />
      </div>
    </section>
  )
}
