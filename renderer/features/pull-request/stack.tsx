import { Layers } from 'lucide-react'
import { useShallow } from 'zustand/react/shallow'
import type { Finding } from '#shared/finding.ts'
import { referenceOf } from '#shared/pull-request.ts'
import type { Session } from '#shared/session.ts'
import { stacksAmong } from '#shared/stack.ts'
import { isActive } from '#shared/task.ts'
import { host, useHost } from '../../state/host-state.ts'
import { links } from '../../state/route.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { FindingLine } from '../../ui/finding.tsx'
import { Section } from '../../ui/section.tsx'
import { StandingMark, standingOf } from '../status/standing.tsx'

const indexes = new WeakMap<object, ReturnType<typeof stacksAmong>>()
const NO_SESSIONS = {}

/** Its whole stack, the lowest first, or nothing if it stands alone. Every card asks, so the index is shared. */
export const useStack = (session: Session): Session[] =>
  useHost(
    useShallow(({ sessions = NO_SESSIONS }) => {
      const stacks = indexes.get(sessions) ?? stacksAmong(Object.values(sessions))
      indexes.set(sessions, stacks)
      const stack = stacks.stackOf(session)
      return stack[1] ? stack : []
    }),
  )

export function StackMark({ session }: { session: Session }) {
  const stack = useStack(session)
  const position = stack.findIndex(({ id }) => id === session.id) + 1
  if (!position) return null
  const name = `${position} of ${stack.length} in a stack: ${stack.map(({ title }) => title).join(', then ')}`
  return (
    <span title={name} className="relative flex shrink-0 items-center gap-0.5 tabular-nums">
      <Layers aria-hidden size={12} />
      <span aria-hidden>
        {position}/{stack.length}
      </span>
      <span className="sr-only">{name}</span>
    </span>
  )
}

export function stackFinding({ workspace: { stackProblem, baseRef } }: Session): Finding | undefined {
  if (!stackProblem) return undefined
  const paths = /conflicts with this session in (.+)\. The agent/s.exec(stackProblem.message)?.[1]
  return {
    tone: 'warn',
    text: paths
      ? `Conflicts with the session below in ${paths}`
      : `Not rebased on ${baseRef}. ${stackProblem.message}`,
  }
}

export function ResolveStackButton({ session }: { session: Session }) {
  return (
    session.workspace.stackProblem?.code === 'update-conflict' &&
    !isActive(session) && (
      <ActionButton action={() => host().landing.update({ id: session.id, resolve: true })}>
        Resolve conflicts
      </ActionButton>
    )
  )
}

export function StackSection({ session }: { session: Session }) {
  const stack = useStack(session)
  if (!stack[0]) return null
  return (
    <Section title="Stack">
      {stack.map((one) => {
        const { pullRequest, baseRef } = one.workspace
        const finding = stackFinding(one)
        return (
          <li
            key={one.id}
            aria-current={one.id === session.id}
            className="space-y-1 px-3.5 py-2 aria-[current=true]:font-medium"
          >
            <div className="flex items-center gap-2">
              <StandingMark standing={standingOf(one)} />
              <a href={links.session(one.id)} className="truncate hover:underline">
                {one.title}
              </a>
              <span className="ml-auto truncate text-xs font-normal text-muted">
                {pullRequest && `${referenceOf(pullRequest)} `}on {baseRef}
              </span>
              <ResolveStackButton session={one} />
            </div>
            {finding && <FindingLine {...finding} />}
          </li>
        )
      })}
    </Section>
  )
}
