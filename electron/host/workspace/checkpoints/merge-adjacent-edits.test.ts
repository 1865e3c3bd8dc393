import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { diffLineLists } from '#shared/line-diff.ts'
import { mergeAdjacentEdits } from './merge-adjacent-edits.ts'

const lines = (text) =>
  text
    .split(' ')
    .filter(Boolean)
    .map((word) => `${word}\n`)

function merge(accepted, working, edited) {
  const version = (other) => ({ lines: other, hunks: diffLineLists(working, other) })
  return mergeAdjacentEdits(working, version(edited), version(accepted))
}

test.for([
  ['beside a pending line', 'a b c', 'A b c', 'A B c', 'a B c'],
  ['over a pending line', 'a b c', 'a B c', 'a mine c', 'a mine c'],
  ['over one of two pending lines', 'a b c', 'A B c', 'mine B c', 'mine b c'],
  ['inside pending new lines', 'a c', 'a x y c', 'a x mine y c', 'a mine c'],
  ['above a longer replacement', 'a b c', 'a x y c', 'a mine x y c', 'a mine b c'],
  ['below a longer replacement', 'a b c', 'a x y c', 'a x y mine c', 'a b mine c'],
  ['where lines were removed', 'a b c', 'a c', 'a mine c', 'a b mine c'],
  ['putting removed lines back', 'a b c d', 'a d', 'a b c d', 'a b c d'],
  ['putting one of them back', 'a b c d', 'a d', 'a c d', 'a b c d'],
  ['removing a pending line', 'a c', 'a x c', 'a c', 'a c'],
  ['at the end of a pending new file', '', 'x y', 'x y mine', 'mine'],
])('an edit %s', ([, accepted, working, edited, expected]) => {
  expect(merge(lines(accepted), lines(working), lines(edited))).toEqual(lines(expected))
})

test.for([
  ['a line below the pending last one', 'a\n', 'a\nagent', 'a\nagent\nmine', 'a\nmine'],
  ['only the last newline', 'a\n', 'a\nagent', 'a\nagent\n', 'a\n'],
  ['the last newline of a settled line', 'a\nb', 'A\nb', 'A\nb\n', 'a\nb\n'],
  ['a line elsewhere, with the loss of the newline pending', 'a\nb\n', 'a\nb', 'mine\nb', 'mine\nb\n'],
  [
    'a line below pending ones, in a file that never ended',
    'a',
    'a\nagent\n',
    'a\nagent\nmine\n',
    'a\nmine\n',
  ],
])('with no last newline, adding %s', ([, ...texts]) => {
  const [accepted, working, edited, expected] = texts.map((text) => text.split(/(?<=\n)/))
  expect(merge(accepted, working, edited)).toEqual(expected)
})

test("any edit keeps the user's lines and the untouched ones, in order, and takes in none of the agent's", async () => {
  const fate = fc.constantFrom('keep', 'keep', 'remove', 'replace', 'insert')
  const change = (before, fates, name) =>
    before.flatMap((line, index) => {
      const fresh = `${name} ${index}\n`
      return { keep: [line], remove: [], replace: [fresh], insert: [fresh, line] }[
        fates[index % fates.length]
      ]
    })
  const fates = fc.array(fate, { minLength: 12, maxLength: 24 })
  const property = fc.property(fates, fates, (agents, users) => {
    const accepted = Array.from({ length: 12 }, (_, index) => `base ${index}\n`)
    const working = change(accepted, agents, 'agent')
    const edited = change(working, users, 'user')
    const removedByAgent = accepted.filter((line) => !working.includes(line))
    expect(merge(accepted, working, edited).filter((line) => !removedByAgent.includes(line))).toEqual(
      edited.filter((line) => !line.startsWith('agent')),
    )
  })
  await fc.assert(property, { seed: 3, numRuns: 2000 })
})
