import { Bot, Plus } from 'lucide-react'
import { cloudTargets } from '#shared/cloud.ts'
import { LOCAL } from '#shared/target.ts'
import { useCommands } from '../../state/commands.ts'
import { openDialog } from '../../state/dialogs.ts'
import { useOverview, useTargetName } from '../../state/host-state.ts'
import { MenuItem } from '../../ui/menu.tsx'
import { Picker } from '../../ui/picker.tsx'

interface TargetPickerProps {
  target: string
  /** Completes a command's title, such as "Hand off to". */
  verb: string
  onChange(target: string): unknown
}

export function TargetPicker({ target, verb, onChange }: TargetPickerProps) {
  const { targets } = useOverview()
  const choices = [
    { id: LOCAL, name: 'Local', hint: "Coppice's own agent", installs: false },
    ...targets.map(({ id, name, program, package: spec }) => ({
      id,
      name,
      hint: program ? '' : spec ? 'Install…' : 'Its program is missing',
      installs: !program && spec !== undefined,
    })),
    ...cloudTargets.map((one) => ({ ...one, installs: false })),
  ]
  const choose = ({ id, installs }: (typeof choices)[number]) => {
    if (installs) openDialog({ name: 'install-agent', target: id, proceed: () => onChange(id) })
    else if (id !== target) onChange(id)
  }
  useCommands(
    choices.map((one) => one.id !== target && { title: `${verb} ${one.name}`, run: () => choose(one) }),
  )
  return (
    <Picker label="Session target" icon={Bot} shown={useTargetName(target)} isUsual={target === LOCAL}>
      {() => (
        <>
          {choices.map((one) => (
            <MenuItem
              key={one.id}
              id={one.id}
              label={one.name}
              hint={one.hint}
              chosen={one.id === target}
              onSelect={() => choose(one)}
            />
          ))}
          <MenuItem
            id=" add"
            label="Add another agent"
            icon={<Plus size={13} />}
            onSelect={() => openDialog({ name: 'add-agent', proceed: onChange })}
          />
        </>
      )}
    </Picker>
  )
}
