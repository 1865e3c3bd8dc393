import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { diffLineLists, linesIn } from '#shared/line-diff.ts'
import { blocksOf, hunkRows, pairRows } from './blocks.ts'

const file = fc.array(fc.constantFrom('a b\n', 'a c\n', 'd\n', '\n', ' d\n'), { maxLength: 30 })
const whole = (removed, added, ...rest) =>
  hunkRows(
    { before: { start: 1, count: removed.length }, after: { start: 1, count: added.length } },
    removed,
    added,
    ...rest,
  )

test('the blocks make up both sides, and no changed line is in a gap', () => {
  const property = fc.property(file, file, (before, after) => {
    const blocks = blocksOf(diffLineLists(before, after), after.length, [])
    expect(blocks.flatMap((block) => linesIn(after, block.after))).toEqual(after)
    expect(
      blocks.flatMap((block) =>
        block.hunk ? linesIn(before, block.hunk.before) : linesIn(after, block.after),
      ),
    ).toEqual(before)
    for (const block of blocks.filter(({ kind }) => kind === 'same'))
      expect(linesIn(before, { start: block.before, count: block.after.count })).toEqual(
        linesIn(after, block.after),
      )
  })
  fc.assert(property, { seed: 22 })
})

test('side by side shows every row once, in order', () => {
  const property = fc.property(file, file, fc.boolean(), (before, after, ignores) => {
    const rows = whole(before, after, ignores)
    const pairs = pairRows(rows)
    expect(pairs.flatMap(([left]) => left ?? [])).toEqual(rows.filter(({ side }) => side !== 'added'))
    expect(pairs.flatMap(([, right]) => right ?? [])).toEqual(rows.filter(({ side }) => side !== 'removed'))
  })
  fc.assert(property, { seed: 22 })
})

test('a changed word is marked, and what would not show is spelt out', () => {
  expect(whole(['await sleep(1)\n'], ['await delay(1)\n']).map(({ marks }) => marks)).toEqual([
    [[6, 11]],
    [[6, 11]],
  ])
  expect(whole(['a\r\n'], ['a\u202e\n', 'b']).map(({ text }) => text)).toEqual([
    'a␍',
    'a\\u{202e}',
    'b (no newline)',
  ])
})

test('only a repeated hunk can be in a gap, which counts it', () => {
  const property = fc.property(file, file, (before, after) => {
    const hunks = diffLineLists(before, after)
    const repeats = (hunk) => hunk.after.start % 2 === 0
    const blocks = blocksOf(hunks, after.length, [], repeats)
    const hidden = hunks.filter((hunk) => !blocks.some((block) => block.hunk === hunk))
    expect(hidden.every(repeats)).toBe(true)
    expect(blocks.reduce((sum, block) => sum + (block.repeats ?? 0), 0)).toBe(hidden.length)
    expect(blocks.flatMap((block) => linesIn(after, block.after))).toEqual(after)
  })
  fc.assert(property, { seed: 22 })
})
