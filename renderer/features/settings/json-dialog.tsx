import { useRef, useState } from 'react'
import { CoppiceError } from '#shared/problem.ts'
import { closeDialog } from '../../state/dialogs.ts'
import { host, useOverview } from '../../state/host-state.ts'
import { useQuery } from '../../state/use-query.ts'
import { FormDialog } from '../../ui/dialog.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { useAction } from '../../ui/use-action.ts'

export function SettingsJsonDialog() {
  const { settingsFile, settingsProblem } = useOverview()
  const { data: saved, problem: unread } = useQuery('text', (client) => client.settings.text())
  const [draft, setDraft] = useState<string>()
  const { busy, problem, run } = useAction()
  const box = useRef<HTMLTextAreaElement>(null)
  const text = draft ?? saved ?? ''
  const lines = text.split(/\r?\n/)

  async function save() {
    const flaw = await host().settings.saveText({ text, expected: saved ?? '' })
    if (!flaw) return closeDialog()
    const end = lines.slice(0, flaw.line).join('\n').length
    box.current?.setSelectionRange(end - (lines[flaw.line - 1]?.length ?? 0), end)
    box.current?.focus()
    throw new CoppiceError('settings-invalid', `Line ${flaw.line}: ${flaw.fault} Nothing was saved.`)
  }
  return (
    <FormDialog
      wide
      title="settings.json"
      description={settingsFile}
      submit={{ label: 'Save', busy, disabled: saved === undefined }}
      onClose={closeDialog}
      onSubmit={() => run(save)}
    >
      <div className="h-[46vh] overflow-y-auto rounded-md border bg-canvas font-mono text-xs focus-within:border-accent">
        <div className="flex min-h-full">
          <pre aria-hidden className="px-2.5 py-2 text-right text-muted select-none">
            {lines.map((_, index) => index + 1).join('\n')}
          </pre>
          <textarea
            ref={box}
            aria-label="settings.json"
            wrap="off"
            spellCheck={false}
            placeholder="{ }"
            rows={lines.length + 1}
            value={text}
            onChange={(event) => setDraft(event.target.value)}
            className="flex-1 resize-none overflow-y-hidden bg-transparent py-2 outline-none"
          />
        </div>
      </div>
      <ProblemNote problem={problem ?? unread ?? settingsProblem} />
    </FormDialog>
  )
}
