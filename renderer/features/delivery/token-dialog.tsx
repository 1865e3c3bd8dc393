import { useState } from 'react'
import { closeDialog } from '../../state/dialogs.ts'
import { host, useRepository } from '../../state/host-state.ts'
import { FormDialog } from '../../ui/dialog.tsx'
import { Field } from '../../ui/field.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { useAction } from '../../ui/use-action.ts'

export function TokenField(props: { value: string; onChange(value: string): void; autoFocus?: boolean }) {
  return (
    <Field
      label="Access token"
      type="password"
      hint="Saved in the system keychain. Agents never see it."
      {...props}
    />
  )
}

interface TokenDialogProps {
  repositoryId: string
  remote?: string
  /** Tries the token. The dialog stays if this fails. */
  proceed(): unknown
}

export function TokenDialog({ repositoryId, remote, proceed }: TokenDialogProps) {
  const repository = useRepository(repositoryId)
  const [token, setToken] = useState('')
  const { busy, problem, run } = useAction()
  const save = () =>
    run(async () => {
      await host().delivery.saveToken({ repositoryId, remote, token })
      await proceed()
      closeDialog()
    })
  return (
    <FormDialog
      title="Save a token"
      description={`Coppice uses it for the issues and pull requests of ${repository?.name}, and of other repositories on that server.`}
      onClose={closeDialog}
      onSubmit={save}
      submit={{ label: 'Save', busy, disabled: !token }}
    >
      <TokenField value={token} onChange={setToken} autoFocus />
      <ProblemNote problem={problem} />
    </FormDialog>
  )
}
