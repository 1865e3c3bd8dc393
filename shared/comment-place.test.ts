import { expect, test } from 'vitest'
import { anchorAt, anchorAtRemoval, describePlace, placeOf } from './comment-place.ts'

const text = (words) => `${words.split(' ').join('\n')}\n`
const now = (anchor, words) => describePlace(placeOf(anchor, text(words)))

test('a comment on a repeated line follows its own, even when another is nearer', () => {
  const anchor = anchorAt(text('x x a } b } c }'), { start: 6, count: 1 })
  expect(now(anchor, 'a } b } c }')).toBe('Line 4')
  expect(now(anchor, 'a } b ] c }')).toMatch(/^Near line [45], since changed$/)
})

test('a line that has moved is found by its text', () => {
  expect(now(anchorAt(text('a b c d'), { start: 2, count: 1 }), 'a c d b')).toBe('Line 4')
})

test('a comment with no neighbours stored goes to the nearest line that reads the same', () => {
  expect(now({ lines: { start: 4, count: 1 }, quote: '}' }, '} a } b c d }')).toBe('Line 3')
})

test('a comment on a removal quotes what went, and follows the gap until the lines are back', () => {
  const anchor = anchorAtRemoval(
    { before: text('a b c d e'), after: text('new a b e') },
    { before: { start: 3, count: 2 }, after: { start: 4, count: 0 } },
  )
  expect(anchor.quote).toBe('c\nd')
  expect(now(anchor, 'a b e')).toBe('Removed at line 3')
  expect(now(anchor, 'a b c d e')).toBe('Lines 3–4')
})
