import { Brain, FileText, Plus } from 'lucide-react'
import type { ListedAgent } from '#shared/contract/agents.ts'
import { type Effort, efforts } from '#shared/local-agent.ts'
import { useCommands } from '../../state/commands.ts'
import { openDialog } from '../../state/dialogs.ts'
import { useOverview } from '../../state/host-state.ts'
import { reloadQueries, useHostQuery } from '../../state/queries.ts'
import { MenuItem } from '../../ui/menu.tsx'
import { Picker } from '../../ui/picker.tsx'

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
    useHostQuery((api) => api.agents.list.queryOptions({ input: { repositoryId } }), {
      version: useOverview().revision,
      onFocus: true,
    }).data ?? []
  )
}

export function AgentPicker({
  repositoryId,
  agents: all,
  agent,
  onChange,
}: {
  repositoryId: string
  agents: ListedAgent[]
  agent: string
  onChange(agent: string): void
}) {
  const agents = all.filter(({ userInvocable }) => userInvocable)
  const current = all.find(({ name }) => name === agent)
  const showFile = () =>
    current && openDialog({ name: 'customization', repositoryId, path: current.path, title: current.name })
  useCommands([
    ...agents.map(({ name }) => name !== agent && { title: `Switch to ${name}`, run: () => onChange(name) }),
    { title: `Show the file that defines ${agent}`, run: showFile },
  ])
  return (
    <Picker label="Agent" shown={agent} onOpen={() => reloadQueries((api) => api.agents.list)}>
      {() => (
        <>
          {agents.map(({ name, description }) => (
            <MenuItem
              key={name}
              id={name}
              label={name}
              hint={description}
              chosen={name === agent}
              onSelect={() => onChange(name)}
            />
          ))}
          <MenuItem
            id=" file"
            label={`Show the file that defines ${agent}`}
            icon={<FileText size={13} />}
            onSelect={showFile}
          />
          <MenuItem
            id=" new"
            label="New agent…"
            icon={<Plus size={13} />}
            onSelect={() => openDialog({ name: 'new-customization', repositoryId, kind: 'agent' })}
          />
        </>
      )}
    </Picker>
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
      {() =>
        efforts.map((one) => (
          <MenuItem
            key={one}
            id={one}
            label={effortNames[one]}
            chosen={one === effort}
            onSelect={() => onChange(one)}
          />
        ))
      }
    </Picker>
  )
}
