import { CircleDot, GitPullRequest } from 'lucide-react'
import type { ForgeItem } from '#shared/contract/landing.ts'
import { referenceOf } from '#shared/pull-request.ts'
import { listed } from '#shared/words.ts'
import { openDialog } from '../../state/dialogs.ts'
import { host } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { WithCode } from '../../ui/code.tsx'
import { MenuItem } from '../../ui/menu.tsx'
import { Picker } from '../../ui/picker.tsx'
import { Waiting } from '../../ui/waiting.tsx'

interface ForgeItemPickerProps {
  repositoryId: string
  /** Numbers or addresses. Several are split into a session each. */
  from: string[]
  onChange(from: string[]): void
}

export function ForgeItemPicker({ repositoryId, from, onChange }: ForgeItemPickerProps) {
  const numbers = from.map(
    (one) => `${/^!|merge_requests/.test(one) ? '!' : '#'}${/(\d+)\D*$/.exec(one)?.[1]}`,
  )
  return (
    <Picker label="Issue or pull request" icon={CircleDot} shown={listed(numbers, 3) || 'No issue'}>
      {(search) => <Items repositoryId={repositoryId} from={from} search={search} onChange={onChange} />}
    </Picker>
  )
}

/** GitLab numbers its merge requests apart from its issues. */
const keyOf = (item: ForgeItem) => referenceOf(item).replace('#', '')

function Items({ repositoryId, from, search, onChange }: ForgeItemPickerProps & { search: string }) {
  const {
    data = [],
    problem,
    loading,
  } = useHostQuery((api) => api.landing.forgeItems.queryOptions({ input: { repositoryId } }))
  const toggle = (item: string) =>
    onChange(from.includes(item) ? from.filter((one) => one !== item) : [...from, item])
  const isListed = data.some((item) => keyOf(item) === search.replace('#', ''))
  return (
    <>
      <MenuItem id="none" label="No issue" chosen={!from[0]} onSelect={() => onChange([])} />
      {data.map((item) => (
        <MenuItem
          key={item.url}
          id={keyOf(item)}
          label={`${referenceOf(item)} ${item.title}`}
          icon={
            item.isPullRequest ? (
              <GitPullRequest aria-label="Pull request" size={13} className="shrink-0" />
            ) : (
              <CircleDot aria-label="Issue" size={13} className="shrink-0" />
            )
          }
          chosen={from.includes(keyOf(item))}
          onSelect={() => toggle(keyOf(item))}
        />
      ))}
      {/^([#!]?\d+|https?:\S+\d)$/.test(search) && !isListed && (
        <MenuItem
          key={search}
          id={` ${search}`}
          label={search}
          hint="as typed"
          onSelect={() => toggle(search)}
        />
      )}
      {problem?.code === 'forge-token' && (
        <MenuItem
          id="token"
          label="Save a token…"
          onSelect={() =>
            openDialog({
              name: 'forge-token',
              repositoryId,
              proceed: () => host().landing.forgeItems({ repositoryId }),
            })
          }
        />
      )}
      <div className="px-2 py-1.5 text-xs text-muted empty:hidden">
        {from[0] && 'Pick more issues to start a session for each. '}
        {loading && <Waiting>Asking the forge</Waiting>}
        <WithCode>{problem?.message ?? ''}</WithCode>
      </div>
    </>
  )
}
