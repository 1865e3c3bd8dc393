import { Brain, Compass, FileText } from 'lucide-react'
import type { ListedAgent } from '#shared/contract/agents.ts'
import { type Effort, efforts } from '#shared/local-agent.ts'
import { useCommands } from '../../state/commands.ts'
import { closeDialog, openDialog } from '../../state/dialogs.ts'
import { useOverview } from '../../state/host-state.ts'
import { useQuery } from '../../state/use-query.ts'
import { CodeBlock } from '../../ui/code.tsx'
import { CopyButton } from '../../ui/copy-button.tsx'
import { FormDialog } from '../../ui/dialog.tsx'
import { MenuItem, Picker } from '../../ui/picker.tsx'

const effortNames: Record<Effort, string> = {
  default: "The model's own",
  none: 'None',
  low: 'Low',
  medium: 'Medium',
  high: 'High',
  max: 'Highest',
}

export const asEffort = (saved: string) => efforts.find((effort) => effort === saved)

export function useAgents(repositoryId: string): ListedAgent[] {
  return (
    useQuery(`${repositoryId} ${useOverview().revision}`, (client) => client.agents.list({ repositoryId }))
      .data ?? []
  )
}

export function AgentPicker({
  agents,
  agent,
  onChange,
}: {
  agents: ListedAgent[]
  agent: string
  onChange(agent: string): void
}) {
  const current = agents.find(({ name }) => name === agent)
  const showFile = () => current && openDialog({ name: 'agent-file', agent: current })
  useCommands([
    ...agents.map(({ name }) => name !== agent && { title: `Switch to ${name}`, run: () => onChange(name) }),
    { title: `Show the file that defines ${agent}`, run: showFile },
  ])
  return (
    <Picker label="Local agent" icon={Compass} shown={agent}>
      {({ close }) => {
        const then = (act: () => void) => () => {
          close()
          act()
        }
        return (
          <>
            {agents.map(({ name, description }) => (
              <MenuItem
                key={name}
                id={name}
                label={name}
                hint={description}
                chosen={name === agent}
                onSelect={then(() => onChange(name))}
              />
            ))}
            <MenuItem
              id=" file"
              label={`Show the file that defines ${agent}`}
              icon={<FileText size={13} />}
              onSelect={then(showFile)}
            />
          </>
        )
      }}
    </Picker>
  )
}

export function AgentFileDialog({ agent: { name, path, source } }: { agent: ListedAgent }) {
  return (
    <FormDialog
      wide
      title={name}
      description={path}
      actions={<CopyButton text={source} />}
      onSubmit={closeDialog}
      onClose={closeDialog}
    >
      <CodeBlock whole>{source}</CodeBlock>
    </FormDialog>
  )
}

export function EffortPicker({
  effort = 'default',
  onChange,
}: {
  effort?: Effort
  onChange(effort: Effort): void
}) {
  useCommands(
    efforts.map(
      (one) => one !== effort && { title: `Reasoning effort: ${effortNames[one]}`, run: () => onChange(one) },
    ),
  )
  return (
    <Picker
      label="Reasoning effort"
      icon={Brain}
      shown={effort === 'default' ? 'Effort' : effortNames[effort]}
    >
      {({ close }) =>
        efforts.map((one) => (
          <MenuItem
            key={one}
            id={one}
            label={effortNames[one]}
            chosen={one === effort}
            onSelect={() => {
              close()
              onChange(one)
            }}
          />
        ))
      }
    </Picker>
  )
}
