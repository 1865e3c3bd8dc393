import { GitPullRequest } from 'lucide-react'
import { useRef, useState } from 'react'
import type { PullRequestDraft, Sent, Wording } from '#shared/contract/delivery.ts'
import { toProblem } from '#shared/problem.ts'
import { referenceOf } from '#shared/pull-request.ts'
import type { Session } from '#shared/session.ts'
import { count } from '#shared/words.ts'
import { closeDialog } from '../../state/dialogs.ts'
import { useJsonDraft } from '../../state/drafts.ts'
import { host } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { Button } from '../../ui/button.tsx'
import { Checkbox } from '../../ui/checkbox.tsx'
import { FormDialog } from '../../ui/dialog.tsx'
import { ExternalLink } from '../../ui/external-link.tsx'
import { Field } from '../../ui/field.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { Segmented } from '../../ui/segmented.tsx'
import { showFailure } from '../../ui/toasts.tsx'
import { useAction } from '../../ui/use-action.ts'
import { Waiting } from '../../ui/waiting.tsx'
import { SeeThroughSwitch } from '../pull-request/see-through.tsx'
import { Transfers } from '../status/transfers.tsx'
import { type Choice, DeliveryProblem, Selection, useSelection } from './delivery-parts.tsx'
import { TokenField } from './token-dialog.tsx'

/** `written` is what a model last wrote, for the changes that were selected then. */
type Edits = Partial<PullRequestDraft & Choice & { draft: boolean; written: Wording }>

export function PullRequestDialog({ session }: { session: Session }) {
  const { id } = session
  const { pullRequest, pullRequestStatus } = session.workspace
  // Kept, so that closing the dialog to fix a failure loses nothing that was typed.
  const [edits = {}, saveEdits] = useJsonDraft<Edits>(`pull-request.${id}`)
  const {
    acceptedOnly = session.workspace.pushedAccepted === true &&
      session.workspace.pushedCommit !== session.workspace.baseCommit,
  } = edits
  const isOpen = pullRequest !== undefined && (pullRequestStatus?.state ?? 'open') === 'open'
  const proposal = useHostQuery((api) => api.delivery.draft.queryOptions({ input: { id, acceptedOnly } }), {
    version: isOpen,
  })
  const [sent, setSent] = useState<Sent>()
  if (sent) return <SentDialog session={session} sent={sent} />
  if (proposal.data)
    return (
      <Form
        session={session}
        proposed={proposal.data}
        isStale={proposal.loading}
        edits={{ ...edits, acceptedOnly }}
        saveEdits={saveEdits}
        onSent={setSent}
      />
    )
  return (
    <FormDialog
      title="Create pull request"
      description={`From ${session.workspace.branch}.`}
      onClose={closeDialog}
      onSubmit={proposal.reload}
      actions={proposal.problem && <Button type="submit">Try again</Button>}
    >
      {proposal.problem ? <ProblemNote problem={proposal.problem} /> : <Waiting>Finding the remote</Waiting>}
    </FormDialog>
  )
}

interface FormProps {
  session: Session
  proposed: PullRequestDraft
  /** It was proposed for another selection. */
  isStale: boolean
  edits: Edits & Choice
  saveEdits(edits?: Edits): void
  onSent(sent: Sent): void
}

function Form({ session, proposed, isStale, edits, saveEdits, onSent }: FormProps) {
  const { id } = session
  const { branch, changes, repositoryId } = session.workspace
  const { number } = proposed
  const pullRequest = number ? session.workspace.pullRequest : undefined
  const edit = (change: Edits) => saveEdits({ ...edits, ...change })
  const { title, body, base, remote, draft = false, acceptedOnly, keepCommits } = { ...proposed, ...edits }
  const selection = useSelection(
    session,
    { acceptedOnly, keepCommits },
    { route: 'pull-request', base, remote },
  )
  const message = edits.message ?? (pullRequest ? proposed.message : title)
  const writing = useAction()
  const generate = () =>
    writing.run(async () => {
      const written = await host().delivery.generate({ id, acceptedOnly })
      edit({ ...written, written })
    })
  function choose(choice: Choice) {
    const next = { ...edits, keepCommits: false, ...choice }
    // The model's words would tell of work that is now left out.
    for (const field of ['title', 'body', 'message'] as const)
      if (choice.acceptedOnly !== acceptedOnly && edits[field] === edits.written?.[field]) delete next[field]
    saveEdits(next)
  }
  const [token, setToken] = useState('')
  const { busy, problem, run } = useAction((error) => {
    selection.plan.reload()
    if (toProblem(error).code === 'pull-request-closed') host().delivery.refresh({ id }).catch(showFailure)
  })
  const hasApi = proposed.through === 'api'
  // Skipping the hooks repeats whichever button was pressed.
  const pushOnly = useRef(false)
  const submit = (skipHooks = false) =>
    run(async () => {
      if (token) await host().delivery.saveToken({ repositoryId, remote, token })
      // What is not edited here is left as the forge now has it.
      const wording = pullRequest
        ? { title: edits.title, body: edits.body, base: edits.base }
        : { title, body, base: base || undefined }
      const sent = await host().delivery.submit({
        ...selection.request,
        ...wording,
        number,
        message,
        remote,
        draft,
        skipHooks,
        pushOnly: pushOnly.current || !hasApi,
      })
      onSent(sent)
      if (!hasApi && !pushOnly.current && sent.url) open(sent.url, '_blank', 'noreferrer')
      saveEdits()
    })
  const press = (onlyPushes: boolean) => {
    pushOnly.current = onlyPushes
    submit()
  }
  const action = {
    api: pullRequest ? 'Update pull request' : 'Create pull request',
    page: 'Push and open the page',
    none: 'Push only',
  }[proposed.through]
  return (
    <FormDialog
      title={hasApi ? action : 'Push the branch'}
      description={`Commits ${acceptedOnly ? 'the accepted hunks' : session.workspace.pushedCommit ? 'what is new' : count(changes?.files ?? 0, 'changed file')} and pushes ${pullRequest?.head ?? branch} to ${proposed.destination}.`}
      onClose={closeDialog}
      onSubmit={() => press(false)}
      submit={{ label: busy ? 'Committing and pushing' : action, busy, disabled: isStale }}
      actions={
        <>
          <div className="flex-1">
            {!pullRequest && hasApi && (
              <Checkbox label="Draft" checked={draft} onChange={(checked) => edit({ draft: checked })} />
            )}
          </div>
          <Button
            variant="quiet"
            busy={writing.busy}
            title="Sends the diff to the session's model, or else the default one"
            onClick={generate}
          >
            Write with the model
          </Button>
          {!pullRequest && proposed.through !== 'none' && (
            <Button disabled={busy || isStale} title="Opens no pull request" onClick={() => press(true)}>
              Push only
            </Button>
          )}
        </>
      }
    >
      {busy && <Transfers className="text-sm text-muted" />}
      <Selection session={session} selection={selection} onChange={choose} />
      {hasApi && (
        <>
          <Field label="Title" value={title} onChange={(value) => edit({ title: value })} autoFocus />
          <Field label="Description" rows={6} value={body} onChange={(value) => edit({ body: value })} />
        </>
      )}
      <Field label="Commit message" rows={2} value={message} onChange={(value) => edit({ message: value })} />
      {proposed.remotes.length > 1 && (
        <div className="flex items-center gap-2 text-xs">
          Open it on
          <Segmented
            label="Open it on"
            value={remote}
            options={Object.fromEntries(
              proposed.remotes.map(({ name, address }) => [name, address.replace(/^[^/]+\//, '')]),
            )}
            onChange={(value) => edit({ remote: value })}
          />
        </div>
      )}
      <Field
        label="Into branch"
        value={base}
        placeholder="The default branch"
        onChange={(value) => edit({ base: value })}
      />
      <DeliveryProblem
        session={session}
        problem={problem ?? writing.problem}
        onSkipHooks={() => submit(true)}
      />
      {(problem?.code === 'forge-token' || token) && <TokenField value={token} onChange={setToken} />}
    </FormDialog>
  )
}

function SentDialog({ session, sent: { url, number, title, head } }: { session: Session; sent: Sent }) {
  return (
    <FormDialog
      title={url && number ? `Pull request ${referenceOf({ url, number })} is open` : `Pushed ${head}`}
      description={
        number ? title : url ? 'Its pull request is made on this page.' : 'No pull request was opened.'
      }
      onClose={closeDialog}
      onSubmit={closeDialog}
      actions={
        <Button type="submit" variant="primary" autoFocus>
          Done
        </Button>
      }
    >
      {url && (
        <ExternalLink
          href={url}
          className="flex items-center gap-2 rounded-lg border bg-canvas px-3 py-2.5 break-all text-info hover:underline"
        >
          <GitPullRequest aria-hidden size={15} className="shrink-0" />
          {url}
        </ExternalLink>
      )}
      {number && <SeeThroughSwitch session={session} />}
    </FormDialog>
  )
}
