import { GitPullRequest } from 'lucide-react'
import { useState } from 'react'
import type { PullRequestDraft } from '#shared/contract/delivery.ts'
import type { PullRequest } from '#shared/events.ts'
import type { Session } from '#shared/session.ts'
import { count } from '#shared/words.ts'
import { closeDialog } from '../../state/dialogs.ts'
import { useDraft } from '../../state/drafts.ts'
import { host } from '../../state/host-state.ts'
import { useQuery } from '../../state/use-query.ts'
import { Button } from '../../ui/button.tsx'
import { Caution } from '../../ui/caution.tsx'
import { Checkbox } from '../../ui/checkbox.tsx'
import { FormDialog } from '../../ui/dialog.tsx'
import { ExternalLink } from '../../ui/external-link.tsx'
import { Field } from '../../ui/field.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { Segmented } from '../../ui/segmented.tsx'
import { useAction } from '../../ui/use-action.ts'
import { Waiting } from '../../ui/waiting.tsx'
import { DeliveryProblem, Selection } from './delivery-parts.tsx'

export function PullRequestDialog({ session }: { session: Session }) {
  const { id } = session
  const proposal = useQuery(id, (client) => client.delivery.draft({ id }))
  const [sent, setSent] = useState<PullRequest>()
  if (sent) return <Sent pullRequest={sent} />
  if (proposal.data) return <Form session={session} proposed={proposal.data} onSent={setSent} />
  return (
    <FormDialog
      title="Create pull request"
      description={`From ${session.branch}.`}
      onClose={closeDialog}
      onSubmit={proposal.reload}
      actions={proposal.problem && <Button type="submit">Try again</Button>}
    >
      {proposal.problem ? <ProblemNote problem={proposal.problem} /> : <Waiting>Finding the remote</Waiting>}
    </FormDialog>
  )
}

function Form({
  session,
  proposed,
  onSent,
}: {
  session: Session
  proposed: PullRequestDraft
  onSent(sent: PullRequest): void
}) {
  const { id, branch, changes, pullRequest } = session
  // Kept, so that closing the dialog to mend a failure loses nothing that was typed.
  const [savedEdits, saveEdits] = useDraft(`pull-request.${id}`)
  const edits: Partial<PullRequestDraft & { draft: boolean; acceptedOnly: boolean }> = JSON.parse(
    savedEdits || '{}',
  )
  const edit = (change: typeof edits) => saveEdits(JSON.stringify({ ...edits, ...change }))
  const {
    title,
    body,
    base,
    remote,
    draft = false,
    acceptedOnly = session.pushedAccepted === true && session.pushedCommit !== session.baseCommit,
  } = { ...proposed, ...edits }
  const message = edits.message ?? (pullRequest ? proposed.message : title)
  const writing = useAction()
  const generate = () => writing.run(async () => edit(await host().delivery.generate({ id, acceptedOnly })))
  const [token, setToken] = useState('')
  const { busy, problem, run } = useAction()
  const submit = (skipHooks = false) =>
    run(async () => {
      if (token) await host().delivery.saveToken({ id, token })
      // What is not edited here is left as the forge now has it.
      const wording = pullRequest
        ? { title: edits.title, body: edits.body, base: edits.base }
        : { title, body, base: base || undefined }
      onSent(
        await host().delivery.submit({ id, ...wording, message, remote, draft, acceptedOnly, skipHooks }),
      )
      saveEdits('')
    })
  const action = pullRequest ? 'Update pull request' : 'Create pull request'
  return (
    <FormDialog
      title={action}
      description={`Commits ${acceptedOnly ? 'the accepted hunks' : session.pushedCommit ? 'what is new' : count(changes?.files ?? 0, 'changed file')} and pushes ${pullRequest?.head ?? branch} to ${proposed.destination}.`}
      onClose={closeDialog}
      onSubmit={() => submit()}
      submit={{ label: busy ? 'Committing and pushing' : action, busy }}
      actions={
        <>
          <div className="flex-1">
            {!pullRequest && (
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
        </>
      }
    >
      <Field label="Title" value={title} onChange={(value) => edit({ title: value })} autoFocus />
      <Field label="Description" rows={8} value={body} onChange={(value) => edit({ body: value })} />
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
      <Selection
        session={session}
        acceptedOnly={acceptedOnly}
        onChange={(value) => edit({ acceptedOnly: value })}
      />
      {proposed.unpushed > 0 && (
        <Caution>
          It also has {count(proposed.unpushed, 'commit')} of {session.baseRef} that you have not pushed.
        </Caution>
      )}
      <DeliveryProblem
        session={session}
        problem={problem ?? writing.problem}
        onSkipHooks={() => submit(true)}
      />
      {(problem?.code === 'forge-token' || token) && (
        <Field
          label="Access token"
          type="password"
          value={token}
          onChange={setToken}
          hint="Saved in the system keychain. Agents never see it."
        />
      )}
    </FormDialog>
  )
}

function Sent({ pullRequest: { url, number, title } }: { pullRequest: PullRequest }) {
  return (
    <FormDialog
      title={`Pull request #${number} is open`}
      description={title}
      onClose={closeDialog}
      onSubmit={closeDialog}
      actions={
        <Button type="submit" variant="primary" autoFocus>
          Done
        </Button>
      }
    >
      <ExternalLink
        href={url}
        className="flex items-center gap-2 rounded-lg border bg-canvas px-3 py-2.5 break-all text-info hover:underline"
      >
        <GitPullRequest aria-hidden size={15} className="shrink-0" />
        {url}
      </ExternalLink>
    </FormDialog>
  )
}
