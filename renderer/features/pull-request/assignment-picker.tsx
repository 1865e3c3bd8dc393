import { Tag, Users } from 'lucide-react'
import { useRef, useState } from 'react'
import type { Session } from '#shared/session.ts'
import { listed } from '#shared/words.ts'
import { host } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { MenuItem } from '../../ui/menu.tsx'
import { Picker } from '../../ui/picker.tsx'
import { showFailure } from '../../ui/toasts.tsx'
import { Waiting } from '../../ui/waiting.tsx'

const KINDS = {
  reviewers: { label: 'Reviewers', icon: Users, none: 'No reviewers' },
  labels: { label: 'Labels', icon: Tag, none: 'No labels' },
}

interface Props {
  session: Session
  kind: keyof typeof KINDS
}

export function AssignmentPicker({ session, kind }: Props) {
  const { label, icon, none } = KINDS[kind]
  // Ticks show at once and are sent in order, because each one replaces the whole list.
  const [sending, setSending] = useState<string[]>()
  const last = useRef<Promise<unknown>>(Promise.resolve())
  const chosen = sending ?? session.workspace.pullRequestStatus?.[kind] ?? []
  function toggle(name: string) {
    const next = chosen.includes(name) ? chosen.filter((one) => one !== name) : [...chosen, name]
    setSending(next)
    last.current = last.current
      .then(() => host().delivery.assign({ id: session.id, [kind]: next }))
      .catch(showFailure)
      .finally(() => setSending((now) => (now === next ? undefined : now)))
  }
  return (
    <Picker
      staysOpen
      label={label}
      icon={icon}
      placeholder={`Search the ${kind}`}
      shown={listed(chosen, 3) || none}
    >
      {(search) => <Names {...{ session, kind, chosen, search, toggle }} />}
    </Picker>
  )
}

function Names({
  session: { id },
  kind,
  chosen,
  search,
  toggle,
}: Props & { chosen: string[]; search: string; toggle(name: string): void }) {
  const { data, problem, loading } = useHostQuery((api) =>
    api.delivery.assignable.queryOptions({ input: { id } }),
  )
  const names = [...new Set([...(data?.[kind] ?? []), ...chosen])]
  // A team is not among the people that the forge lists.
  const isTeam = kind === 'reviewers' && /^\S+\/\S+$/.test(search) && !names.includes(search)
  return (
    <>
      {[...names, ...(isTeam ? [search] : [])].map((name) => (
        <MenuItem
          key={name}
          id={name}
          label={name}
          chosen={chosen.includes(name)}
          onSelect={() => toggle(name)}
        />
      ))}
      <div className="px-2 py-1.5 text-xs text-muted empty:hidden">
        {loading && <Waiting>Asking the forge</Waiting>}
        {problem?.message}
      </div>
    </>
  )
}
