import { useState } from 'react'
import { describePlan } from '#shared/delivery.ts'
import { type Problem, toProblem } from '#shared/problem.ts'
import { referenceOf } from '#shared/pull-request.ts'
import { needsDelivery, type Session } from '#shared/session.ts'
import { count } from '#shared/words.ts'
import { closeDialog, openDialog } from '../../state/dialogs.ts'
import { host, useParts, useRepository } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { Button } from '../../ui/button.tsx'
import { DiffStat } from '../../ui/code.tsx'
import { FormDialog } from '../../ui/dialog.tsx'
import { ExternalLink } from '../../ui/external-link.tsx'
import { FindingLine } from '../../ui/finding.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { useAction } from '../../ui/use-action.ts'
/** One for each of a session's repositories. A failure in one does not hold back the others. */
export function PullRequestsDialog({ session }: { session: Session }) {
  const parts = useParts(session).filter(needsDelivery)
  // What is sent is what was there to see when this opened.
  const [trees] = useState(
    () => new Map(parts.map(({ id, workspace }) => [id, workspace.changes?.workingTree])),
  )
  const [problems, setProblems] = useState<Record<string, Problem | undefined>>({})
  const { busy, run } = useAction()
  const isSent = ({ id, workspace }: Session) =>
    (workspace.pullRequest ?? workspace.pushedBranch) &&
    workspace.pushedTree === trees.get(id) &&
    !problems[id]
  const left = parts.filter((part) => !isSent(part))
  async function send() {
    for (const { id } of left) {
      const problem = await host()
        .delivery.submit({ id, tree: trees.get(id) })
        .then(() => undefined, toProblem)
      setProblems((all) => ({ ...all, [id]: problem }))
    }
  }
  const hasFailed = left.some(({ id }) => problems[id])
  return (
    <FormDialog
      wide
      title="Pull requests"
      description="One in each repository that has changes. They link to each other."
      onClose={closeDialog}
      onSubmit={() => (left[0] ? run(send) : closeDialog())}
      submit={
        left[0] && {
          label: hasFailed
            ? `Try ${left[1] ? 'those' : 'it'} again`
            : `Send ${count(left.length, 'pull request')}`,
          busy,
        }
      }
      actions={
        !left[0] && (
          <Button type="submit" variant="primary">
            Done
          </Button>
        )
      }
    >
      {parts.map((part) => (
        <Part key={part.id} part={part} isSent={Boolean(isSent(part))} problem={problems[part.id]} />
      ))}
    </FormDialog>
  )
}

function Part({
  part: { id, workspace },
  isSent,
  problem,
}: {
  part: Session
  isSent: boolean
  problem?: Problem
}) {
  const name = useRepository(workspace.repositoryId)?.name
  const { data: plan } = useHostQuery(
    (api) => api.delivery.preview.queryOptions({ input: { id, route: 'pull-request' } }),
    { enabled: !isSent },
  )
  return (
    <section aria-label={name} className="space-y-1.5 rounded-lg border p-3">
      <header className="flex items-center gap-2">
        <h3 className="font-medium">{name}</h3>
        {workspace.changes && <DiffStat {...workspace.changes} />}
        <span className="flex-1" />
        {workspace.pullRequest && (
          <ExternalLink href={workspace.pullRequest.url} className="text-xs text-info hover:underline">
            {isSent && 'Sent as '}
            {referenceOf(workspace.pullRequest)}
          </ExternalLink>
        )}
        {workspace.pushedBranch && (
          <ExternalLink href={workspace.pushedBranch.url} className="text-xs text-info hover:underline">
            Pushed. Make its pull request
          </ExternalLink>
        )}
        {!isSent && (
          <Button onClick={() => openDialog({ name: 'pull-request', sessionId: id })}>Edit and send…</Button>
        )}
      </header>
      {plan && describePlan(plan).map((line) => <FindingLine key={line.text} {...line} />)}
      {plan?.concerns.map(({ text }) => (
        <FindingLine key={text} tone="warn" text={text} />
      ))}
      <ProblemNote problem={problem} />
    </section>
  )
}
