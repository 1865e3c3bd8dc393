import { useOverview, useSessions } from '../../state/host-state.ts'
import { TaskComposer } from '../composer/task-composer.tsx'
import { type Standing, StandingMark, standingOf, standings } from '../session/standing.tsx'
import { FirstSteps } from '../setup/first-steps.tsx'
import { SessionCard } from './session-card.tsx'

const whenEmpty: Record<Standing, string> = {
  'needs-you': 'Approvals and failures wait here.',
  working: 'Describe a task above to start an agent.',
  review: 'Finished work lands here for review.',
  'pull-request': 'Press Create PR in a session to send its work.',
}

export function Board() {
  const sessions = useSessions()
  const { repositories, providers, targets } = useOverview()
  const hasAgent = providers.length > 0 || targets.some(({ program }) => program)
  const isSetUp = hasAgent && repositories.some(({ trusted }) => trusted)
  return (
    <div className="@container h-full overflow-y-auto">
      <div className="mx-auto max-w-[2000px] space-y-6 px-6 py-5">
        <h1 className="sr-only">Board</h1>
        {isSetUp ? <TaskComposer /> : <FirstSteps />}
        <div className="grid grid-cols-2 gap-x-4 gap-y-6 @4xl:grid-cols-4">
          {(Object.keys(standings) as Standing[]).map((standing) => {
            const { title } = standings[standing]
            const cards = sessions.filter((session) => standingOf(session) === standing)
            return (
              <section key={standing} aria-label={title} className="min-w-0 space-y-2.5">
                <h2 className="flex items-center gap-2 px-0.5 font-semibold">
                  <span aria-hidden className="flex">
                    <StandingMark standing={standing} />
                  </span>
                  {title} <span className="font-normal text-muted">{cards.length}</span>
                </h2>
                {cards.map((session) => (
                  <SessionCard key={session.id} session={session} />
                ))}
                {cards.length === 0 && (
                  <p className="rounded-xl border border-dashed px-3 py-5 text-center text-xs text-muted">
                    {whenEmpty[standing]}
                  </p>
                )}
              </section>
            )
          })}
        </div>
      </div>
    </div>
  )
}
