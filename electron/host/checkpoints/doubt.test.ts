import { expect, test } from 'vitest'
import { doubtfulPaths } from './doubt.ts'

test("only a few files that a long command did not plainly write may be the user's", () => {
  const doubted = (text, durationMs, changed) =>
    doubtfulPaths({ text, durationMs }, changed, (path) => (path === 'late.txt' ? 5000 : 0))
  const many = Array.from({ length: 11 }, (_, index) => `${index}.txt`)
  expect(doubted('make', 1999, ['a.txt'])).toEqual([])
  expect(doubted('make >out/data.txt', 2000, ['a.txt', 'out/data.txt'])).toEqual(['a.txt'])
  expect([doubted('make', 9000, many), doubted('make', 9000, many.slice(1))]).toEqual([[], many.slice(1)])
  expect(doubted('make', 9000, [...many, 'late.txt'])).toEqual(['late.txt'])
  expect(doubted('sh x.test.sh; sed -i s/a/b/ y.txt', 9000, ['x.test.sh', 'y.txt'])).toEqual(['x.test.sh'])
})
