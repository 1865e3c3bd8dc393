import { expect, test } from 'vitest'
import { replaceOnce } from './replace-string.ts'

const replace = (content, from, to) =>
  replaceOnce(Buffer.from(content, 'latin1'), from, to).toString('latin1')

test.for([
  ['CRLF', 'a\r\nb\r\nc\r\n', '\nb\n', '\nx\ny\n', 'a\r\nx\r\ny\r\nc\r\n'],
  ['a last CRLF line with no ending', 'a\r\nb', 'b', 'b\nc', 'a\r\nb\r\nc'],
  ['mixed endings', 'a\r\nb\nc\r\n', 'b', 'x\ny', 'a\r\nx\ny\nc\r\n'],
  ['Latin-1 around the edit', 'café = 1; naïve', '= 1', '= 2', 'café = 2; naïve'],
  ['characters that mean something in a pattern', 'f(a[0]) .* $', '(a[0]) .*', '$1', 'f$1 $'],
])('%s', ([, content, from, to, expected]) => {
  expect(replace(content, from, to)).toBe(expected)
})

test('a long piece of text can be replaced', () => {
  const long = Array.from({ length: 20_000 }, (_, index) => `line ${index}\n`).join('')
  expect(replace(`start\n${long}end\n`, long, '')).toBe('start\nend\n')
})

test('overlapping matches are ambiguous, and encodings are not mixed', () => {
  expect(() => replace('aaa', 'aa', 'b')).toThrow('more than once')
  expect(() => replace('café = 1', '1', 'é')).toThrow('not UTF-8')
})
