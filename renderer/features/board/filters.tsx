import { ListFilter } from 'lucide-react'
import { targetOf } from '#shared/chat.ts'
import { cloudTargets } from '#shared/cloud.ts'
import type { Session } from '#shared/session.ts'
import { LOCAL } from '#shared/target.ts'
import { listed } from '#shared/words.ts'
import { placedName, useEveryRepository, useEveryTarget } from '../../state/host-state.ts'
import { usePreference } from '../../state/preferences.ts'
import { MenuGroup, MenuItem } from '../../ui/menu.tsx'
import { Picker } from '../../ui/picker.tsx'

/** A filter that no session fits any longer is dropped, so that the board cannot seem empty. */
function useFilter(
  name: string,
  all: Session[],
  idOf: (session: Session) => string,
  known: { id: string; name: string }[],
) {
  const [saved, set] = usePreference(`board.${name}`)
  const present = new Set(all.map(idOf))
  const choices = new Map(known.filter(({ id }) => present.has(id)).map((one) => [one.id, one.name]))
  const chosen = present.has(saved) ? saved : ''
  return { choices, chosen, set, fits: (session: Session) => !chosen || idOf(session) === chosen }
}

export function useFilters(all: Session[]) {
  const repositories = useEveryRepository().map((one) => ({ id: one.id, name: placedName(one) }))
  const targets = [{ id: LOCAL, name: 'Local' }, ...useEveryTarget(), ...cloudTargets]
  const filters = {
    repositories: useFilter('repository', all, ({ workspace }) => workspace.repositoryId, repositories),
    targets: useFilter('target', all, ({ chat }) => targetOf(chat), targets),
  }
  const each = Object.values(filters)
  return {
    filters,
    shown: all.filter((session) => each.every(({ fits }) => fits(session))),
    clear() {
      for (const { set } of each) set('')
    },
  }
}

export function FilterPicker({ filters }: Pick<ReturnType<typeof useFilters>, 'filters'>) {
  const useful = Object.entries(filters).filter(([, { choices, chosen }]) => choices.size > 1 || chosen)
  const names = useful.flatMap(([, { choices, chosen }]) => choices.get(chosen) ?? [])
  if (useful.length === 0) return null
  return (
    <Picker label="Filter" icon={ListFilter} shown={listed(names) || 'All'}>
      {() =>
        useful.map(([noun, { choices, chosen, set }]) => (
          <MenuGroup key={noun} heading={`By ${noun}`}>
            {[['', `All ${noun}`] as const, ...choices].map(([id, name]) => (
              <MenuItem
                key={id}
                id={`${noun} ${id}`}
                label={name}
                chosen={id === chosen}
                onSelect={() => set(id)}
              />
            ))}
          </MenuGroup>
        ))
      }
    </Picker>
  )
}
