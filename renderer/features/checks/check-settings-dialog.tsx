import { Plus } from 'lucide-react'
import { closeDialog } from '../../state/dialogs.ts'
import { host, useRepository } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { Button } from '../../ui/button.tsx'
import { Checkbox } from '../../ui/checkbox.tsx'
import { FormDialog } from '../../ui/dialog.tsx'
import { Field } from '../../ui/field.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { useAction } from '../../ui/use-action.ts'
import { Waiting } from '../../ui/waiting.tsx'
import { useFormDraft } from '../drafts/use-form-draft.ts'

export function CheckSettingsDialog({ repositoryId }: { repositoryId: string }) {
  const saved = useHostQuery((api) => api.checks.settings.queryOptions({ input: { repositoryId } }))
  const { edits, change, clear, discard } = useFormDraft<{
    text: string
    whenTurnEnds: boolean
    attempts: string
  }>(`checks.${repositoryId}`)
  const values = saved.data && {
    ...saved.data,
    text: saved.data.commands.join('\n'),
    attempts: `${saved.data.fixAttempts}`,
    ...edits,
  }
  const commands = values?.text.split('\n').flatMap((line) => line.trim() || []) ?? []
  const { busy, problem, run } = useAction()
  async function save() {
    if (!values) return
    await host().checks.setSettings({
      repositoryId,
      commands,
      whenTurnEnds: values.whenTurnEnds,
      fixAttempts: Number(values.attempts),
    })
    clear()
    closeDialog()
  }
  return (
    <FormDialog
      title={`Checks of ${useRepository(repositoryId)?.name}`}
      description="They run in each session's sandbox. This is saved in your settings, not in the repository."
      onDiscard={discard}
      onClose={closeDialog}
      onSubmit={() => run(save)}
      submit={{ label: 'Save', busy }}
    >
      {values ? (
        <>
          <Field
            label="Commands"
            rows={4}
            className="font-mono text-xs"
            hint="One command on each line."
            value={values.text}
            onChange={(text) => change({ text })}
          />
          <div className="flex flex-wrap gap-2 empty:hidden">
            {values.suggested
              .filter((command) => !commands.includes(command))
              .map((command) => (
                <Button
                  key={command}
                  aria-label={`Add ${command}`}
                  onClick={() => change({ text: [...commands, command].join('\n') })}
                >
                  <Plus aria-hidden size={12} />
                  <code>{command}</code>
                </Button>
              ))}
          </div>
          <Checkbox
            label="Run them when a turn ends"
            checked={values.whenTurnEnds}
            onChange={(whenTurnEnds) => change({ whenTurnEnds })}
          />
          <Field
            label="Times in a row that a failure goes back to the agent"
            type="number"
            className="w-20!"
            value={values.attempts}
            onChange={(attempts) => change({ attempts })}
          />
        </>
      ) : (
        !saved.problem && <Waiting>Reading the settings</Waiting>
      )}
      <ProblemNote problem={problem ?? saved.problem} />
    </FormDialog>
  )
}
