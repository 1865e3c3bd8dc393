import { expect, test } from 'vitest'
import { doubtfulPaths } from './doubt.ts'

const doubted = (text, durationMs, paths, edited) =>
  doubtfulPaths(
    { text, durationMs, edited },
    paths.map((path) => ({
      path,
      writtenAt: path === 'late.txt' ? 5000 : 0,
      isModified: path !== 'new.txt',
    })),
    async () => new Set(['mine.txt']),
  )

test("only a few files that a long command did not plainly write may be the user's", async () => {
  const many = Array.from({ length: 11 }, (_, index) => `${index}.txt`)
  expect(await doubted('make >out/data.txt', 2000, ['a.txt', 'out/data.txt'])).toEqual(['a.txt'])
  expect(await doubted(`make > 'out/my data.txt'`, 2000, ['a.txt', 'out/my data.txt'])).toEqual(['a.txt'])
  expect(await doubted('make', 9000, many)).toEqual([])
  expect(await doubted('make', 9000, many.slice(1))).toEqual(many.slice(1))
  expect(await doubted('make', 9000, [...many, 'late.txt'])).toEqual(['late.txt'])
  expect(await doubted('sh x.test.sh; sed -i s/a/b/ y.txt', 9000, ['x.test.sh', 'y.txt'])).toEqual([
    'x.test.sh',
  ])
})

test("in a short command, a lone unmentioned file may be the user's, and so may one that they are editing", async () => {
  expect(await doubted('ls', 1999, ['a.txt'])).toEqual(['a.txt'])
  expect(await doubted('prettier --write a.txt', 1999, ['a.txt'])).toEqual([])
  expect(await doubted('make', 1999, ['new.txt'])).toEqual([])
  expect(await doubted('make', 1999, ['a.txt', 'b.txt', 'mine.txt'])).toEqual(['mine.txt'])
  expect(await doubted('cat mine.txt', 1999, ['mine.txt'])).toEqual(['mine.txt'])
  expect(await doubted('git add a; git rebase --continue', 1999, ['mine.txt'])).toEqual([])
  expect(await doubted('echo x >> mine.txt', 1999, ['mine.txt'])).toEqual([])
})

test("a file that an agent program's edit names is the agent's, however long the edit took", async () => {
  const paths = ['mine.txt', 'src/b.txt', 'c.txt']
  expect(await doubted('', 9000, paths, ['mine.txt, src/b.txt'])).toEqual(['c.txt'])
  expect(await doubted('ls', 10, ['mine.txt'], ['mine.txt'])).toEqual([])
})

test.for([
  [`make > 'it'\\''s.txt'`, "it's.txt"],
  ['make > my\\ data.txt', 'my data.txt'],
  ['make > "a \\"b\\".txt"', 'a "b".txt'],
  [`make > 'two\nlines.txt'`, 'two\nlines.txt'],
  [`sed -i 's/a/b/; s/c/d/' a.txt`, 'a.txt'],
])("what %j writes is the agent's, however it is quoted", async ([text, path]) => {
  expect(await doubted(text, 9000, [path, 'other.txt'])).toEqual(['other.txt'])
})
