import type { ReactNode } from 'react'
import { Button } from './button.tsx'
import { FormDialog } from './dialog.tsx'
import { ProblemNote } from './problem-note.tsx'
import { useAction } from './use-action.ts'

interface ConfirmDialogProps {
  title: string
  description: ReactNode
  confirm: string
  danger?: boolean
  action(): unknown
  onClose(): void
  children?: ReactNode
}

/** Cancel has the focus, so that the Enter which opened it cannot confirm it. */
export function ConfirmDialog({ confirm, danger, action, children, ...dialog }: ConfirmDialogProps) {
  const { busy, problem, run } = useAction()
  const actions = (
    <>
      <Button autoFocus onClick={dialog.onClose}>
        Cancel
      </Button>
      <Button type="submit" variant={danger ? 'danger' : 'primary'} busy={busy}>
        {confirm}
      </Button>
    </>
  )
  const submit = async () => {
    await action()
    dialog.onClose()
  }
  return (
    <FormDialog {...dialog} actions={actions} onSubmit={() => run(submit)}>
      {children}
      <ProblemNote problem={problem} />
    </FormDialog>
  )
}
