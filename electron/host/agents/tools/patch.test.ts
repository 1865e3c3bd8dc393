import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { parsePatch } from './patch.ts'

const wrapped = (body) => `*** Begin Patch\n${body}\n*** End Patch`
const patched = (text, body) =>
  `${parsePatch(wrapped(`*** Update File: a\n${body}`))[0].change(Buffer.from(text))}`

test('a change keeps the line endings, the byte order mark and a missing last newline', () => {
  expect(patched('\ufeffone\r\ntwo\r\nthree', ' one\n-two\n+2\n+2½')).toBe('\ufeffone\r\n2\r\n2½\r\nthree')
})

test('context that has lost its indentation still fits, and stays as the file has it', () => {
  expect(patched('\tif (a)\n\t\tb()\n', ' if (a)\n-b()\n+\t\tc()')).toBe('\tif (a)\n\t\tc()\n')
})

test('an @@ line, the end of the file or an earlier hunk picks among like places', () => {
  const text = 'def a():\n  pass\ndef b():\n  pass\n'
  expect(() => patched(text, '-  pass\n+  x')).toThrow('fits at lines 2, 4')
  const second = 'def a():\n  pass\ndef b():\n  x\n'
  expect(patched(text, '@@ def b():\n-  pass\n+  x')).toBe(second)
  expect(patched(text, '-  pass\n+  x\n*** End of File')).toBe(second)
  expect(patched(text, '-def b():\n+def c():\n@@\n-  pass\n+  x')).toBe(second.replace('b()', 'c()'))
})

test.for([
  ['diff --git a b', 'begins with the line'],
  [wrapped('--- a/file'), 'but found: --- a/file'],
  [wrapped('*** Add File: a\nbare'), 'must begin with +'],
  [wrapped('*** Update File: a\n only context'), 'no - or + line'],
])('%s is refused with the reason', ([patch, reason]) => {
  expect(() => parsePatch(patch)).toThrow(reason)
})

test('a whole-file hunk turns any text into any other', () => {
  const line = fc.tuple(fc.constantFrom(' ', '-', '+'), fc.constantFrom('', 'a', '  a', '+b', '@@', '世界'))
  const property = fc.property(fc.array(line), (some) => {
    const lines = [[' ', 'top'], ...some, ['+', 'end']]
    const without = (mark) => lines.flatMap(([sign, text]) => (sign === mark ? [] : `${text}\n`)).join('')
    expect(patched(without('+'), lines.map((one) => one.join('')).join('\n'))).toBe(without('-'))
  })
  fc.assert(property, { seed: 7 })
})
