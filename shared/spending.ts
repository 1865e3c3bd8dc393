import { figure } from './words.ts'

/** Stored in users' databases. */
export interface Usage {
  /** Cached ones included. */
  inputTokens: number
  outputTokens: number
  cacheReadTokens?: number
  cacheWriteTokens?: number
  /** The share of these that was in requests long enough for a higher price. */
  long?: Usage
  /** What an agent program says that it has cost, which stands in place of a price. */
  dollars?: number
}

/** US dollars for a million tokens. Cached ones cost as much as other input unless they have a price. */
export interface Price {
  input: number
  output: number
  cacheRead?: number
  cacheWrite?: number
  /** For a request of more input tokens than `above`. */
  long?: Price & { above: number }
}

/** What the user has said of a model. */
export interface ModelProfile {
  price?: Price
  contextTokens?: number
  auto?: boolean
}

export type Profiles = Record<string, ModelProfile>

/** What is known of a model: from the user, else its provider, else the catalogue. */
export interface ModelFacts {
  price?: Price
  contextTokens?: number
  images?: boolean
  reasons?: boolean
}

/** Tokens by model. Money is worked out from them, so correcting a price corrects every figure. */
export type Spent = Record<string, Usage>

export interface Cost {
  dollars: number
  /** The models whose share is not in `dollars`. */
  unpriced: string[]
}

const NO_USAGE: Usage = { inputTokens: 0, outputTokens: 0 }

export function addUsage(a: Usage, b: Usage): Usage {
  const optional = (kind: 'cacheReadTokens' | 'cacheWriteTokens' | 'dollars') =>
    (a[kind] ?? 0) + (b[kind] ?? 0) || undefined
  return {
    inputTokens: a.inputTokens + b.inputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    cacheReadTokens: optional('cacheReadTokens'),
    cacheWriteTokens: optional('cacheWriteTokens'),
    long: a.long && b.long ? addUsage(a.long, b.long) : (a.long ?? b.long),
    dollars: optional('dollars'),
  }
}

export function addSpent(spent: Spent | undefined, model: string, usage: Usage): Spent {
  return { ...spent, [model]: addUsage(spent?.[model] ?? NO_USAGE, usage) }
}

export const totalOf = (spent: Spent = {}) => Object.values(spent).reduce(addUsage, NO_USAGE)

function priced(usage: Usage, { input, output, cacheRead = input, cacheWrite = input }: Price): number {
  const { inputTokens, outputTokens, cacheReadTokens: read = 0, cacheWriteTokens: written = 0 } = usage
  return (
    ((inputTokens - read - written) * input +
      read * cacheRead +
      written * cacheWrite +
      outputTokens * output) /
    1e6
  )
}

export function costOf(spent: Spent | undefined, facts: Record<string, ModelFacts>): Cost {
  const cost: Cost = { dollars: 0, unpriced: [] }
  for (const [model, usage] of Object.entries(spent ?? {})) {
    const [price, { long }] = [facts[model]?.price, usage]
    if (usage.dollars) cost.dollars += usage.dollars
    // A server that reports no usage has not said that the request was free.
    else if (!price || (usage.inputTokens === 0 && price.input > 0)) cost.unpriced.push(model)
    else
      cost.dollars +=
        priced(usage, price) + (long && price.long ? priced(long, price.long) - priced(long, price) : 0)
  }
  return cost
}

export function dollars(amount: number): string {
  if (amount > 0 && amount < 0.0001) return '<$0.0001'
  return `$${amount.toFixed(amount > 0 && amount < 0.1 ? 4 : 2).replace(/(\.\d\d\d*?)0+$/, '$1')}`
}

export function describeCost(cost: Cost): string {
  if (cost.unpriced.length === 0) return dollars(cost.dollars)
  return cost.dollars > 0 ? `${dollars(cost.dollars)} + unknown` : 'cost unknown'
}

export function describeUsage({ inputTokens, outputTokens, cacheReadTokens }: Usage): string {
  return `${figure(inputTokens)} in${cacheReadTokens ? ` (${figure(cacheReadTokens)} cached)` : ''}, ${figure(outputTokens)} out`
}
