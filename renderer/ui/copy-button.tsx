import { ActionButton } from './action-button.tsx'
import { showToast } from './toasts.tsx'

export async function copyText(text: string): Promise<void> {
  await navigator.clipboard.writeText(text)
  showToast({ message: 'Copied.' })
}

export function CopyButton({ text }: { text: string }) {
  return <ActionButton action={() => copyText(text)}>Copy</ActionButton>
}
