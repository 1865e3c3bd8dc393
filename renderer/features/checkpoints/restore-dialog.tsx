import { useState } from 'react'
import type { RestorePart, RestorePlan } from '#shared/checkpoint.ts'
import type { Session } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { focusComposer } from '../../state/composer-focus.ts'
import { closeDialog } from '../../state/dialogs.ts'
import { useDraft } from '../../state/drafts.ts'
import { host } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { ConfirmDialog } from '../../ui/confirm-dialog.tsx'
import { FormDialog } from '../../ui/dialog.tsx'
import { Field } from '../../ui/field.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { Segmented } from '../../ui/segmented.tsx'
import { showFailure } from '../../ui/toasts.tsx'
import { useAction } from '../../ui/use-action.ts'
import { Waiting } from '../../ui/waiting.tsx'
import { returnMessages } from '../composer/return-messages.ts'
import { QueueNote } from './queue-note.tsx'
import { RestorePreview } from './restore-preview.tsx'
import { redo, reportRestore } from './rewind.tsx'
import { useCheckpoints } from './use-checkpoints.ts'

export function RestoreDialog({
  session,
  checkpointId,
  message,
}: {
  session: Session
  checkpointId: string
  message?: string
}) {
  const { id } = session
  const resending = message !== undefined
  const [part, setPart] = useState<RestorePart>('both')
  const [edited, setEdited] = useDraft(`resend.${id}.${checkpointId}`)
  // An emptied box has no draft, and must not fill with the old message again.
  const [isEmptied, setEmptied] = useState(false)
  const text = edited || (isEmptied ? '' : (message ?? ''))
  const label = useCheckpoints(session).data?.find((checkpoint) => checkpoint.id === checkpointId)?.label
  const preview = useHostQuery(
    (api) => api.checkpoints.preview.queryOptions({ input: { id, checkpointId } }),
    { version: session.workspace.changes?.revision },
  )
  const { busy, problem, run } = useAction()
  const submit = () =>
    run(async () => {
      const { sent, queued } = await host().checkpoints.takenBack({ id, checkpointId })
      if (resending)
        await host().checkpoints.resend({ id, checkpointId, text, part: part === 'files' ? 'both' : part })
      else reportRestore('Restored', part, await host().checkpoints.restore({ id, checkpointId, part }))
      const undone = sent && !resending && part !== 'files' ? [sent] : []
      await returnMessages(id, [...undone, ...queued]).catch(showFailure)
      if (resending) setEdited('')
      focusComposer(id)
      closeDialog()
    })
  const options = {
    both: 'Files and conversation',
    ...(resending ? {} : { files: 'Files only' }),
    conversation: 'Conversation only',
  }
  return (
    <FormDialog
      title={resending ? 'Edit and send again' : 'Restore a checkpoint'}
      description={resending ? 'The session goes back to just before this message.' : (label ?? '…')}
      onClose={closeDialog}
      onSubmit={() => preview.data && submit()}
      submit={{ label: resending ? 'Restore and send' : 'Restore', busy, disabled: !preview.data }}
      actions={
        <p className="flex-1 text-xs text-muted">
          {isActive(session) && 'The agent is stopped first. '}
          {resending ? 'The present stays among the checkpoints.' : 'You can undo this with Redo.'}
        </p>
      }
    >
      {resending && (
        <Field
          label="Message"
          rows={4}
          value={text}
          onChange={(value) => {
            setEmptied(value === '')
            setEdited(value)
          }}
        />
      )}
      <Segmented
        label="What to restore"
        value={part}
        options={options as Record<RestorePart, string>}
        onChange={setPart}
      />
      {part === 'conversation' ? (
        <p className="text-xs text-muted">
          The files stay as they are, and the agent is told which ones differ.
        </p>
      ) : preview.data ? (
        <RestorePreview plan={preview.data} pushed={session.workspace.pushedCommit !== undefined} />
      ) : (
        !preview.problem && <Waiting>Working out what would change</Waiting>
      )}
      <QueueNote queue={session.chat.queue} />
      <ProblemNote problem={problem ?? preview.problem} />
    </FormDialog>
  )
}

export function RedoDialog({ session, plan }: { session: Session; plan: RestorePlan }) {
  return (
    <ConfirmDialog
      title="Redo over later changes?"
      description="The files have changed since the restore. They stay among the checkpoints as they are now."
      onClose={closeDialog}
      confirm="Redo"
      action={() => redo(session)}
    >
      <RestorePreview plan={plan} pushed={session.workspace.pushedCommit !== undefined} />
    </ConfirmDialog>
  )
}
