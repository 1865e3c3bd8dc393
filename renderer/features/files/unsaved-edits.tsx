import { listed } from '#shared/words.ts'
import { useDraftKeys } from '../../state/drafts.ts'
import { fileDraftsOf } from '../../state/file-tabs.ts'
import { noteDiskChange } from '../../state/queries.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { FindingLine } from '../../ui/finding.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { useAction } from '../../ui/use-action.ts'
import { editDraftsOf, saveEditDraft } from '../changes/use-file-edit.ts'

/** The files with unsaved edits, by the tab that holds them. */
export const useUnsaved = (id: string) => ({
  inFiles: useDraftKeys(fileDraftsOf(id)),
  inChanges: useDraftKeys(editDraftsOf(id)),
})

/** What is delivered is what is on disk, whatever the editor shows. */
export function UnsavedEdits({ id }: { id: string }) {
  const { inFiles, inChanges } = useUnsaved(id)
  const { problem, run } = useAction()
  const paths = [...new Set([...inFiles, ...inChanges])]
  if (paths.length === 0) return null
  async function save() {
    for (const path of inChanges) await saveEditDraft(id, path)
    for (const path of inFiles) {
      const { documentOf } = await import('./documents.ts')
      await (await documentOf(id, path)).save()
    }
    noteDiskChange()
  }
  return (
    <>
      <div className="flex items-center justify-between gap-3">
        <FindingLine tone="warn" text={`Leaves out your unsaved edits in ${listed(paths, 3)}`} />
        <ActionButton action={() => run(save)}>Save them</ActionButton>
      </div>
      <ProblemNote problem={problem} />
    </>
  )
}
