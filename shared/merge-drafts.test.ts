import { expect, test } from 'vitest'
import { mergeDrafts } from './merge-drafts.ts'

const merged = (common, mine, theirs) =>
  JSON.parse(mergeDrafts(common ? JSON.stringify(common) : '', JSON.stringify(mine), JSON.stringify(theirs)))

test.for([
  ['', 'Mine', 'Theirs', 'Theirs\nMine'],
  ['One\nTwo', 'One!\nTwo', 'One\nTwo!', 'One!\nTwo!'],
  ['Sent', '', 'Sent, and more', 'Sent, and more'],
  ['Sent', 'Sent', '', ''],
  ['', '{ "a": 1 }', '{ "a": 2 }', '{ "a": 2 }\n{ "a": 1 }'],
])('a message %j that became %j and %j is %j', ([common, mine, theirs, expected]) => {
  expect(mergeDrafts(common, mine, theirs)).toBe(expected)
})

test('a form is merged field by field', () => {
  expect(merged({ name: 'a' }, { name: 'b', task: 'Mine' }, { name: 'a', task: 'Theirs', on: true })).toEqual(
    {
      name: 'b',
      task: 'Theirs\nMine',
      on: true,
    },
  )
})

test('two edits of a file are merged from the text that they started from', () => {
  const base = { text: 'a\nb\nc\n', version: '1' }
  expect(merged(undefined, { base, text: 'A\nb\nmine\n' }, { base, text: 'a\nb\ntheirs\n' })).toEqual({
    base,
    text: 'A\nb\n<<<<<<< Your edit\nmine\n=======\ntheirs\n>>>>>>> In another window\n',
  })
})
