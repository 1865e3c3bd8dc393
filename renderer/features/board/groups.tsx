// The board's sessions by where they stand, as columns of cards or as one list.

import type { ReactNode } from 'react'
import type { Session } from '#shared/session.ts'
import { useCommands } from '../../state/commands.ts'
import { openDialog } from '../../state/dialogs.ts'
import { host } from '../../state/host-state.ts'
import { usePreference } from '../../state/preferences.ts'
import { links, navigate } from '../../state/route.ts'
import { ActionMenu } from '../../ui/action-menu.tsx'
import { Button } from '../../ui/button.tsx'
import { Chevron } from '../../ui/chevron.tsx'
import { classes } from '../../ui/classes.ts'
import { showToast } from '../../ui/toasts.tsx'
import { VirtualList } from '../../ui/virtual-list.tsx'
import { useLandable } from '../landing/land-dialog.tsx'
import { type Standing, StandingMark, standings } from '../status/standing.tsx'
import { archiveEach } from './bulk-actions.ts'
import { InGroup } from './in-group.tsx'
import { SessionCard } from './session-card.tsx'
import { SessionRow } from './session-row.tsx'

type Groups = Partial<Record<Standing, Session[]>>

const whenEmpty = {
  'needs-you': 'Approvals and failures wait here.',
  working: 'Agents show here once you give them a task.',
  review: 'Finished work lands here for review.',
  'pull-request': 'Press Create PR in a session to send its work.',
}

const Cards = ({ sessions }: { sessions: Session[] }) => (
  <VirtualList items={sessions} usualHeight={66}>
    {(session) => (
      <InGroup session={session} among={sessions}>
        <div className="pb-1.5">
          <SessionCard session={session} />
        </div>
      </InGroup>
    )}
  </VirtualList>
)

export function Columns({ groups }: { groups: Groups }) {
  return (
    <div className="grid grid-cols-2 gap-3 px-4 pb-4 @2xl:grid-cols-3 @4xl:grid-cols-4">
      {(Object.keys(whenEmpty) as (keyof typeof whenEmpty)[]).map((standing) => {
        const [{ title }, sessions = []] = [standings[standing], groups[standing]]
        return (
          // In two columns, what waits for the user is in the first row. In three, so is what is at work.
          <div
            key={standing}
            className={classes(
              'min-w-0',
              standing === 'working' && '@max-2xl:order-1',
              standing === 'pull-request' && '@max-4xl:order-1',
            )}
          >
            <section aria-label={title}>
              <header className="sticky top-0 z-20 flex h-8 items-center bg-canvas">
                <h2 className="flex flex-1 items-center gap-2 px-0.5 font-medium whitespace-nowrap">
                  <span aria-hidden>
                    <StandingMark standing={standing} />
                  </span>
                  {title} <span className="font-normal text-muted">{sessions.length}</span>
                </h2>
                {standing === 'review' && <LandButton />}
              </header>
              <Cards sessions={sessions} />
              {sessions.length === 0 && (
                <p className="rounded-lg border border-dashed px-3 py-4 text-center text-xs text-muted">
                  {whenEmpty[standing]}
                </p>
              )}
            </section>
            {standing === 'pull-request' && groups.merged && (
              <FoldingGroup standing="merged" sessions={groups.merged} look="bg-canvas px-0.5">
                <Cards sessions={groups.merged} />
              </FoldingGroup>
            )}
          </div>
        )
      })}
    </div>
  )
}

export function Rows({ groups }: { groups: Groups }) {
  if (Object.keys(groups).length === 0)
    return <p className="p-8 text-center text-muted">{whenEmpty.working}</p>
  return (Object.keys(standings) as Standing[]).map((standing) => {
    const sessions = groups[standing]
    return (
      sessions && (
        <FoldingGroup
          key={standing}
          standing={standing}
          sessions={sessions}
          look="border-y bg-panel px-4 -mt-px"
        >
          <VirtualList items={sessions} usualHeight={34}>
            {(session) => (
              <InGroup session={session} among={sessions} className="ml-4">
                <SessionRow session={session} />
              </InGroup>
            )}
          </VirtualList>
        </FoldingGroup>
      )
    )
  })
}

interface FoldingGroupProps {
  standing: Standing
  sessions: Session[]
  look: string
  children: ReactNode
}

function FoldingGroup({ standing, sessions, look, children }: FoldingGroupProps) {
  const [toggled, setToggled] = usePreference(`board.toggled.${standing}`)
  const isOpen = Boolean(toggled) === (standing === 'merged')
  const { title } = standings[standing]
  return (
    <section aria-label={title}>
      <header className={`sticky top-0 z-20 flex h-8 items-center gap-1 ${look}`}>
        <h2 className="flex-1">
          <button
            type="button"
            aria-expanded={isOpen}
            onClick={() => setToggled(toggled ? '' : 'yes')}
            className="flex items-center gap-2 rounded font-medium"
          >
            <Chevron open={isOpen} />
            {title} <span className="font-normal text-muted">{sessions.length}</span>
          </button>
        </h2>
        {standing === 'review' && (
          <>
            <Button className="h-[22px]!" onClick={() => navigate(links.review)}>
              Review all
            </Button>
            <LandButton />
          </>
        )}
        {standing === 'merged' && <MergedMenu sessions={sessions} />}
      </header>
      {isOpen && children}
    </section>
  )
}

function LandButton() {
  const canLand = useLandable().length > 0
  const land = () => openDialog({ name: 'land' })
  useCommands([canLand && { title: 'Land several sessions…', run: land }])
  return (
    canLand && (
      <Button variant="quiet" className="px-1.5!" aria-label="Land several…" onClick={land}>
        Land…
      </Button>
    )
  )
}

const tidying = (words: string, value?: number) => ({
  title: `Archive merged sessions ${words}`,
  async run() {
    await host().settings.set({ key: 'coppice.archiveMergedAfterDays', value })
    showToast({ message: `From now on, merged sessions are archived ${words}.` })
  },
})

function MergedMenu({ sessions }: { sessions: Session[] }) {
  const groups = [
    [{ title: 'Archive them', run: () => archiveEach(sessions) }],
    [tidying('after a day', 1), tidying('after a week', 7), tidying('only by hand')],
  ]
  return <ActionMenu label="Tidy merged sessions" groups={groups} />
}
