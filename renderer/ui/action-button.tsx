import { Button, type ButtonProps } from './button.tsx'
import { showFailure } from './toasts.tsx'
import { useAction } from './use-action.ts'

/** A button that shows progress while its action runs, and a toast if it fails. */
export function ActionButton({ action, ...rest }: ButtonProps & { action(): Promise<unknown> }) {
  const { busy, run } = useAction(showFailure)
  return <Button busy={busy} onClick={() => run(action)} {...rest} />
}
