import { useMemo } from 'react'
import { hasNewMarkers, mergeText } from '#shared/merge-text.ts'
import { CoppiceError } from '#shared/problem.ts'
import { useFormDraft } from './use-form-draft.ts'

/** An edit of a file in a dialog. The file may change while the draft waits, so the two are merged. */
export function useTextDraft(name: string, file: { text?: string; reload(): void }) {
  const { edits, change, clear, discard } = useFormDraft<{ base: { text: string }; text: string }>(name)
  const [saved, base] = [file.text, edits.base?.text]
  const text = useMemo(
    () =>
      saved === undefined || base === undefined || edits.text === undefined
        ? (edits.text ?? saved)
        : base === saved
          ? edits.text
          : mergeText(withLf(base), edits.text, withLf(saved)).text,
    [saved, base, edits.text],
  )
  const hasConflicts = hasNewMarkers(text ?? '', saved ?? '')

  async function save(write: (edit: { text: string; expected: string }) => Promise<unknown>): Promise<void> {
    if (text === undefined || saved === undefined) return
    if (hasConflicts)
      throw new CoppiceError(
        'conflict-markers',
        'Nothing was saved: both versions are still between markers.',
      )
    try {
      await write({ text, expected: saved })
      clear()
    } catch (error) {
      file.reload()
      throw error
    }
  }

  return {
    text,
    hasConflicts,
    save,
    clear,
    discard,
    change: (next: string) =>
      next === saved ? clear() : change({ base: { text: saved ?? base ?? '' }, text: next }),
  }
}

/** As a text box has it. */
const withLf = (text: string) => text.replaceAll('\r\n', '\n')
