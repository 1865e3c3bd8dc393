import { Split } from 'lucide-react'
import { useDraft } from '../../state/drafts.ts'
import { pillLook } from '../../ui/picker.tsx'
import { Extra } from './extras.tsx'
/** It shows by itself once a list has been typed or pasted. */
export function SplitButton({ draftKey, onClick }: { draftKey: string; onClick(): void }) {
  const [draft] = useDraft(draftKey)
  return (
    <Extra isSet={(draft.match(/^ {0,3}(\d+[.)]|[-*+•]) /gm)?.length ?? 0) > 1}>
      <button type="button" className={pillLook} onClick={onClick}>
        <Split aria-hidden size={12} />
        Split into sessions…
      </button>
    </Extra>
  )
}
