import { FolderGit2, Plus } from 'lucide-react'
import type { Repository } from '#shared/contract/repositories.ts'
import { openDialog } from '../../state/dialogs.ts'
import { useOverview } from '../../state/host-state.ts'
import { MenuItem, Picker } from '../../ui/picker.tsx'
import { chooseRepository } from '../setup/choose-repository.ts'

export function RepositoryPicker({ repository }: { repository: Repository }) {
  const { repositories } = useOverview()
  return (
    <Picker label="Repository" icon={FolderGit2} shown={repository.name}>
      {({ close }) => (
        <>
          {repositories.map((known) => (
            <MenuItem
              key={known.id}
              id={known.id}
              label={known.name}
              hint={known.trusted ? known.path : 'Not trusted'}
              chosen={known.id === repository.id}
              onSelect={() => {
                close()
                chooseRepository(known)
              }}
            />
          ))}
          <MenuItem
            id="add"
            label="Add a repository"
            icon={<Plus size={13} />}
            onSelect={() => {
              close()
              openDialog({ name: 'add-repository' })
            }}
          />
        </>
      )}
    </Picker>
  )
}
