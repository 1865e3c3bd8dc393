import { useState } from 'react'
import { useFormDraft } from '../drafts/use-form-draft.ts'

/** The fields of an answer. Those that are secret last only while they are on screen, and are never stored. */
export function useAnswerDraft<Value>(name: string, isSecret: (field: string) => boolean) {
  const { edits, change, clear } = useFormDraft<Record<string, Value>>(name)
  const [secrets, setSecrets] = useState<Record<string, Value>>({})
  return {
    values: { ...edits, ...secrets },
    clear,
    set: (field: string, value: Value) =>
      isSecret(field) ? setSecrets({ ...secrets, [field]: value }) : change({ [field]: value }),
  }
}
