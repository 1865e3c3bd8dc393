import { Popover } from 'radix-ui'
import { capabilitiesOf } from '#shared/capabilities.ts'
import { type ContextUse, contextParts } from '#shared/local-agent.ts'
import type { Session } from '#shared/session.ts'
import { describeUsage } from '#shared/spending.ts'
import { figure } from '#shared/words.ts'
import { host } from '../../state/host-state.ts'
import { links, navigate } from '../../state/route.ts'
import { Button } from '../../ui/button.tsx'
import { showFailure } from '../../ui/toasts.tsx'
import { SpentLines } from '../spending/spent-lines.tsx'
import { useSessionCost } from '../spending/use-cost.ts'

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 })

/** The most telling figures, which open to show the rest. */
export function Usage({ session }: { session: Session }) {
  const { id, usage, spent } = session
  const { meter } = session.chat
  const context = meter?.context
  const tokens = usage.inputTokens + usage.outputTokens
  const cost = useSessionCost(session)
  const share =
    context?.used && context.size ? `${Math.ceil((100 * context.used) / context.size)}% of context` : ''
  const amount = share || (tokens > 0 ? `${compact.format(tokens)} tokens` : '')
  if (!amount && !/\d/.test(cost)) return null
  return (
    <Popover.Root>
      <Popover.Trigger
        title="Context and cost"
        className="@max-xs:hidden shrink-0 rounded text-right text-xs leading-4 text-muted hover:text-ink"
      >
        {/\d/.test(cost) ? [share, cost].filter(Boolean).join(' · ') : amount}
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          data-modal
          aria-label="Context and cost"
          align="end"
          sideOffset={6}
          collisionPadding={8}
          className="z-50 w-88 space-y-3 rounded-lg border border-line-strong bg-card p-3 text-xs shadow-xl outline-none"
        >
          {context && <Meter {...context} />}
          <div className="space-y-1">
            <h2 className="font-semibold">Used in this session</h2>
            {spent ? <SpentLines spent={spent} /> : <p className="text-muted">{describeUsage(usage)}</p>}
          </div>
          {capabilitiesOf(session.chat.target).requestsRecorded && (
            <div className="flex justify-end gap-2">
              <Button onClick={() => navigate(links.spending)}>Prices and caps</Button>
              <Popover.Close asChild>
                <Button
                  onClick={() =>
                    host().sessions.send({ id, chat: session.chat.id, text: '/compact' }).catch(showFailure)
                  }
                >
                  Summarize now
                </Button>
              </Popover.Close>
            </div>
          )}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  )
}

function Meter({ used, size, parts = {} }: ContextUse) {
  const bar = (tokens: number, look: string) => (
    <span className="block h-1.5 overflow-hidden rounded-full bg-line">
      <span
        className={`block h-full rounded-full ${look}`}
        style={{ width: `${(100 * tokens) / Math.max(size, used)}%` }}
      />
    </span>
  )
  return (
    <div className="space-y-1.5">
      <h2 className="flex justify-between font-semibold">
        Context{' '}
        <span className="font-normal text-muted tabular-nums">
          {figure(used)} {size ? `of ${figure(size)} tokens` : 'tokens, of an unknown size'}
        </span>
      </h2>
      {size > 0 && bar(used, 'bg-accent')}
      <dl className="grid grid-cols-[auto_1fr_auto] items-center gap-x-3 gap-y-1">
        {Object.entries(parts)
          .filter(([, tokens]) => tokens > 0)
          .map(([name, tokens]) => (
            <div key={name} className="contents">
              <dt>{contextParts[name as keyof typeof contextParts]}</dt>
              <dd>{bar(tokens, 'bg-info')}</dd>
              <dd className="text-right text-muted tabular-nums">≈ {figure(tokens)}</dd>
            </div>
          ))}
      </dl>
    </div>
  )
}
