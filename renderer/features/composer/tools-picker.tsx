import { Square, SquareCheck, SquareMinus, Wrench } from 'lucide-react'
import type { ListedTool } from '#shared/customization.ts'
import { count, figure } from '#shared/words.ts'
import { useHostQuery } from '../../state/queries.ts'
import { MenuGroup, MenuItem } from '../../ui/menu.tsx'
import { Picker } from '../../ui/picker.tsx'

interface ToolsPickerProps {
  repositoryId: string
  agent: string
  /** Tools by name, and whole servers as `name/*`. */
  without: string[]
  onChange(without: string[]): void
}

export function ToolsPicker(props: ToolsPickerProps) {
  const { length } = props.without
  return (
    <Picker label="Tool" icon={Wrench} staysOpen shown={length > 0 ? `Tools, ${length} off` : 'Tools'}>
      {() => <Choices {...props} />}
    </Picker>
  )
}

const tokensOf = (tools: ListedTool[]) => tools.reduce((total, { tokens }) => total + tokens, 0)

function Choices({ repositoryId, agent, without, onChange }: ToolsPickerProps) {
  const { data, problem } = useHostQuery((api) =>
    api.agents.tools.queryOptions({ input: { repositoryId, agent } }),
  )
  if (!data) return <MenuItem id=" wait" label={problem?.message ?? 'Loading'} onSelect={() => {}} />
  const { tools, servers, sets } = data
  const isOn = ({ name, group }: ListedTool) => !without.includes(name) && !without.includes(`${group}/*`)
  const isServer = (group: string) => servers.some(({ name }) => name === group)
  const groups = new Map(tools.map(({ group }) => [group, tools.filter((tool) => tool.group === group)]))
  /** A server that is all off is named whole, so that it is not started. */
  function toggle(some: ListedTool[]): void {
    const turnOn = !some.every(isOn)
    const isOff = (tool: ListedTool) => (some.includes(tool) ? !turnOn : !isOn(tool))
    const unlisted = without.filter(
      (name) => !tools.some((tool) => name === tool.name || name === `${tool.group}/*`),
    )
    onChange([
      ...unlisted,
      ...[...groups].flatMap(([group, all]) =>
        isServer(group) && all.every(isOff) ? `${group}/*` : all.filter(isOff).map(({ name }) => name),
      ),
    ])
  }
  const row = (id: string, label: string, some: ListedTool[], title?: string) => (
    <Choice
      key={id}
      id={id}
      label={label}
      title={title}
      hint={`${figure(tokensOf(some))} tokens`}
      on={some.filter(isOn).length / some.length}
      onSelect={() => toggle(some)}
    />
  )
  const on = tools.filter(isOn)
  return (
    <>
      <MenuItem
        id=" all"
        label={without[0] ? 'Turn all on' : 'All are on'}
        hint={`${count(on.length, 'tool')}, about ${count(tokensOf(on), 'token')}`}
        onSelect={() => onChange([])}
      />
      {sets.some((set) => set.tools[0]) && (
        <MenuGroup heading="Tool sets">
          {sets.map(
            (set) =>
              set.tools[0] &&
              row(
                `set ${set.name}`,
                set.name,
                tools.filter(({ name }) => set.tools.includes(name)),
              ),
          )}
        </MenuGroup>
      )}
      {[...groups].map(([group, all]) => (
        <MenuGroup key={group} heading={`${isServer(group) ? 'MCP server' : 'Built in'}: ${group}`}>
          {all[1] && row(`group ${group}`, `All of ${group}`, all)}
          {all.map((tool) => row(tool.name, tool.label, [tool], tool.description))}
        </MenuGroup>
      ))}
      {servers
        .filter(({ known }) => !known)
        .map(({ name }) => {
          const isOff = without.includes(`${name}/*`)
          return (
            <MenuGroup key={name} heading={`MCP server: ${name}`}>
              <Choice
                id={`server ${name}`}
                label={`All of ${name}`}
                hint="not started yet"
                on={Number(!isOff)}
                onSelect={() =>
                  onChange(isOff ? without.filter((one) => one !== `${name}/*`) : [...without, `${name}/*`])
                }
              />
            </MenuGroup>
          )
        })}
    </>
  )
}

/** `on` is the share of its tools that are on. */
function Choice({
  on,
  ...item
}: {
  id: string
  label: string
  hint: string
  title?: string
  on: number
  onSelect(): void
}) {
  const [Icon, state] =
    on === 1 ? [SquareCheck, 'On'] : on === 0 ? [Square, 'Off'] : [SquareMinus, 'Partly on']
  return (
    <MenuItem
      {...item}
      icon={
        <Icon
          role="img"
          aria-label={state}
          size={14}
          className={on ? 'shrink-0 text-accent' : 'shrink-0 text-muted'}
        />
      }
    />
  )
}
