import { useState } from 'react'
import type { Problem } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { closeDialog, openDialog } from '../../state/dialogs.ts'
import { useDraft } from '../../state/drafts.ts'
import { host, useRepository } from '../../state/host-state.ts'
import { shell } from '../../state/shell.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Button } from '../../ui/button.tsx'
import { FormDialog } from '../../ui/dialog.tsx'
import { Field } from '../../ui/field.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { useAction } from '../../ui/use-action.ts'

export const displacementHeadlines: Record<string, string> = {
  'repository-missing': 'Its repository was moved or removed.',
  'worktree-missing': 'Its worktree was moved or removed.',
  'worktree-unlinked': 'Its worktree has lost its link to git.',
  'checkpoints-missing': 'Its checkpoints are missing or damaged.',
  'branch-missing': 'Its branch was renamed or deleted.',
}

export const isDisplacement = ({ code }: Problem) => code in displacementHeadlines

export function RecoverButtons({
  session: { id },
  problem: { code },
  onDone,
}: {
  session: Session
  problem: Problem
  onDone?(): void
}) {
  return (
    <>
      {code !== 'repository-missing' && (
        <ActionButton action={async () => host().worktrees.recover({ id }).then(onDone)}>
          Recover
        </ActionButton>
      )}
      {(code === 'repository-missing' || code === 'worktree-missing') && (
        <Button onClick={() => openDialog({ name: 'locate', sessionId: id })}>Say where it is</Button>
      )}
    </>
  )
}

export function LocateDialog({
  session: {
    id,
    workspace: { repositoryId, worktree, displacement },
  },
}: {
  session: Session
}) {
  const repository = useRepository(repositoryId)
  const [isRepository] = useState(displacement?.code === 'repository-missing')
  const [path, setPath] = useDraft(`moved-to.${id}`)
  const { busy, problem, run } = useAction()
  const submit = () =>
    run(async () => {
      await (isRepository
        ? host().repositories.relocate({ repositoryId, path })
        : host().worktrees.recover({ id, path }))
      setPath('')
      closeDialog()
    })
  return (
    <FormDialog
      title={`Where is the ${isRepository ? 'repository' : 'worktree'} now?`}
      description={
        isRepository
          ? `It was at ${repository?.path}. A new clone will do too, and is trusted as the old one was.`
          : `It was at ${worktree}.`
      }
      onClose={closeDialog}
      onSubmit={submit}
      submit={{ label: 'Use this folder', busy }}
    >
      <Field
        label="Folder"
        value={path}
        onChange={setPath}
        autoFocus
        beside={
          shell && <Button onClick={async () => setPath((await shell?.pickFolder()) ?? path)}>Browse…</Button>
        }
      />
      <ProblemNote problem={problem} />
    </FormDialog>
  )
}
