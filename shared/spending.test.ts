import { expect, test } from 'vitest'
import { addSpent, costOf } from './spending.ts'

test('only the long requests cost the higher price', () => {
  const long = { inputTokens: 300_000, outputTokens: 1000 }
  const spent = addSpent(addSpent({}, 'a/b', { inputTokens: 100_000, outputTokens: 1000 }), 'a/b', {
    ...long,
    long,
  })
  const price = { input: 1, output: 10, long: { above: 200_000, input: 2, output: 20 } }
  expect(costOf(spent, { 'a/b': { price } }).dollars).toBeCloseTo(0.11 + 0.62)
})
