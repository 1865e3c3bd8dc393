import { House } from 'lucide-react'
import type { Repository } from '#shared/contract/repositories.ts'
import { useSessions } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { MenuItem } from '../../ui/menu.tsx'
import { Picker } from '../../ui/picker.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'

const MOST_SHOWN = 100

interface BasePickerProps {
  repository: Repository
  /** Empty to follow whatever the user's checkout is on. */
  base: string
  inCheckout?: boolean
  onChange(base: string): void
  onCheckout?(): void
}

export function BasePicker({ repository, base, inCheckout, onChange, onCheckout }: BasePickerProps) {
  const { data, problem, reload } = useHostQuery(
    (api) => api.repositories.branches.queryOptions({ input: { repositoryId: repository.id } }),
    { onFocus: true },
  )
  const titles = new Map(
    useSessions().flatMap(({ title, workspace: { repositoryId, branch } }) =>
      repositoryId === repository.id ? [[branch, title]] : [],
    ),
  )
  const shown = base || data?.current
  return (
    <Picker
      label="Base branch"
      shown={inCheckout ? 'in my checkout' : `from ${shown ?? '…'}`}
      onOpen={reload}
    >
      {(search) => (
        <>
          <ProblemNote problem={problem} />
          {onCheckout && (
            <MenuItem
              id="in my checkout"
              label="In my checkout"
              hint="no worktree"
              icon={<House size={13} />}
              chosen={inCheckout}
              onSelect={onCheckout}
            />
          )}
          {data?.names
            .filter((name) => name.toLowerCase().includes(search.toLowerCase()))
            .slice(0, MOST_SHOWN)
            .map((name) => (
              <MenuItem
                key={name}
                id={name}
                label={name}
                hint={name === data.current ? 'checked out' : titles.get(name)}
                chosen={!inCheckout && name === shown}
                onSelect={() => onChange(name)}
              />
            ))}
        </>
      )}
    </Picker>
  )
}
