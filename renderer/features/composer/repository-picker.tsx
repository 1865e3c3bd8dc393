import { FolderGit2, Plus } from 'lucide-react'
import { openDialog } from '../../state/dialogs.ts'
import { host, type PlacedRepository, placedName, useEveryRepository } from '../../state/host-state.ts'
import { MenuItem } from '../../ui/menu.tsx'
import { Picker } from '../../ui/picker.tsx'
import { showFailure } from '../../ui/toasts.tsx'
import { chooseRepository } from '../setup/choose-repository.ts'

export function RepositoryPicker({ repository }: { repository: PlacedRepository }) {
  const repositories = useEveryRepository()
  return (
    <Picker label="Repository" icon={FolderGit2} shown={placedName(repository)}>
      {() => (
        <>
          {repositories
            .filter(({ isEmpty }) => !isEmpty)
            .map((known) => (
              <MenuItem
                key={known.id}
                id={known.id}
                label={placedName(known)}
                hint={known.trusted ? known.path : 'Not trusted'}
                chosen={known.id === repository.id}
                onSelect={() => chooseRepository(known)}
              />
            ))}
          <MenuItem
            id="none"
            label="No folder"
            hint="for a question"
            chosen={repository.isEmpty}
            onSelect={() => host().repositories.none().then(chooseRepository, showFailure)}
          />
          <MenuItem
            id="add"
            label="Add a repository"
            icon={<Plus size={13} />}
            onSelect={() => openDialog({ name: 'add-repository' })}
          />
        </>
      )}
    </Picker>
  )
}
