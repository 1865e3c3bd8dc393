import { Radio } from 'lucide-react'
import { useRef, useState } from 'react'
import { Virtuoso } from 'react-virtuoso'
import { capabilitiesOf } from '#shared/capabilities.ts'
import { type Exchange, modelId } from '#shared/local-agent.ts'
import type { Session } from '#shared/session.ts'
import { describeUsage } from '#shared/spending.ts'
import { useHostQuery } from '../../state/queries.ts'
import { classes } from '../../ui/classes.ts'
import { EmptyState } from '../../ui/empty-state.tsx'
import { Loading } from '../../ui/loading.tsx'
import { useCost } from '../spending/use-cost.ts'
import { TraceView } from './trace-view.tsx'

const ROW_PX = 28
const ROWS_SHOWN = 7

const purposes: Record<Exchange['purpose'], string> = {
  aside: 'Side question',
  title: 'Title',
  step: 'Step',
  subagent: 'Subagent',
  summary: 'Summary',
  embedding: 'Embedding',
  draft: 'PR draft',
  editor: 'Editor',
  review: 'Review',
}

export function DebugPanel({ session }: { session: Session }) {
  const { id } = session
  const { exchangedAt } = session.chat
  const known = useRef<(Exchange & { seq: number })[]>([])
  const { data: exchanges, problem } = useHostQuery((_, client) => ({
    queryKey: ['exchanges', id, exchangedAt],
    queryFn: async () => {
      const earlier = known.current
      const all = [...(await client.debug.exchanges({ id, after: earlier[0]?.seq })).reverse(), ...earlier]
      known.current = all
      return all
    },
  }))
  const [chosenId, setChosenId] = useState<string>()
  if (!exchanges) return <Loading problem={problem}>Loading the requests</Loading>
  const chosen = exchanges.find((one) => one.id === chosenId) ?? exchanges[0]
  if (!chosen) {
    return (
      <EmptyState icon={Radio} title="No requests yet">
        {capabilitiesOf(session.chat.target).requestsRecorded
          ? 'Each request to a model shows here, with its response, once it has ended.'
          : 'This agent speaks to its model by itself, so Coppice does not see those requests.'}
      </EmptyState>
    )
  }
  return (
    <div className="@container flex h-full flex-col">
      <Virtuoso
        role="group"
        aria-label="Requests, newest first"
        className="shrink-0 -outline-offset-2"
        style={{ height: Math.min(exchanges.length, ROWS_SHOWN) * ROW_PX }}
        data={exchanges}
        fixedItemHeight={ROW_PX}
        computeItemKey={(_, one) => one.id}
        itemContent={(index, one) => (
          <ExchangeRow
            exchange={one}
            number={exchanges.length - index}
            current={one === chosen}
            onChoose={() => setChosenId(one.id)}
          />
        )}
      />
      <TraceView id={id} exchangeId={chosen.id} />
    </div>
  )
}

function ExchangeRow({
  exchange,
  number,
  current,
  onChoose,
}: {
  exchange: Exchange
  number: number
  current: boolean
  onChoose(): void
}) {
  const { model, purpose, usage, failed, status, durationMs } = exchange
  const cost = useCost(usage && { [model]: usage })
  return (
    <button
      type="button"
      aria-current={current}
      onClick={onChoose}
      className={classes(
        'flex h-7 w-full items-center gap-3 px-4 text-left text-xs whitespace-nowrap tabular-nums -outline-offset-2',
        current ? 'bg-selected' : 'hover:bg-raised',
      )}
    >
      <span className="shrink-0 @md:w-24">
        <span className="text-muted">{number}</span> {purposes[purpose]}
      </span>
      <span title={model} className="min-w-12 flex-1 truncate">
        {modelId(model)}
      </span>
      <span className={classes('truncate', failed ? 'text-danger' : 'text-muted')}>
        {usage ? describeUsage(usage) : status && status >= 400 ? `Failed with ${status}` : 'Did not finish'}
      </span>
      <span className="w-11 shrink-0 text-right text-muted @max-md:hidden">
        {(durationMs / 1000).toFixed(1)} s
      </span>
      <span className="min-w-14 shrink-0 text-right">{cost}</span>
    </button>
  )
}
