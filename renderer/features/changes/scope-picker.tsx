import { ArrowRight, History } from 'lucide-react'
import type { CheckpointEntry } from '#shared/checkpoint.ts'
import type { Scope } from '#shared/review.ts'
import type { Session } from '#shared/session.ts'
import { useCommands } from '../../state/commands.ts'
import { host } from '../../state/host-state.ts'
import { showChanges } from '../../state/work-view.ts'
import { MenuItem } from '../../ui/menu.tsx'
import { Picker } from '../../ui/picker.tsx'
import { showFailure } from '../../ui/toasts.tsx'
import { useCheckpoints } from '../checkpoints/use-checkpoints.ts'

const names = {
  session: 'Whole session',
  turn: 'Last turn',
  unreviewed: 'Unreviewed only',
  between: 'Between checkpoints',
}
const MOST_SHOWN = 100

export function ScopePicker({ session: { id }, scope }: { session: Session; scope: Scope }) {
  const choices = (Object.keys(names) as (keyof typeof names)[]).map((name) => ({
    name,
    title: `Show changes: ${names[name].toLowerCase()}`,
    async run() {
      if (name !== 'between') return showChanges(id, name)
      const all = await host().checkpoints.list({ id })
      const [first, last] = [all[0], all.at(-1)]
      if (first && last) showChanges(id, { from: first.id, to: last.id })
    },
  }))
  useCommands(choices)
  const chosen = typeof scope === 'object' ? 'between' : scope
  return (
    <Picker label="Scope" shown={names[chosen]}>
      {() =>
        choices.map(({ name, run }) => (
          <MenuItem
            key={name}
            id={name}
            label={names[name]}
            chosen={name === chosen}
            onSelect={() => run().catch(showFailure)}
          />
        ))
      }
    </Picker>
  )
}

export function RangePickers({ session, range }: { session: Session; range: Extract<Scope, object> }) {
  const { data = [] } = useCheckpoints(session)
  const show = (change: Partial<typeof range>) => showChanges(session.id, { ...range, ...change })
  return (
    <div className="flex min-w-0 items-center gap-1.5 border-b px-2 py-1">
      <CheckpointPicker
        label="First checkpoint"
        all={data}
        chosen={range.from}
        onChange={(from) => show({ from })}
      />
      <ArrowRight aria-hidden size={12} className="shrink-0 text-muted" />
      <CheckpointPicker
        label="Second checkpoint"
        all={data}
        chosen={range.to}
        onChange={(to) => show({ to })}
      />
    </div>
  )
}

function CheckpointPicker({
  label,
  all,
  chosen,
  onChange,
}: {
  label: string
  all: CheckpointEntry[]
  chosen?: string
  onChange(id: string): void
}) {
  return (
    <Picker
      label={label}
      icon={History}
      shown={chosen ? (all.find(({ id }) => id === chosen)?.label ?? '…') : 'Just before'}
    >
      {(search) =>
        all
          .filter((checkpoint) => checkpoint.label.toLowerCase().includes(search.toLowerCase()))
          .slice(-MOST_SHOWN)
          .map((checkpoint) => (
            <MenuItem
              key={checkpoint.id}
              id={checkpoint.id}
              label={checkpoint.label}
              hint={new Date(checkpoint.createdAt).toLocaleTimeString([], { timeStyle: 'short' })}
              chosen={checkpoint.id === chosen}
              onSelect={() => onChange(checkpoint.id)}
            />
          ))
      }
    </Picker>
  )
}
