import { ActionButton } from './action-button.tsx'
import { showToast } from './toasts.tsx'

export function CopyButton({ text }: { text: string }) {
  const copy = async () => {
    await navigator.clipboard.writeText(text)
    showToast({ message: 'Copied.' })
  }
  return <ActionButton action={copy}>Copy</ActionButton>
}
