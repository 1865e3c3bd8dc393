import { useState } from 'react'
import { mergeMethods } from '#shared/landing.ts'
import { referenceOf } from '#shared/pull-request.ts'
import type { Session } from '#shared/session.ts'
import { count } from '#shared/words.ts'
import { closeDialog } from '../../state/dialogs.ts'
import { host } from '../../state/host-state.ts'
import { usePreference } from '../../state/preferences.ts'
import { Caution } from '../../ui/caution.tsx'
import { FormDialog } from '../../ui/dialog.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { useAction } from '../../ui/use-action.ts'
import { PullRequestFindings } from '../pull-request/actions.tsx'
import { MethodChoice } from '../pull-request/method-choice.tsx'
import { ConcernNote, useAllowed } from './delivery-plan.tsx'

const WORDS = {
  now: {
    label: 'Merge pull request',
    description: 'This happens on the forge, and cannot be undone from here.',
  },
  queue: {
    label: 'Add to the merge queue',
    description: 'The forge tests it with those ahead of it, and then merges it.',
  },
  automatic: {
    label: 'Merge when allowed',
    description: 'It cannot be merged yet. The forge will merge it once it may, unless you cancel that.',
  },
}

export function MergePullRequestDialog({ session }: { session: Session }) {
  const { id } = session
  const { repositoryId, pullRequest, pushedTree, changes, pullRequestStatus: status } = session.workspace
  const allowed = useAllowed()
  const [usual, remember] = usePreference(`merge-method.${repositoryId}`)
  const [picked, setMethod] = useState(usual)
  const { methods = mergeMethods, offers } = status ?? {}
  const method = methods.find((one) => one === picked) ?? methods[0] ?? 'merge'
  const words = WORDS[offers ?? 'now']
  const { busy, problem, run } = useAction()
  async function merge() {
    await host().delivery.mergePullRequest({
      id,
      method,
      allow: allowed.keys,
      whenAllowed: offers === 'automatic',
    })
    remember(method)
    closeDialog()
  }
  return (
    <FormDialog
      title={`Merge ${pullRequest && referenceOf(pullRequest)} into ${pullRequest?.base}?`}
      description={words.description}
      onClose={closeDialog}
      onSubmit={() => run(merge)}
      submit={{ label: words.label, busy }}
    >
      {offers !== 'queue' && (
        <div className="flex">
          <MethodChoice methods={methods} value={method} onChange={setMethod} />
        </div>
      )}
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
