import { GitBranch } from 'lucide-react'
import { MenuItem } from '../../ui/menu.tsx'
import { Picker } from '../../ui/picker.tsx'
export function BranchPicker({ branch, onChange }: { branch?: string; onChange(branch?: string): void }) {
  return (
    <Picker
      label="Branch name"
      placeholder="Type the branch's name"
      icon={GitBranch}
      shown={branch ?? 'Automatic name'}
    >
      {(typed) => (
        <>
          {typed && (
            <MenuItem
              key={typed}
              id={` ${typed}`}
              label={typed}
              hint="as typed"
              onSelect={() => onChange(typed)}
            />
          )}
          <MenuItem id="automatic" label="Automatic name" chosen={!branch} onSelect={() => onChange()} />
        </>
      )}
    </Picker>
  )
}
