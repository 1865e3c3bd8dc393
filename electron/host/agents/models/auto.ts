import { modelId } from '#shared/local-agent.ts'
import type { Price } from '#shared/spending.ts'

export interface Candidate {
  model: string
  price?: Price
  contextTokens?: number
  /** It failed a short while ago. */
  resting: boolean
}

/** A request reads far more than it writes. */
const weight = ({ price }: Candidate) => (price ? 10 * price.input + price.output : Number.MAX_VALUE)

/** Auto's rule, as docs/daily-work/local-agent.md gives it. `candidates` are in the user's order, and so is a tie. */
export function pickModel(
  candidates: Candidate[],
  { light, tokens }: { light: boolean; tokens: number },
): { model: string; reason: string } | undefined {
  const ordered = light ? candidates.toSorted((a, b) => weight(a) - weight(b)) : candidates
  const fits = ({ contextTokens = Number.POSITIVE_INFINITY }: Candidate) => tokens < contextTokens
  const rested = ordered.filter(({ resting }) => !resting)
  const [best] = ordered
  const chosen = rested.find(fits) ?? rested[0] ?? best
  if (!best || !chosen) return undefined
  const usual = light && chosen.price ? 'the cheapest, for light work' : 'the first of your models'
  const passedOver = `${modelId(best.model)} ${best.resting ? 'failed' : 'has too small a context'}`
  return { model: chosen.model, reason: chosen === best ? usual : passedOver }
}
