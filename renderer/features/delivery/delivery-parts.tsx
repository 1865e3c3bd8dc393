// What the dialogs for a pull request and for a local merge have in common.

import type { PreviewRequest } from '#shared/contract/delivery.ts'
import { isHookFailure } from '#shared/landing.ts'
import type { Problem } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { count } from '#shared/words.ts'
import { leftOutOf } from '#shared/workspace.ts'
import { closeDialog } from '../../state/dialogs.ts'
import { host } from '../../state/host-state.ts'
import { useChecks } from '../../state/use-checks.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Caution } from '../../ui/caution.tsx'
import { Checkbox } from '../../ui/checkbox.tsx'
import { FindingLine } from '../../ui/finding.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { updateFromBase } from '../collisions/collision-notes.tsx'
import { UnsavedEdits } from '../files/unsaved-edits.tsx'
import { PlanLines, useAllowed, usePlan } from './delivery-plan.tsx'
import { SkipHooksButton } from './skip-hooks-button.tsx'

export interface Choice {
  acceptedOnly: boolean
  keepCommits?: boolean
}

/** What the user chooses and allows, and the part of the request that says so. */
export function useSelection(
  session: Session,
  choice: Choice,
  where: Pick<PreviewRequest, 'route' | 'base' | 'remote'>,
) {
  const plan = usePlan(session, { ...choice, ...where })
  const allowed = useAllowed()
  const tree = choice.acceptedOnly
    ? session.workspace.files?.acceptedTree
    : session.workspace.changes?.workingTree
  return { choice, plan, allowed, request: { id: session.id, ...choice, tree, allow: allowed.keys } }
}

interface SelectionProps {
  session: Session
  selection: ReturnType<typeof useSelection>
  onChange(choice: Choice): void
}

export function Selection({ session, selection: { choice, plan, allowed }, onChange }: SelectionProps) {
  const { acceptedOnly, keepCommits = false } = choice
  const { pendingHunks = 0, acceptedHunks = 0 } = session.workspace.changes ?? {}
  const { summary } = useChecks(session)
  const isPart = acceptedOnly && pendingHunks > 0
  const commits = plan.data?.commits.filter(({ by }) => by === 'agent') ?? []
  const isBarred = commits.some(({ holdsWithheld }) => holdsWithheld)
  return (
    <>
      {(acceptedOnly || (pendingHunks > 0 && acceptedHunks > 0)) && (
        <Checkbox
          label={`Only the ${count(acceptedHunks, 'accepted hunk')}`}
          checked={acceptedOnly}
          onChange={(on) => onChange({ acceptedOnly: on })}
        />
      )}
      {(keepCommits || commits.length > 0) && (
        <Checkbox
          label={`Keep the agent's own commits${isBarred ? ' (not possible: they hold changes that do not go)' : ''}`}
          checked={keepCommits}
          disabled={isBarred}
          onChange={(on) => onChange({ acceptedOnly, keepCommits: on })}
        />
      )}
      <PlanLines plan={plan} allowed={allowed} />
      {plan.problem && keepCommits && <Caution>{plan.problem.message}</Caution>}
      <LeftOutLine session={session} />
      <UnsavedEdits id={session.id} />
      {summary &&
        (isPart ? (
          <FindingLine tone="plain" text="The checks run on all of the files, not on this part of them" />
        ) : (
          <FindingLine {...summary} />
        ))}
    </>
  )
}

interface DeliveryProblemProps {
  session: Session
  problem?: Problem
  onSkipHooks(): void
}

/** A failure, with a way to hand it to the agent where that can help. */
export function DeliveryProblem({ session, problem, onSkipHooks }: DeliveryProblemProps) {
  const { id } = session
  const closing = (work: () => Promise<unknown>) => () => work().then(closeDialog)
  const { code, message = '', detail = '' } = problem ?? {}
  const text = `${message.split('. ')[0]}. Fix that, without weakening or skipping any hook.\n\n${detail.replace(/^(?=.)/gm, '    ')}`
  return (
    <ProblemNote problem={problem}>
      {problem && (isHookFailure(problem) || code === 'conflict-markers') && (
        <ActionButton action={closing(() => host().sessions.send({ id, text }))}>
          Send to the agent
        </ActionButton>
      )}
      <SkipHooksButton problem={problem} onClick={onSkipHooks} />
      {code === 'update-needed' && (
        <ActionButton action={closing(() => updateFromBase(session))}>Update from the base</ActionButton>
      )}
      {code === 'merge-conflict' && (
        <ActionButton action={closing(() => host().landing.update({ id, resolve: true }))}>
          Have the agent resolve it
        </ActionButton>
      )}
    </ProblemNote>
  )
}

function LeftOutLine({ session }: { session: Session }) {
  const reason = leftOutOf(session.workspace)
  return reason && <FindingLine tone="bad" text={`Left out of a landing. ${reason}`} />
}
