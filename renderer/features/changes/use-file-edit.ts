import { useRef, useState } from 'react'
import { mayHaveBeenDone } from '#shared/problem.ts'
import type { FileDiff } from '#shared/review.ts'
import { useCommands } from '../../state/commands.ts'
import { getDraft, parseDraft, setJsonDraft, useJsonDraft } from '../../state/drafts.ts'
import { host } from '../../state/host-state.ts'
import { showToast } from '../../ui/toasts.tsx'
import { discardDraft } from '../drafts/discard.ts'

interface Draft {
  /** The file as it was when the user began, or last saved. */
  version: string
  text: string
  /** The text of a save that had no answer, and may be on disk all the same. */
  unanswered?: string
}

export const editDraftsOf = (sessionId: string) => `edit.${sessionId}.`

/** What is typed meanwhile stays a draft. */
export async function saveEditDraft(
  id: string,
  path: string,
  onSaved?: (version: string) => void,
): Promise<void> {
  const key = editDraftsOf(id) + path
  const latest = () => parseDraft<Draft>(getDraft(key))
  const draft = latest()
  if (!draft) return
  let { version } = draft
  // Saving that one again changes nothing if it is there, and keeps its lines from being added twice.
  for (const text of new Set([draft.unanswered ?? draft.text, draft.text])) {
    try {
      version = await host().review.save({ id, path, version, text })
    } catch (error) {
      const kept = latest()
      if (kept && mayHaveBeenDone(error)) setJsonDraft(key, { ...kept, unanswered: text })
      throw error
    }
    onSaved?.(version)
    const typed = latest()?.text ?? text
    setJsonDraft(key, typed === text && text === draft.text ? undefined : { version, text: typed })
  }
}

/** The user's unsaved edit of the shown file. It is kept, like any draft, until it is saved or discarded. */
export function useFileEdit(
  id: string,
  { diff, diffLoading }: { diff?: FileDiff; diffLoading: boolean },
  allowed: boolean,
) {
  const key = editDraftsOf(id) + diff?.path
  const [stored, keep] = useJsonDraft<Draft>(key)
  const [discards, setDiscards] = useState(0)
  // Typing can go on after a save, before the diff has been loaded again.
  const justSaved = useRef<{ key: string; version: string }>(undefined)
  const draft = allowed ? stored : undefined
  if (justSaved.current?.key !== key || !(draft || diffLoading)) justSaved.current = undefined
  const shownVersion = allowed && diff?.content.kind === 'text' ? diff.content.version : undefined
  const editable = shownVersion !== undefined || draft !== undefined
  // The last key may be newer than the last render.
  const latest = () => parseDraft<Draft>(getDraft(key))

  async function save() {
    if (!diff || !latest()) return
    await saveEditDraft(id, diff.path, (version) => {
      justSaved.current = { key, version }
    })
    showToast({ message: `Saved ${diff.path}. No reject removes your edit.` })
  }

  function discard() {
    justSaved.current = undefined
    discardDraft(key, `Discarded your edit of ${diff?.path}.`)
    setDiscards(discards + 1)
  }

  /** With undefined, the text is the file's own again. */
  function change(text?: string) {
    const version = latest()?.version ?? justSaved.current?.version ?? shownVersion
    keep(text === undefined || version === undefined ? undefined : { ...latest(), version, text })
  }

  useCommands([
    editable && { title: 'Save my edit', keys: 'Mod+S', run: save },
    draft && { title: 'Discard my edit', run: discard },
  ])
  const isAheadOfDiff = draft !== undefined || justSaved.current !== undefined
  return {
    editable,
    isAheadOfDiff,
    text: draft?.text,
    latestText: () => latest()?.text,
    discards,
    change,
    save,
    discard,
  }
}

export type FileEdit = ReturnType<typeof useFileEdit>
