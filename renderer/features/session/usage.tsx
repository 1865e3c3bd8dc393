import type { Session } from '#shared/session.ts'

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 })

/** The most telling figure that the agent gives, with the rest on hover. */
export function Usage({ session: { usage, meter } }: { session: Session }) {
  const { inputTokens, outputTokens } = usage
  const { context, cost } = meter ?? {}
  const tokens = inputTokens + outputTokens
  const share =
    context?.used && context.size ? `${Math.ceil((100 * context.used) / context.size)}% of context` : ''
  const price = cost?.amount ? `${cost.amount.toFixed(2)} ${cost.currency}` : ''
  const amount = share || (tokens > 0 ? `${compact.format(tokens)} tokens` : '')
  const details = [
    tokens > 0 && `${inputTokens} in, ${outputTokens} out`,
    share && `${context?.used} of ${context?.size} tokens in the context`,
  ]
  return (
    <span
      title={details.filter(Boolean).join('. ')}
      className="shrink-0 text-right @max-md:hidden text-xs leading-4 text-muted"
    >
      <span className="block truncate">{amount}</span> <span className="block truncate">{price}</span>
    </span>
  )
}
