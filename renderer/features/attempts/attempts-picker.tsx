import { Layers, Plus, X } from 'lucide-react'
import { capabilitiesOf } from '#shared/capabilities.ts'
import type { Attempts } from '#shared/contract/landing.ts'
import { AGENT, modelId } from '#shared/local-agent.ts'
import { LOCAL } from '#shared/target.ts'
import { useTargetName } from '../../state/host-state.ts'
import { pillLook } from '../../ui/picker.tsx'

export type Way = Attempts['ways'][number]

const MOST_WAYS = 10

export function useWayName({
  target = LOCAL,
  usualModel = '',
  model = usualModel,
  agent,
  effort,
  choices,
}: Way): string {
  const name = capabilitiesOf(target).chatModel ? modelId(model) : choices?.model
  return [useTargetName(target), agent !== AGENT && agent, name, effort !== 'default' && effort]
    .filter(Boolean)
    .join(' · ')
}

interface AttemptsProps {
  /** Besides the one that the pickers show. */
  ways: Way[]
  current: Way
  onChange(ways: Way[]): void
}

export function AttemptPills({ ways, current, onChange }: AttemptsProps) {
  return (
    <>
      {[...ways.entries()].map(([position, way]) => (
        <WayPill key={position} way={way} onRemove={() => onChange(ways.toSpliced(position, 1))} />
      ))}
      {ways.length + 1 < MOST_WAYS && (
        <button
          type="button"
          title="Keeps these picks as one attempt. Change them, or not, for the next"
          className={pillLook}
          onClick={() => onChange([...ways, current])}
        >
          <Plus aria-hidden size={12} />
          Attempt
        </button>
      )}
    </>
  )
}

function WayPill({ way, onRemove }: { way: Way; onRemove(): void }) {
  const name = useWayName(way)
  return (
    <button
      type="button"
      aria-label={`Remove the attempt with ${name}`}
      className={`${pillLook} border-accent/60`}
      onClick={onRemove}
    >
      <Layers aria-hidden size={12} className="shrink-0" />
      <span className="truncate">Also {name}</span>
      <X aria-hidden size={12} className="shrink-0" />
    </button>
  )
}
