import { useState } from 'react'
import type { Finding } from '#shared/finding.ts'
import type { MergeMethod } from '#shared/landing.ts'
import { describePullRequest, methodWords } from '#shared/landing-wording.ts'
import type { Session } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { count } from '#shared/words.ts'
import { closeDialog, openDialog } from '../../state/dialogs.ts'
import { host, useRepository } from '../../state/host-state.ts'
import { usePreference } from '../../state/preferences.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Caution } from '../../ui/caution.tsx'
import { FormDialog } from '../../ui/dialog.tsx'
import { FindingLine } from '../../ui/finding.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { Section } from '../../ui/section.tsx'
import { Segmented } from '../../ui/segmented.tsx'
import { useAction } from '../../ui/use-action.ts'
import { ConcernNote, useAllowed } from './delivery-plan.tsx'

export function pullRequestFindings({
  workspace: { pullRequestStatus: status, pollProblem },
}: Session): Finding[] {
  const known = status ? describePullRequest(status) : []
  return pollProblem ? [...known, { tone: 'warn', text: `Not up to date. ${pollProblem.message}` }] : known
}

function PullRequestFindings({ session }: { session: Session }) {
  return pullRequestFindings(session).map((finding) => <FindingLine key={finding.text} {...finding} />)
}

/** What can be done next with an open pull request. */
export function pullRequestActions(session: Session): { title: string; run(): unknown }[] {
  const { id } = session
  const { pullRequestStatus: status } = session.workspace
  if (status?.state !== 'open' || isActive(session) || session.status === 'archived') return []
  const fails = status.checks.some(({ state }) => state === 'failed')
  return [
    fails && { title: 'Fix checks', run: () => host().checks.fix({ id }) },
    status.newComments > 0 && {
      title: 'Address comments',
      run: () => host().delivery.addressComments({ id }),
    },
    status.others !== undefined && {
      title: 'Bring in for review',
      run: () => host().delivery.bringIn({ id }),
    },
    status.conflicts && {
      title: 'Resolve conflicts',
      run: () => host().landing.update({ id, resolve: true }),
    },
    !status.conflicts &&
      !status.draft && {
        title: 'Merge',
        run: () => openDialog({ name: 'merge-pull-request', sessionId: id }),
      },
  ].filter((action) => action !== false)
}

/** `named` adds the repository, for a session that has several. */
export function PullRequestButtons({ session, named }: { session: Session; named?: boolean }) {
  const repository = useRepository(session.workspace.repositoryId)
  return pullRequestActions(session).map(({ title, run }) => (
    <ActionButton key={title} action={async () => run()}>
      {named ? `${title} in ${repository?.name}` : title}
    </ActionButton>
  ))
}

const tones = { passed: 'good', failed: 'bad', pending: 'plain' } as const

export function PullRequestSection({ session }: { session: Session }) {
  const { id } = session
  const { pullRequest, pullRequestStatus: status } = session.workspace
  if (!pullRequest) return null
  return (
    <Section
      title={`Pull request #${pullRequest.number}`}
      action={<ActionButton action={() => host().delivery.refresh({ id })}>Refresh</ActionButton>}
    >
      <li className="space-y-1.5 px-3.5 py-2.5">
        <p className="text-xs text-muted">
          {pullRequest.title}, into {pullRequest.base}
        </p>
        <PullRequestFindings session={session} />
        <div className="flex flex-wrap gap-2 pt-1 empty:hidden">
          <PullRequestButtons session={session} />
        </div>
      </li>
      {[...(status?.checks ?? []).entries()].map(([position, { name, state }]) => (
        <li key={position} className="px-3.5 py-2">
          <FindingLine tone={tones[state]} text={`${name}: ${state}`} />
        </li>
      ))}
    </Section>
  )
}

export function MergePullRequestDialog({ session }: { session: Session }) {
  const { id } = session
  const { repositoryId, pullRequest, pushedTree, changes, pullRequestStatus: status } = session.workspace
  const allowed = useAllowed()
  const [usual, remember] = usePreference(`merge-method.${repositoryId}`)
  const [method, setMethod] = useState((usual || 'merge') as MergeMethod)
  const { busy, problem, run } = useAction()
  async function merge() {
    await host().delivery.mergePullRequest({ id, method, allow: allowed.keys })
    remember(method)
    closeDialog()
  }
  return (
    <FormDialog
      title={`Merge #${pullRequest?.number} into ${pullRequest?.base}?`}
      description="This happens on the forge, and cannot be undone from here."
      onClose={closeDialog}
      onSubmit={() => run(merge)}
      submit={{ label: 'Merge pull request', busy }}
    >
      <div className="flex">
        <Segmented label="Method" value={method} options={methodWords} onChange={setMethod} />
      </div>
      <div className="space-y-1 empty:hidden">
        <PullRequestFindings session={session} />
      </div>
      {pushedTree !== changes?.workingTree && (
        <Caution>The session has changes that are not in the pull request.</Caution>
      )}
      {pushedTree === changes?.workingTree && changes?.pendingHunks ? (
        <Caution>This includes {count(changes.pendingHunks, 'hunk')} that you have not reviewed.</Caution>
      ) : null}
      {status?.others && (
        <ConcernNote
          concern={{
            kind: 'others',
            key: status.head,
            text: 'Others have pushed to it.',
            detail: status.others.join('\n'),
          }}
          allowed={allowed}
        />
      )}
      <ProblemNote problem={problem} />
    </FormDialog>
  )
}
