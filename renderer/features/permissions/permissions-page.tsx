import { FolderGit2 } from 'lucide-react'
import { useState } from 'react'
import type { Repository } from '#shared/contract/repositories.ts'
import { openingRisks } from '#shared/permission-wording.ts'
import type { Opening } from '#shared/permissions.ts'
import { useDraft } from '../../state/drafts.ts'
import { host, useOverview } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { Button } from '../../ui/button.tsx'
import { Caution } from '../../ui/caution.tsx'
import { WithCode } from '../../ui/code.tsx'
import { Field } from '../../ui/field.tsx'
import { Page } from '../../ui/page.tsx'
import { Choice } from '../../ui/picker.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { Section } from '../../ui/section.tsx'
import { Segmented } from '../../ui/segmented.tsx'
import { useAction } from '../../ui/use-action.ts'
import { GrantList } from './grant-list.tsx'
import { ToolApprovals } from './tool-approvals.tsx'

export function PermissionsPage() {
  const { revision, repositories } = useOverview()
  const { data: grants, problem } = useHostQuery((api) => api.permissions.grants.queryOptions(), {
    version: revision,
  })
  const [chosenId, setChosenId] = useState('')
  const repository = repositories.find(({ id }) => id === chosenId) ?? repositories[0]
  const picker = repository && (
    <Choice
      label="Repository"
      icon={FolderGit2}
      value={repository.id}
      options={repositories.map(({ id, name, path }) => [id, name, path])}
      onChange={setChosenId}
    />
  )
  return (
    <Page
      title="Permissions"
      lead="What you have allowed, and what asks. A grant that you revoke stops counting at once."
    >
      <ProblemNote problem={problem} />
      <Section title="Grants">{grants && <GrantList grants={grants} />}</Section>
      {repository && (
        <Section title="For one repository" action={picker}>
          <OpeningForm repository={repository} />
          <CommandTrial repository={repository} />
        </Section>
      )}
      <ToolApprovals />
    </Page>
  )
}

const kinds = {
  port: 'Port',
  socket: 'Socket',
  file: 'Credential file',
  folder: 'Folder',
  writable: 'Writable',
}
const examples = {
  port: '5432',
  socket: '/var/run/docker.sock',
  file: '~/.npmrc',
  folder: '~/code/library',
  writable: '~/datasets/scratch',
}

function OpeningForm({ repository }: { repository: Repository }) {
  const [kind, setKind] = useState<Opening['kind']>('port')
  const [target, setTarget] = useDraft(`grant.${repository.id}`)
  const { busy, problem, run } = useAction()
  async function grant() {
    await host().permissions.open({ repositoryId: repository.id, kind, target })
    setTarget('')
  }
  const beside = (
    <Button type="submit" busy={busy}>
      Grant
    </Button>
  )
  return (
    <li>
      <form
        className="space-y-2 px-3.5 py-3"
        onSubmit={(event) => {
          event.preventDefault()
          void run(grant)
        }}
      >
        <Field
          label="Open something on this machine to the sandbox"
          placeholder={examples[kind]}
          value={target}
          onChange={setTarget}
          beside={beside}
          className="font-mono text-xs"
        />
        <div className="flex">
          <Segmented label="Kind" value={kind} options={kinds} onChange={setKind} />
        </div>
        {target && <Caution>{openingRisks[kind]}</Caution>}
        <ProblemNote problem={problem} />
      </form>
    </li>
  )
}

function CommandTrial({ repository }: { repository: Repository }) {
  const [command, setCommand] = useDraft(`command-trial.${repository.id}`)
  const { data } = useHostQuery(
    (api) => api.permissions.explain.queryOptions({ input: { command, folder: repository.path } }),
    { version: useOverview().revision, enabled: command.trim() !== '' },
  )
  const verdict = data && (
    <WithCode>{`${data.decision === 'allow' ? 'Runs unasked.' : 'Asks.'} ${data.reason}`}</WithCode>
  )
  return (
    <li className="px-3.5 py-3">
      <Field
        label="Try a command against the terminal rules"
        placeholder="git status && npm test"
        value={command}
        onChange={setCommand}
        hint={verdict ?? 'Says what would happen with no sandbox. Nothing is run.'}
        className="font-mono text-xs"
      />
    </li>
  )
}
