import { Workflow } from 'lucide-react'
import { listed } from '#shared/words.ts'
import { useCommands } from '../../state/commands.ts'
import { closeDialog, openDialog } from '../../state/dialogs.ts'
import { host, useRepository } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { Button } from '../../ui/button.tsx'
import { Caution } from '../../ui/caution.tsx'
import { CodeBlock, WithCode } from '../../ui/code.tsx'
import { CopyButton } from '../../ui/copy-button.tsx'
import { FormDialog } from '../../ui/dialog.tsx'
import { pillLook } from '../../ui/picker.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { useAction } from '../../ui/use-action.ts'

export function WorkflowPill({ repositoryId }: { repositoryId: string }) {
  const open = () => openDialog({ name: 'workflow', repositoryId })
  useCommands([{ title: 'Set up the GitHub Actions workflow…', run: open }])
  return (
    <button type="button" className={pillLook} onClick={open}>
      <Workflow aria-hidden size={12} />
      Workflow…
    </button>
  )
}

export function WorkflowDialog({ repositoryId }: { repositoryId: string }) {
  const repository = useRepository(repositoryId)
  const { data, problem, reload } = useHostQuery((api) =>
    api.cloud.workflow.queryOptions({ input: { repositoryId } }),
  )
  const adding = useAction()
  const secrets = data?.secrets.map((name) => `\`${name}\``) ?? []
  const steps = [
    data?.present
      ? `\`${data.path}\` is in your checkout. Commit it, and push it to the default branch.`
      : 'Add this workflow to your checkout, commit it, and push it to the default branch.',
    "In the repository's Actions settings on GitHub, set the variable `COPPICE_SOURCE` to the git URL of Coppice.",
    ...(secrets[0]
      ? [
          `Set ${secrets[1] ? 'the secrets' : 'the secret'} ${listed(secrets, secrets.length)} there, for the models that you will use.`,
        ]
      : []),
  ]
  return (
    <FormDialog
      wide
      title={`Run tasks for ${repository?.name} on GitHub Actions`}
      description="Each message becomes a run, in a sandbox and on Autopilot. Its work and transcript come back for review."
      onClose={closeDialog}
      onSubmit={() =>
        data?.present
          ? closeDialog()
          : adding.run(() => host().cloud.addWorkflow({ repositoryId }).then(reload))
      }
      actions={
        <>
          {data && <CopyButton text={data.text} />}
          <Button type="submit" variant="primary" busy={adding.busy} disabled={!data}>
            {data?.present ? 'Done' : 'Add to my checkout'}
          </Button>
        </>
      }
    >
      <ol className="list-decimal space-y-1 pl-5">
        {steps.map((step) => (
          <li key={step}>
            <WithCode>{step}</WithCode>
          </li>
        ))}
      </ol>
      <Caution>Whoever can read the repository can read each run's task, transcript and changes.</Caution>
      {data && <CodeBlock>{data.text}</CodeBlock>}
      <ProblemNote problem={problem ?? adding.problem} />
    </FormDialog>
  )
}
