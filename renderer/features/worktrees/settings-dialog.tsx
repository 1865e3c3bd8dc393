import type { Repository } from '#shared/contract/repositories.ts'
import { closeDialog } from '../../state/dialogs.ts'
import { host } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { FormDialog } from '../../ui/dialog.tsx'
import { Field } from '../../ui/field.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { useAction } from '../../ui/use-action.ts'
import { Waiting } from '../../ui/waiting.tsx'
import { useFormDraft } from '../drafts/use-form-draft.ts'
import { useNeeds } from '../setup/needs.tsx'

export function WorktreeSettingsDialog({
  repository: { id: repositoryId, name },
}: {
  repository: Repository
}) {
  const saved = useHostQuery((api) =>
    api.repositories.worktreeSettings.queryOptions({ input: { repositoryId } }),
  )
  const { edits, change, clear, discard } = useFormDraft<
    Record<'branchPattern' | 'includeFiles' | 'setupCommand' | 'teardownCommand', string>
  >(`worktrees.${repositoryId}`)
  const values = saved.data && { ...saved.data, includeFiles: saved.data.includeFiles.join('\n'), ...edits }
  const needs = useNeeds(repositoryId, { withFiles: false })
  const { busy, problem, run } = useAction()
  const submit = () =>
    run(async () => {
      if (!values) return
      const includeFiles = values.includeFiles.split('\n').flatMap((line) => line.trim() || [])
      await needs.save()
      await host().repositories.setWorktreeSettings({ repositoryId, ...values, includeFiles })
      clear()
      closeDialog()
    })
  const field = (key: keyof typeof edits) => ({
    value: values?.[key] ?? '',
    onChange: (value: string) => change({ [key]: value }),
    className: 'font-mono text-xs',
  })
  return (
    <FormDialog
      wide={needs.wide}
      title={`Worktrees of ${name}`}
      description="How each new session's worktree is prepared. This is saved in your settings, not in the repository."
      onDiscard={discard}
      onClose={closeDialog}
      onSubmit={submit}
      submit={{ label: 'Save', busy }}
    >
      {values ? (
        <>
          <Field
            label="Ignored files and folders to copy"
            rows={3}
            {...field('includeFiles')}
            hint="One pattern a line, such as .env. The agent can read what is copied."
          />
          <Field
            label="Setup command"
            placeholder="npm ci"
            {...field('setupCommand')}
            hint="Runs in the sandbox before the agent starts, in place of the install that a lockfile implies."
          />
          <Field
            label="Teardown command"
            placeholder="docker compose down"
            {...field('teardownCommand')}
            hint="Runs in the sandbox before a session is archived or deleted."
          />
          <Field
            label="Branch name"
            {...field('branchPattern')}
            hint="May hold {name}, {user}, {date} and {id}."
          />
          {needs.fields}
        </>
      ) : (
        !saved.problem && <Waiting>Reading the settings</Waiting>
      )}
      <ProblemNote problem={problem ?? saved.problem} />
    </FormDialog>
  )
}
