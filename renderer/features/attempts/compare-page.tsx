import { SearchX } from 'lucide-react'
import type { Session } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { count } from '#shared/words.ts'
import { host, useSessions } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { links, navigate } from '../../state/route.ts'
import { useChecks } from '../../state/use-checks.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Button } from '../../ui/button.tsx'
import { DiffBlock, DiffStat, WithCode } from '../../ui/code.tsx'
import { EmptyState } from '../../ui/empty-state.tsx'
import { FindingLine } from '../../ui/finding.tsx'
import { showFailure, showToast } from '../../ui/toasts.tsx'
import { useSessionCost } from '../spending/use-cost.ts'
import { Activity } from '../status/activity.tsx'
import { StandingMark, standingOf } from '../status/standing.tsx'
import { unarchive } from '../worktrees/archive.tsx'
import { useWayName } from './attempts-picker.tsx'

async function keep(id: string): Promise<void> {
  const archived = await host().landing.keep({ id })
  const undo = () => Promise.all(archived.map((one) => unarchive(one.id))).catch(showFailure)
  showToast({
    message: `Archived ${count(archived.length, 'other attempt')}`,
    action: { label: 'Undo', run: undo },
  })
  navigate(links.session(id))
}

export function ComparePage({ group }: { group: string }) {
  const attempts = useSessions()
    .filter((one) => one.attempts === group)
    .reverse()
  if (!attempts[0])
    return (
      <EmptyState icon={SearchX} title="These attempts are gone">
        Archived ones are on the Worktrees page.
      </EmptyState>
    )
  return (
    <div className="flex h-full flex-col">
      <h1 className="truncate px-6 pt-5 pb-3 text-lg font-semibold">{attempts[0].title}</h1>
      <div className="grid min-h-0 flex-1 auto-cols-[minmax(20rem,1fr)] grid-flow-col grid-rows-[auto_auto_1fr] gap-x-4 gap-y-3 overflow-auto px-6 pb-5">
        {attempts.map((session, index) => (
          <Attempt key={session.id} session={session} position={index + 1} />
        ))}
      </div>
    </div>
  )
}

function describeTime(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000)
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`
}

function Attempt({ session, position }: { session: Session; position: number }) {
  const { id, usage, workedMs, problem } = session
  const { answer } = session.chat
  const { changes } = session.workspace
  const { summary } = useChecks(session)
  const { data: patches = [] } = useHostQuery((api) => api.landing.patches.queryOptions({ input: { id } }), {
    version: changes?.workingTree,
  })
  const cost = useSessionCost(session)
  const tokens = usage.inputTokens + usage.outputTokens
  const figures = {
    Changes: (
      <>
        {count(changes?.files ?? 0, 'file')} {changes && <DiffStat {...changes} />}
      </>
    ),
    Checks: summary ? <FindingLine {...summary} /> : 'None ran',
    Time: isActive(session) ? <Activity session={session} /> : describeTime(workedMs ?? 0),
    Cost: [cost, tokens > 0 && count(tokens, 'token')].filter(Boolean).join(', ') || 'Not reported',
  }
  return (
    <section
      aria-label={`Attempt ${position}`}
      className="row-span-3 grid min-w-0 grid-cols-1 grid-rows-subgrid text-xs"
    >
      <header className="flex items-center gap-2">
        <StandingMark standing={standingOf(session)} />
        <h2 className="min-w-0 flex-1 truncate text-sm font-semibold">{useWayName(session.chat)}</h2>
        <Button onClick={() => navigate(links.session(id))}>Open</Button>
        <ActionButton variant="primary" title="Archives the other attempts" action={() => keep(id)}>
          Keep
        </ActionButton>
      </header>
      <div className="space-y-2 rounded-xl border bg-card p-3">
        <dl className="grid grid-cols-[4rem_minmax(0,1fr)] gap-y-1">
          {Object.entries(figures).map(([name, value]) => (
            <div key={name} className="contents">
              <dt className="text-muted">{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
        <p className={problem ? 'break-words text-danger' : 'break-words text-muted'}>
          <WithCode>{problem?.message ?? answer ?? ''}</WithCode>
        </p>
      </div>
      <div className="space-y-3">
        {patches.map(({ path, diff }) => (
          <div key={path} className="space-y-1">
            <code className="block truncate">{path}</code>
            {diff ? <DiffBlock diff={diff} /> : <p className="text-muted">Not shown as text.</p>}
          </div>
        ))}
        {patches[0] && changes && changes.files > patches.length && (
          <p className="text-muted">
            And {count(changes.files - patches.length, 'more file')}. Open the session to see all.
          </p>
        )}
      </div>
    </section>
  )
}
