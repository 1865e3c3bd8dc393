import { CircleDot, GitPullRequest } from 'lucide-react'
import { useHostQuery } from '../../state/queries.ts'
import { WithCode } from '../../ui/code.tsx'
import { MenuItem } from '../../ui/menu.tsx'
import { Picker } from '../../ui/picker.tsx'
import { Waiting } from '../../ui/waiting.tsx'

interface ForgeItemPickerProps {
  repositoryId: string
  /** A number or an address. */
  from?: string
  onChange(from?: string): void
}

export function ForgeItemPicker({ repositoryId, from, onChange }: ForgeItemPickerProps) {
  const number = from && /(\d+)\D*$/.exec(from)?.[1]
  return (
    <Picker label="Issue or pull request" icon={CircleDot} shown={number ? `#${number}` : 'No issue'}>
      {(search) => <Items repositoryId={repositoryId} from={from} search={search} onChange={onChange} />}
    </Picker>
  )
}

function Items({ repositoryId, from, search, onChange }: ForgeItemPickerProps & { search: string }) {
  const {
    data = [],
    problem,
    loading,
  } = useHostQuery((api) => api.landing.forgeItems.queryOptions({ input: { repositoryId } }))
  const isListed = data.some(({ number }) => `${number}` === search.replace('#', ''))
  return (
    <>
      <MenuItem id="none" label="No issue" chosen={!from} onSelect={() => onChange()} />
      {data.map(({ number, title, isPullRequest }) => (
        <MenuItem
          key={number}
          id={`${number}`}
          label={`#${number} ${title}`}
          icon={
            isPullRequest ? (
              <GitPullRequest aria-label="Pull request" size={13} className="shrink-0" />
            ) : (
              <CircleDot aria-label="Issue" size={13} className="shrink-0" />
            )
          }
          chosen={from === `${number}`}
          onSelect={() => onChange(`${number}`)}
        />
      ))}
      {/^(#?\d+|https?:\S+\d)$/.test(search) && !isListed && (
        <MenuItem id="typed" label={search} hint="as typed" onSelect={() => onChange(search)} />
      )}
      <div className="px-2 py-1.5 text-xs text-muted empty:hidden">
        {loading && <Waiting>Asking the forge</Waiting>}
        <WithCode>{problem?.message ?? ''}</WithCode>
      </div>
    </>
  )
}
