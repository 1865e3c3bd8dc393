import { getDraft, setDraft } from '../../state/drafts.ts'
import { showToast } from '../../ui/toasts.tsx'

/** Removes a draft at the user's word, and offers to bring it back. */
export function discardDraft(key: string, message = 'Discarded your changes.', onUndo?: () => void): void {
  const draft = getDraft(key)
  setDraft(key, '')
  const run = () => {
    setDraft(key, draft)
    onUndo?.()
  }
  if (draft) showToast({ message, action: { label: 'Undo', run } })
}
