import { useRef } from 'react'
import { CoppiceError } from '#shared/problem.ts'
import { closeDialog } from '../../state/dialogs.ts'
import { host, useOverview } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { FormDialog } from '../../ui/dialog.tsx'
import { NumberedText, selectLine } from '../../ui/numbered-text.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { useAction } from '../../ui/use-action.ts'
import { ConflictNote } from '../drafts/conflict-note.tsx'
import { useTextDraft } from '../drafts/use-text-draft.ts'

export function SettingsJsonDialog() {
  const { settingsFile, settingsProblem } = useOverview()
  const { data: saved, problem: unread, reload } = useHostQuery((api) => api.settings.text.queryOptions())
  const draft = useTextDraft('settings-json', { text: saved, reload })
  const { busy, problem, run } = useAction()
  const box = useRef<HTMLTextAreaElement>(null)

  async function write(edit: { text: string; expected: string }) {
    const flaw = await host().settings.saveText(edit)
    if (!flaw) return
    selectLine(box.current, flaw.line)
    throw new CoppiceError('settings-invalid', `Line ${flaw.line}: ${flaw.fault} Nothing was saved.`)
  }
  return (
    <FormDialog
      wide
      title="settings.json"
      description={settingsFile}
      submit={{ label: 'Save', busy, disabled: saved === undefined }}
      onClose={closeDialog}
      onDiscard={draft.discard}
      onSubmit={() => run(() => draft.save(write).then(closeDialog))}
    >
      <NumberedText
        ref={box}
        label="settings.json"
        placeholder="{ }"
        text={draft.text ?? ''}
        onChange={draft.change}
      />
      {draft.hasConflicts && <ConflictNote />}
      <ProblemNote problem={problem ?? unread ?? settingsProblem} />
    </FormDialog>
  )
}
