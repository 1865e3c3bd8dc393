import { useState } from 'react'
import type { FileDiff } from '#shared/review.ts'
import { useCommands } from '../../state/commands.ts'
import { host } from '../../state/host-state.ts'
import { getPreference, usePreference } from '../../state/preferences.ts'
import { showToast } from '../../ui/toasts.tsx'

interface Draft {
  /** The file as it was when the user began. */
  version: string
  text: string
}

export const editDraftsOf = (sessionId: string) => `draft.edit.${sessionId}.`

/** The user's unsaved edit of the shown file. It is kept, like any draft, until it is saved or discarded. */
export function useFileEdit(id: string, diff: FileDiff | undefined, allowed: boolean) {
  const key = editDraftsOf(id) + diff?.path
  const [saved, keep] = usePreference(key)
  const [discards, setDiscards] = useState(0)
  const version = allowed && diff?.content.kind === 'text' ? diff.content.version : undefined
  const draft: Draft | undefined = saved && allowed ? JSON.parse(saved) : undefined

  const editable = version !== undefined || draft !== undefined

  async function save() {
    // Read afresh: the last key may be newer than the last render.
    const latest = getPreference(key)
    if (!latest || !diff) return
    await host().review.save({ id, path: diff.path, ...(JSON.parse(latest) as Draft) })
    // What was typed meanwhile stays a draft.
    if (getPreference(key) === latest) keep('')
    showToast({ message: `Saved ${diff.path}. No reject removes your edit.` })
  }

  function discard() {
    keep('')
    setDiscards(discards + 1)
  }

  useCommands([
    editable && { title: 'Save my edit', keys: 'Mod+S', run: save },
    draft && { title: 'Discard my edit', run: discard },
  ])
  return {
    editable,
    text: draft?.text,
    discards,
    /** Undefined when the text is the file's own again. */
    change: (text?: string) =>
      keep(text === undefined ? '' : JSON.stringify({ version: draft?.version ?? version, text })),
    save,
    discard,
  }
}

export type FileEdit = ReturnType<typeof useFileEdit>
