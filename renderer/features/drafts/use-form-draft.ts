import { openDialog, useDialog } from '../../state/dialogs.ts'
import { useJsonDraft } from '../../state/drafts.ts'
import { useMachine } from '../../state/host-state.ts'
import { discardDraft } from './discard.ts'

/** The fields of a form that the user has changed. Each machine has its own. */
export function useFormDraft<Fields extends object>(name: string) {
  const key = `form.${useMachine() ?? ''}.${name}`
  const [edits, keep] = useJsonDraft<Partial<Fields>>(key)
  function discard() {
    const { dialog } = useDialog.getState()
    discardDraft(key, undefined, () => dialog && openDialog(dialog))
  }
  return {
    edits: edits ?? ({} as Partial<Fields>),
    change: (part: Partial<Fields>) => keep({ ...edits, ...part }),
    /** For when the form has been saved or sent. */
    clear: () => keep(),
    /** There only while there is something to discard. */
    discard: edits && discard,
  }
}
