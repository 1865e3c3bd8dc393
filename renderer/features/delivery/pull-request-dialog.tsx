import { GitPullRequest } from 'lucide-react'
import { useState } from 'react'
import type { PullRequestDraft } from '#shared/contract/delivery.ts'
import type { PullRequest } from '#shared/events.ts'
import type { Session } from '#shared/session.ts'
import { count } from '#shared/words.ts'
import { closeDialog } from '../../state/dialogs.ts'
import { host } from '../../state/host-state.ts'
import { usePreference } from '../../state/preferences.ts'
import { useQuery } from '../../state/use-query.ts'
import { Button, Waiting } from '../../ui/button.tsx'
import { FormDialog } from '../../ui/dialog.tsx'
import { Checkbox, Field } from '../../ui/field.tsx'
import { ExternalLink } from '../../ui/markdown.tsx'
import { Caution } from '../../ui/notice.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { useAction } from '../../ui/use-action.ts'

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
  const [savedEdits, saveEdits] = usePreference(`draft.pull-request.${id}`)
  const edits: Partial<PullRequestDraft & { draft: boolean }> = JSON.parse(savedEdits || '{}')
  const edit = (change: typeof edits) => saveEdits(JSON.stringify({ ...edits, ...change }))
  const { title, body, base, draft = false } = { ...proposed, ...edits }
  const [token, setToken] = useState('')
  const { busy, problem, run } = useAction()
  const submit = () =>
    run(async () => {
      if (token) await host().delivery.saveToken({ id, token })
      onSent(await host().delivery.submit({ id, title, body, base: base || undefined, draft }))
      saveEdits('')
    })
  const action = pullRequest ? 'Update pull request' : 'Create pull request'
  return (
    <FormDialog
      title={action}
      description={`Commits ${count(changes?.files ?? 0, 'changed file')} and pushes ${branch} to ${proposed.destination}.`}
      onClose={closeDialog}
      onSubmit={submit}
      actions={
        <>
          <div className="flex-1">
            {!pullRequest && (
              <Checkbox label="Draft" checked={draft} onChange={(checked) => edit({ draft: checked })} />
            )}
          </div>
          <Button onClick={closeDialog}>Cancel</Button>
          <Button type="submit" variant="primary" busy={busy}>
            {busy ? 'Committing and pushing' : action}
          </Button>
        </>
      }
    >
      <Field label="Title" value={title} onChange={(value) => edit({ title: value })} autoFocus />
      <Field label="Description" rows={8} value={body} onChange={(value) => edit({ body: value })} />
      <Field
        label="Into branch"
        value={base}
        placeholder="The default branch"
        onChange={(value) => edit({ base: value })}
      />
      {changes?.pendingHunks ? (
        <Caution>This includes {count(changes.pendingHunks, 'hunk')} that you have not reviewed.</Caution>
      ) : null}
      <ProblemNote problem={problem} />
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
