import { closeDialog, openDialog } from '../../state/dialogs.ts'
import { setDraft, useJsonDraft } from '../../state/drafts.ts'
import { useHostQuery } from '../../state/queries.ts'
import { Button } from '../../ui/button.tsx'
import { CopyButton } from '../../ui/copy-button.tsx'
import { FormDialog } from '../../ui/dialog.tsx'
import { Field } from '../../ui/field.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { Waiting } from '../../ui/waiting.tsx'

export const messageDraftOf = (sessionId: string) => `merge.${sessionId}`

export function CommitMessageDialog({ id }: { id: string }) {
  const { data, problem, loading, reload } = useHostQuery((api) =>
    api.delivery.generate.queryOptions({ input: { id } }),
  )
  const [edited, setEdited] = useJsonDraft<{ text: string }>(`commit-message.${id}`)
  const message = edited?.text ?? data?.message ?? ''
  return (
    <FormDialog
      title="Commit message"
      description="Written from the diff, in the style of the repository's recent commits."
      onClose={closeDialog}
      onSubmit={() => {
        setDraft(messageDraftOf(id), message)
        setEdited()
        openDialog({ name: 'merge', sessionId: id })
      }}
      actions={data && <CopyButton text={message} />}
      submit={{ label: 'Use it to merge…', disabled: !data }}
    >
      {loading ? (
        <Waiting>Writing</Waiting>
      ) : (
        data && <Field label="Message" rows={7} value={message} onChange={(text) => setEdited({ text })} />
      )}
      {!loading && (
        <ProblemNote problem={problem}>
          <Button onClick={reload}>Try again</Button>
        </ProblemNote>
      )}
    </FormDialog>
  )
}
