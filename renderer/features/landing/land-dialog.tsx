import { ArrowUp } from 'lucide-react'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import type { PreviewRequest } from '#shared/contract/delivery.ts'
import type { Landing } from '#shared/contract/landing.ts'
import { concernKindOf } from '#shared/delivery.ts'
import { isHookFailure, type Trial, type TrialStep } from '#shared/landing.ts'
import { methodWords } from '#shared/landing-wording.ts'
import { toProblem } from '#shared/problem.ts'
import { referenceOf } from '#shared/pull-request.ts'
import type { Session } from '#shared/session.ts'
import { stacksAmong } from '#shared/stack.ts'
import { isActive } from '#shared/task.ts'
import { count } from '#shared/words.ts'
import { closeDialog } from '../../state/dialogs.ts'
import {
  host,
  placedName,
  useEveryRepository,
  useHost,
  useRepository,
  useSessions,
} from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { Badge } from '../../ui/badge.tsx'
import { Button } from '../../ui/button.tsx'
import { Checkbox } from '../../ui/checkbox.tsx'
import { CodeBlock, DiffStat } from '../../ui/code.tsx'
import { FormDialog } from '../../ui/dialog.tsx'
import { Disclosure } from '../../ui/disclosure.tsx'
import { FindingLine } from '../../ui/finding.tsx'
import { groupBy } from '../../ui/group-by.ts'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { Segmented } from '../../ui/segmented.tsx'
import { showToast } from '../../ui/toasts.tsx'
import { useAction } from '../../ui/use-action.ts'
import { Waiting } from '../../ui/waiting.tsx'
import { ApprovalDialog } from '../approvals/approval-dialog.tsx'
import { AttemptBadge } from '../attempts/attempt-badge.tsx'
import { BaseLag, useUpstream } from '../collisions/base-lag.tsx'
import { CollisionLines } from '../collisions/collision-notes.tsx'
import { type Allowed, PlanLines, useAllowed, usePlan } from '../delivery/delivery-plan.tsx'
import { SkipHooksButton } from '../delivery/skip-hooks-button.tsx'
import { UnsavedEdits } from '../files/unsaved-edits.tsx'
import { StackMark } from '../pull-request/stack.tsx'

const ways = { ...methodWords, 'pull-requests': 'Pull requests' }

/** The sessions that could land together, by repository and base. */
export function useLandable(): Session[][] {
  const ready = useSessions().filter(
    (one) =>
      !isActive(one) &&
      one.status !== 'merged' &&
      !one.scratch &&
      !one.workspace.checkout &&
      one.workspace.changes?.files,
  )
  const { rootOf, downFrom } = stacksAmong(ready)
  const baseOf = ({ workspace }: Session) => `${workspace.repositoryId} ${workspace.baseRef}`
  const groups = groupBy([...new Set(ready.flatMap(downFrom))], (one) => baseOf(rootOf(one)))
  return [...groups.values()].filter((group) => group.length > 1)
}

export function LandDialog() {
  const [groups] = useState(useLandable())
  const [chosen, setChosen] = useState('0')
  const repositories = useEveryRepository()
  const names = groups.map(([first], index) => [
    index,
    `${repositories.filter(({ id }) => id === first?.workspace.repositoryId).map(placedName)} · ${first?.workspace.baseRef}`,
  ])
  const picker = groups.length > 1 && (
    <div className="flex">
      <Segmented label="Base" value={chosen} options={Object.fromEntries(names)} onChange={setChosen} />
    </div>
  )
  const sessions = groups[Number(chosen)]
  return sessions && <Lander key={chosen} sessions={sessions} picker={picker} />
}

function Lander({ sessions, picker }: { sessions: Session[]; picker: ReactNode }) {
  const all = sessions.map(({ id }) => id)
  const suggested = useHostQuery((api) => api.landing.suggestOrder.queryOptions({ input: { ids: all } })).data
  const [moved, setMoved] = useState<string[]>()
  const order = moved ?? suggested ?? all
  // Only one attempt at a task can land, so none is picked for the user.
  const isRival = (one: Session) =>
    one.attempts && sessions.some((other) => other !== one && other.attempts === one.attempts)
  // Nor is one that is under review on the forge, which a local merge would go around.
  const isOnForge = (one: Session) =>
    one.workspace.pullRequest && (one.workspace.pullRequestStatus?.state ?? 'open') === 'open'
  const { parentOf, downFrom } = stacksAmong(sessions)
  const [left, setLeft] = useState(
    sessions.flatMap((one) =>
      downFrom(one).some((below) => isRival(below) || isOnForge(below)) ? one.id : [],
    ),
  )
  // A session goes only with those that it is stacked on.
  const isOn = (session: Session, id: string) => downFrom(session).some((one) => one.id === id)
  const ids = order.filter((id) => !left.includes(id))
  const hasRemote = useUpstream(sessions[0]?.workspace.repositoryId ?? '')?.hasRemote
  const [method, setMethod] = useState<Landing['method']>('merge')
  const route = method === 'pull-requests' ? 'pull-request' : 'merge'
  const [acceptedOnly, setAcceptedOnly] = useState(false)
  const allowed = useAllowed()
  const [trial, setTrial] = useState<Trial>()
  const scratch = useHost((state) => state.sessions?.[trial?.scratchId ?? ''])
  const { busy, problem, run } = useAction()
  const leaving = useRef<AbortController>(undefined)
  useEffect(() => () => leaving.current?.abort(), [])
  const passed = trial?.steps.filter(({ verdict }) => verdict === 'passed').map(({ id }) => id) ?? []

  async function tryThem() {
    leaving.current = new AbortController()
    try {
      for await (const next of await host().landing.trial(
        { ids, acceptedOnly },
        { signal: leaving.current.signal },
      ))
        setTrial(next)
    } catch (error) {
      setTrial(undefined)
      throw error
    }
  }
  async function land(skipHooks = false) {
    const trees = Object.fromEntries(trial?.steps.map(({ id, tree = '' }) => [id, tree]) ?? [])
    await host()
      .landing.land({
        ids: passed,
        method,
        tested: trial?.tested,
        trees,
        acceptedOnly,
        allow: allowed.keys,
        skipHooks,
      })
      .catch((error) => {
        // The trial still stands, for landing without the hooks or once a concern is allowed.
        const failure = toProblem(error)
        if (!isHookFailure(failure) && !concernKindOf(failure)) setTrial(undefined)
        throw error
      })
    const amount = passed.length
    showToast({
      message:
        method === 'pull-requests'
          ? `Sent ${count(amount, 'pull request')}`
          : `Landed ${count(amount, 'session')} on ${trial?.into}`,
    })
    closeDialog()
  }
  const change = (work: () => void) => {
    setTrial(undefined)
    work()
  }
  const tested = trial?.tested && passed.length > 0
  return (
    <FormDialog
      wide
      title={`Land several on ${sessions[0]?.workspace.baseRef} of ${useRepository(sessions[0]?.workspace.repositoryId ?? '')?.name}`}
      description="Each is merged in this order in a scratch worktree, and the checks run after each. Nothing lands until you have seen the result."
      onClose={closeDialog}
      onSubmit={() => run(tested ? land : tryThem)}
      submit={{
        label: !tested
          ? 'Try them together'
          : `Land ${passed.length < ids.length ? `the ${passed.length} that ${trial?.checks[0] ? 'passed' : 'can merge'}` : count(passed.length, 'session')}`,
        busy,
        disabled: ids.length === 0 || !suggested,
      }}
      actions={
        <div className="flex flex-1">
          <Segmented<string>
            label="Method"
            value={method}
            options={hasRemote === false ? methodWords : ways}
            onChange={(next) => setMethod(next as Landing['method'])}
          />
        </div>
      }
    >
      {picker}
      {sessions[0] && (
        <BaseLag repositoryId={sessions[0].workspace.repositoryId} branch={sessions[0].workspace.baseRef} />
      )}
      <ol aria-label="Order" className="divide-y rounded-lg border">
        {order.map((id, index) => {
          const session = sessions.find((one) => one.id === id) as Session
          const step = trial?.steps.find((one) => one.id === id)
          return (
            <li key={id} className="space-y-1 px-3 py-2">
              <div className="flex items-center gap-2">
                <div className="min-w-0 flex-1">
                  <Checkbox
                    label={session.title}
                    disabled={busy}
                    checked={!left.includes(id)}
                    onChange={(on) =>
                      change(() =>
                        setLeft(
                          on
                            ? left.filter((one) => !isOn(session, one))
                            : [...left, ...sessions.flatMap((one) => (isOn(one, id) ? one.id : []))],
                        ),
                      )
                    }
                  />
                </div>
                <AttemptBadge session={session} />
                <StackMark session={session} />
                {isOnForge(session) && session.workspace.pullRequest && (
                  <Badge>Pull request {referenceOf(session.workspace.pullRequest)}</Badge>
                )}
                {session.workspace.changes && <DiffStat {...session.workspace.changes} />}
                <Button
                  variant="quiet"
                  aria-label={`Move ${session.title} up`}
                  disabled={busy || index === 0 || parentOf(session)?.id === order[index - 1]}
                  onClick={() =>
                    change(() => setMoved(order.toSpliced(index, 1).toSpliced(index - 1, 0, id)))
                  }
                >
                  <ArrowUp size={13} />
                </Button>
              </div>
              <div className="space-y-1 pl-6 empty:hidden">
                {!left.includes(id) && (
                  <SessionPlan
                    session={session}
                    request={{ acceptedOnly, route: parentOf(session) ? 'merge' : route }}
                    allowed={allowed}
                  />
                )}
                <UnsavedEdits id={id} />
                {step ? (
                  <Verdict {...step} checked={trial?.checks.length !== 0} />
                ) : (
                  <CollisionLines session={session} />
                )}
              </div>
            </li>
          )
        })}
      </ol>
      {sessions.some(({ workspace: { changes } }) => changes?.pendingHunks && changes.acceptedHunks) && (
        <Checkbox
          label="Only the accepted hunks"
          disabled={busy}
          checked={acceptedOnly}
          onChange={(on) => change(() => setAcceptedOnly(on))}
        />
      )}
      {scratch?.chat.approvals[0] && (
        <ApprovalDialog
          key={scratch.chat.approvals[0].id}
          session={scratch}
          approval={scratch.chat.approvals[0]}
        />
      )}
      <ProblemNote problem={problem}>
        {tested && <SkipHooksButton problem={problem} onClick={() => run(() => land(true))} />}
      </ProblemNote>
    </FormDialog>
  )
}

function SessionPlan({
  session,
  request,
  allowed,
}: {
  session: Session
  request: Omit<PreviewRequest, 'id'>
  allowed: Allowed
}) {
  return <PlanLines plan={usePlan(session, request)} allowed={allowed} />
}

function Verdict({ verdict, reason = '', output, checked }: TrialStep & { checked: boolean }) {
  if (verdict === 'waiting') return null
  if (verdict === 'checking')
    return (
      <div className="text-xs">
        <Waiting>Running the checks</Waiting>
      </div>
    )
  if (verdict === 'passed')
    return (
      <FindingLine
        tone="good"
        text={checked ? 'Merges, and the checks pass' : 'Merges. No checks are set up'}
      />
    )
  const line = <FindingLine tone={verdict === 'failed' ? 'bad' : 'warn'} text={`Left out. ${reason}`} />
  return output ? (
    <Disclosure summary={line}>
      <CodeBlock>{output}</CodeBlock>
    </Disclosure>
  ) : (
    line
  )
}
