import { useState } from 'react'
import { type Author, authorNames, isUncertain } from '#shared/author.ts'
import type { RestorePart, RestorePlan } from '#shared/checkpoint.ts'
import { isActive, type Session } from '#shared/session.ts'
import { OUTSIDE_EFFECTS_STAY, uncoveredReasons } from '#shared/wording.ts'
import { count, listed } from '#shared/words.ts'
import { closeDialog } from '../../state/dialogs.ts'
import { host } from '../../state/host-state.ts'
import { usePreference } from '../../state/preferences.ts'
import { useQuery } from '../../state/use-query.ts'
import { Button, Waiting } from '../../ui/button.tsx'
import { FormDialog } from '../../ui/dialog.tsx'
import { Disclosure } from '../../ui/disclosure.tsx'
import { Field, Segmented } from '../../ui/field.tsx'
import { Caution, PathList } from '../../ui/notice.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { useAction } from '../../ui/use-action.ts'
import { reportRestore } from './rewind.tsx'
import { useCheckpoints } from './use-checkpoints.ts'

const actionWords = { create: 'Bring back', rewrite: 'Rewrite', delete: 'Delete', keep: 'Leave' }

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
  const [edited, setEdited] = usePreference(`draft.resend.${id}.${checkpointId}`)
  const [text, setText] = useState(edited || (message ?? ''))
  const label = useCheckpoints(session).data?.find((checkpoint) => checkpoint.id === checkpointId)?.label
  const preview = useQuery(`${checkpointId} ${session.changes?.revision}`, (client) =>
    client.checkpoints.preview({ id, checkpointId }),
  )
  const { busy, problem, run } = useAction()
  const submit = () =>
    run(async () => {
      if (resending)
        await host().checkpoints.resend({ id, checkpointId, text, part: part === 'files' ? 'both' : part })
      else reportRestore('Restored', part, await host().checkpoints.restore({ id, checkpointId, part }))
      setEdited('')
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
      actions={
        <>
          <p className="flex-1 text-xs text-muted">
            {isActive(session) && 'The agent is stopped first. '}
            {resending ? 'The present stays among the checkpoints.' : 'Redo undoes this.'}
          </p>
          <Button onClick={closeDialog}>Cancel</Button>
          <Button type="submit" variant="primary" busy={busy} disabled={!preview.data}>
            {resending ? 'Restore and send' : 'Restore'}
          </Button>
        </>
      }
    >
      {resending && (
        <Field
          label="Message"
          rows={4}
          value={text}
          onChange={(value) => {
            setText(value)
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
        <Preview plan={preview.data} pushed={session.pushedCommit !== undefined} />
      ) : (
        !preview.problem && <Waiting>Working out what would change</Waiting>
      )}
      <ProblemNote problem={problem ?? preview.problem} />
    </FormDialog>
  )
}

function Preview({ plan: { steps, uncovered, commits }, pushed }: { plan: RestorePlan; pushed: boolean }) {
  const pathsBy = (test: (author: Author) => boolean) =>
    steps.flatMap(({ path, by }) => (by.some(test) ? path : []))
  const [yours, unknown] = [pathsBy((author) => author === 'user'), pathsBy(isUncertain)]
  return (
    <div className="space-y-2 text-xs">
      {yours.length > 0 && <Caution>This takes back your own edits to {listed(yours, 3)}.</Caution>}
      {unknown.length > 0 && (
        <Caution>This takes back changes that may be yours, to {listed(unknown, 3)}.</Caution>
      )}
      {steps.length === 0 ? (
        <p>No file differs from this checkpoint.</p>
      ) : (
        <PathList
          label="Files that change"
          rows={steps.map(({ path, action, by }) => ({
            path,
            lead: actionWords[action],
            note: action === 'keep' ? 'not covered' : by.map((author) => authorNames[author]).join(', '),
          }))}
        />
      )}
      {commits.length > 0 && (
        <p className="break-words">
          The branch drops {count(commits.length, 'commit')}:{' '}
          {listed(
            commits.map((subject) => `“${subject}”`),
            3,
          )}
          .{pushed && ' The pull request keeps them until you update it.'}
        </p>
      )}
      {uncovered.length > 0 && (
        <Disclosure
          summary={
            <span className="truncate">
              Not covered, and left alone:{' '}
              {listed(
                uncovered.map(({ path }) => path),
                3,
              )}
            </span>
          }
        >
          <PathList
            label="Not covered"
            rows={uncovered.map(({ path, reason }) => ({ path, note: uncoveredReasons[reason] }))}
          />
        </Disclosure>
      )}
      <p className="text-muted">{OUTSIDE_EFFECTS_STAY}</p>
    </div>
  )
}
