import type { Finding } from '#shared/finding.ts'
import { describePullRequest } from '#shared/landing-wording.ts'
import { describeSeeThrough, isSeeingThrough } from '#shared/see-through.ts'
import type { Session } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { openDialog } from '../../state/dialogs.ts'
import { host, useRepository } from '../../state/host-state.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { FindingLine } from '../../ui/finding.tsx'

export function pullRequestFindings({
  workspace: { pullRequestStatus: status, pollProblem, seeThrough },
}: Session): Finding[] {
  // It repeats what the merge waits for.
  const told = status && seeThrough?.waiting?.startsWith('It waits') ? { ...status, waitsFor: [] } : status
  const known = [
    ...(seeThrough && !seeThrough.done ? [describeSeeThrough(seeThrough)] : []),
    ...(told ? describePullRequest(told) : []),
  ]
  return pollProblem ? [...known, { tone: 'warn', text: `Not up to date. ${pollProblem.message}` }] : known
}

export function PullRequestFindings({ session }: { session: Session }) {
  return pullRequestFindings(session).map((finding) => <FindingLine key={finding.text} {...finding} />)
}

/** What can be done next with an open pull request. */
export function pullRequestActions(session: Session): { title: string; run(): unknown }[] {
  const { id } = session
  const {
    pullRequestStatus: status,
    seeThrough,
    stackProblem,
    pollProblem,
    pullRequest,
    repositoryId,
  } = session.workspace
  if (pollProblem?.code === 'forge-token' && session.status !== 'archived') {
    const proceed = () => host().delivery.refresh({ id })
    const run = () => openDialog({ name: 'forge-token', repositoryId, remote: pullRequest?.remote, proceed })
    return [{ title: 'Save a token…', run }]
  }
  if (status?.state !== 'open' || isActive(session) || session.status === 'archived') return []
  const fails = status.checks.some(({ state }) => state === 'failed')
  const isStopped = seeThrough?.stopped !== undefined
  return [
    isStopped && {
      title: 'Go on',
      run: () => host().delivery.seeThrough({ id, choices: seeThrough }),
    },
    isStopped && { title: 'Take over', run: () => host().delivery.seeThrough({ id }) },
    status.draft && { title: 'Mark ready', run: () => host().delivery.markReady({ id }) },
    status.merging !== undefined && {
      title: 'Cancel the merge',
      run: () => host().delivery.cancelMerge({ id }),
    },
    fails && !isSeeingThrough(seeThrough) && { title: 'Fix checks', run: () => host().checks.fix({ id }) },
    status.newComments > 0 && {
      title: 'Address comments',
      run: () => host().delivery.addressComments({ id }),
    },
    status.others !== undefined && {
      title: 'Bring in for review',
      run: () => host().delivery.bringIn({ id }),
    },
    status.conflicts &&
      stackProblem?.code !== 'update-conflict' && {
        title: 'Resolve conflicts',
        run: () => host().landing.update({ id, resolve: true }),
      },
    !status.conflicts &&
      !status.draft &&
      !status.stacked &&
      !status.merging && {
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
