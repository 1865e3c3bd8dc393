import { ListTodo } from 'lucide-react'
import { useEffect } from 'react'
import { capabilitiesOf } from '#shared/capabilities.ts'
import { PLAN_PATH } from '#shared/memory.ts'
import type { Session } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { useCommands } from '../../state/commands.ts'
import { host } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { setWorkView } from '../../state/work-view.ts'
import { EmptyState } from '../../ui/empty-state.tsx'
import { Loading } from '../../ui/loading.tsx'
import { Markdown } from '../markdown/markdown.tsx'
import { MemoryLink } from '../memory/memory-dialogs.tsx'
import {
  awaitsImplementation,
  implementElsewhere,
  implementHere,
  PlanActions,
  useImplementers,
} from './plan-actions.tsx'

/** Offers the plan's commands, and brings up a finished plan when there are no changes to look at. */
export function usePlan(session: Session): void {
  const { id } = session
  const { planAt } = session.chat
  const { changes } = session.workspace
  const implementers = useImplementers()
  const isNext = awaitsImplementation(session) && !changes?.files
  useEffect(() => {
    if (isNext) setWorkView(id, { tab: 'plan' })
  }, [id, isNext])
  useCommands([
    { title: 'Show the plan', run: () => setWorkView(id, { tab: 'plan' }) },
    ...(planAt
      ? [
          !isActive(session) && { title: 'Start Implementation', run: () => implementHere(session) },
          !session.machine && {
            title: 'Open the plan in the editor',
            run: () => host().plans.openInEditor({ id }),
          },
          ...implementers.map((target) => ({
            title: `Implement the plan in a new session with ${target.name}`,
            run: () => implementElsewhere(session, target.id),
          })),
        ]
      : []),
  ])
}

export function PlanPanel({ session }: { session: Session }) {
  const { id } = session
  const { planAt } = session.chat
  const { data: plan, problem } = useHostQuery((api) => api.plans.get.queryOptions({ input: { id } }), {
    version: planAt,
    onFocus: true,
  })
  if (plan === undefined) return <Loading problem={problem}>Loading the plan</Loading>
  if (!plan.trim()) {
    return (
      <EmptyState icon={ListTodo} title="No plan yet">
        {capabilitiesOf(session.chat.target).planFile
          ? 'Send /plan and a task. The agent researches it, asks what it must, and writes a plan here without changing any code.'
          : 'A plan shows here once the agent writes one in its plan mode.'}
      </EmptyState>
    )
  }
  return (
    <div className="flex h-full flex-col">
      <div className="flex min-h-11 shrink-0 flex-wrap items-center justify-between gap-2 border-b px-4 py-2">
        <PlanActions session={session} />
        {capabilitiesOf(session.chat.target).planFile && <MemoryLink path={PLAN_PATH} sessionId={id} />}
      </div>
      <article
        aria-label="The plan"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must be able to reach it
        tabIndex={0}
        className="min-h-0 flex-1 overflow-y-auto px-5 py-4 -outline-offset-2"
      >
        <Markdown text={plan} />
      </article>
    </div>
  )
}
