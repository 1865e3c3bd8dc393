import type { ExportFormat } from '#shared/export.ts'
import type { Session } from '#shared/session.ts'
import { closeDialog, openDialog } from '../../state/dialogs.ts'
import { host } from '../../state/host-state.ts'
import type { MenuAction } from '../../ui/action-menu.tsx'
import { FormDialog } from '../../ui/dialog.tsx'
import { Field } from '../../ui/field.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { useAction } from '../../ui/use-action.ts'
import { useFormDraft } from '../drafts/use-form-draft.ts'

const SAVING_MS = 60_000

async function download({ id, workspace: { branch } }: Session, format: ExportFormat): Promise<void> {
  const href = URL.createObjectURL(new Blob([await host().sessions.export({ id, format })]))
  const name = `${branch.split('/').at(-1)}.${format === 'json' ? 'json' : 'md'}`
  Object.assign(document.createElement('a'), { href, download: name }).click()
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MS)
}

export function organizing(session: Session): MenuAction[] {
  const { id, pinned } = session
  return [
    { title: 'Rename…', run: () => openDialog({ name: 'rename', sessionId: id }) },
    { title: pinned ? 'Unpin' : 'Pin', run: () => host().sessions.pin({ id, pinned: !pinned }) },
    { title: 'Export as Markdown', run: () => download(session, 'markdown') },
    { title: 'Export as JSON', run: () => download(session, 'json') },
  ]
}

export function RenameDialog({ session: { id, title: old, workspace } }: { session: Session }) {
  const { edits, change, clear, discard } = useFormDraft<{ title: string; branch: string }>(`rename.${id}`)
  const { title = old, branch = workspace.branch } = edits
  const { busy, problem, run } = useAction()
  async function rename() {
    await host().sessions.renameBranch({ id, branch })
    await host().sessions.rename({ id, title }).then(clear).then(closeDialog)
  }
  return (
    <FormDialog
      title="Rename the session"
      description="The worktree stays where it is."
      submit={{ label: 'Rename', busy }}
      onSubmit={() => run(rename)}
      onDiscard={discard}
      onClose={closeDialog}
    >
      <Field
        autoFocus
        label="Title"
        value={title}
        onChange={(next) => change({ title: next })}
        onFocus={({ target }) => target.select()}
      />
      {(!workspace.checkout || workspace.onlyReads) && (
        <Field
          label="Branch"
          value={branch}
          disabled={workspace.pushedCommit !== undefined}
          hint={workspace.pushedCommit && 'It has been pushed, so it keeps its name.'}
          onChange={(next) => change({ branch: next })}
        />
      )}
      <ProblemNote problem={problem} />
    </FormDialog>
  )
}
