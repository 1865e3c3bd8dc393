import { Folder } from 'lucide-react'
import { useHostQuery } from '../../state/queries.ts'
import { MenuItem } from '../../ui/menu.tsx'
import { Picker } from '../../ui/picker.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'

interface Props {
  repositoryId: string
  /** Empty for the root. */
  folder: string
  onChange(folder: string): void
}

export function FolderPicker(props: Props) {
  return (
    <Picker label="Folder" icon={Folder} shown={props.folder || 'Whole repository'}>
      {(search) => <Folders {...props} search={search} />}
    </Picker>
  )
}

function Folders({ repositoryId, folder, search, onChange }: Props & { search: string }) {
  const { data = [], problem } = useHostQuery((api) =>
    api.repositories.folders.queryOptions({ input: { repositoryId, search } }),
  )
  return (
    <>
      <ProblemNote problem={problem} />
      {['', ...data].map((path) => (
        <MenuItem
          key={path}
          id={`/${path}`}
          label={path || 'Whole repository'}
          chosen={path === folder}
          onSelect={() => onChange(path)}
        />
      ))}
    </>
  )
}
