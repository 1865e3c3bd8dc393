import { describeUsage, type Spent, type Usage } from '#shared/spending.ts'
import { useCost } from './use-cost.ts'

export function SpentLines({ spent = {} }: { spent?: Spent }) {
  return Object.entries(spent).map(([model, usage]) => <SpentLine key={model} model={model} usage={usage} />)
}

function SpentLine({ model, usage }: { model: string; usage: Usage }) {
  return (
    <span className="flex flex-wrap justify-between gap-x-3 text-xs tabular-nums">
      <span className="min-w-0 truncate text-ink">{model}</span>
      <span className="text-muted">
        {describeUsage(usage)} · {useCost({ [model]: usage })}
      </span>
    </span>
  )
}
