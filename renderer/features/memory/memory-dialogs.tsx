import type { MemoryOwner } from '#shared/memory.ts'
import { closeDialog, openDialog } from '../../state/dialogs.ts'
import { host, useHost } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { Button } from '../../ui/button.tsx'
import { ConfirmDialog } from '../../ui/confirm-dialog.tsx'
import { FormDialog } from '../../ui/dialog.tsx'
import { Field } from '../../ui/field.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { showFailure, showToast } from '../../ui/toasts.tsx'
import { useAction } from '../../ui/use-action.ts'
import { ConflictNote } from '../drafts/conflict-note.tsx'
import { useTextDraft } from '../drafts/use-text-draft.ts'

export function MemoryLink({ path, sessionId }: { path: string; sessionId: string }) {
  return (
    <button
      type="button"
      className="min-w-0 truncate font-mono text-xs text-info hover:underline"
      onClick={() => openDialog({ name: 'memory-file', file: { path, sessionId } })}
    >
      {path}
    </button>
  )
}

/** The same for a file whether a session or the Memory page opens it. */
function useDraftName({ path, sessionId = '', repositoryId }: MemoryOwner & { path: string }): string {
  const repository = useHost(({ sessions }) => repositoryId ?? sessions?.[sessionId]?.workspace.repositoryId)
  const owner = path.startsWith('/memories/session/')
    ? sessionId
    : path.startsWith('/memories/repo/')
      ? repository
      : ''
  return `memory.${owner}.${path}`
}

export function MemoryFileDialog({ file }: { file: MemoryOwner & { path: string } }) {
  const {
    data: saved,
    problem: unreadable,
    reload,
  } = useHostQuery((api) => api.memory.read.queryOptions({ input: file }))
  const draft = useTextDraft(useDraftName(file), { text: saved, reload })
  const { busy, problem, run } = useAction()
  const save = () =>
    run(async () => {
      await draft.save((edit) => host().memory.write({ ...file, ...edit }))
      closeDialog()
    })
  const remove = (text: string) =>
    run(async () => {
      await host().memory.remove(file)
      draft.clear()
      closeDialog()
      const undo = () =>
        host()
          .memory.write({ ...file, text, expected: '' })
          .then(() => openDialog({ name: 'memory-file', file }), showFailure)
      showToast({ message: `Deleted ${file.path}.`, action: { label: 'Undo', run: undo } })
    })
  return (
    <FormDialog
      wide
      title={file.path}
      description="Agents read and change this file with the memory tool."
      submit={{ label: 'Save', busy, disabled: !draft.discard || saved === undefined }}
      onDiscard={draft.discard}
      actions={
        saved !== undefined && (
          <Button className="mr-auto" onClick={() => remove(draft.text ?? saved)}>
            Delete
          </Button>
        )
      }
      onSubmit={save}
      onClose={closeDialog}
    >
      {draft.text !== undefined && (
        <Field
          label="Text"
          rows={16}
          className="font-mono text-xs"
          value={draft.text}
          onChange={draft.change}
        />
      )}
      {draft.hasConflicts && <ConflictNote />}
      <ProblemNote problem={problem ?? unreadable} />
    </FormDialog>
  )
}

export function ClearMemoryDialog() {
  return (
    <ConfirmDialog
      danger
      title="Clear all memory?"
      description="This deletes every memory file, the plans of all sessions among them, and every insight. It cannot be undone."
      confirm="Clear All"
      action={() => host().memory.clear()}
      onClose={closeDialog}
    />
  )
}
