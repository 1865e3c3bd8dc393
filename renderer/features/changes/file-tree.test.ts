import { expect, test } from 'vitest'
import { byTreeOrder, treeRows } from './file-tree.ts'

const files = ['z.txt', 'src/b.ts', 'a.txt', 'src/http/a.ts', 'src-old/x/y/z.ts', 'src/http/b.ts']
  .sort(byTreeOrder)
  .map((path) => ({ path, added: 2, removed: 1 }))
const outline = (closed) =>
  treeRows(files, new Set(closed)).map(
    ({ depth, name, files, added }) => `${'  '.repeat(depth)}${name}${files ? ` ${files} +${added}` : ''}`,
  )

test('folders come first, count what they hold, and share a row with an only child', () => {
  expect(outline([])).toEqual([
    'src 3 +6',
    '  http 2 +4',
    '    a.ts',
    '    b.ts',
    '  b.ts',
    'src-old/x/y 1 +2',
    '  z.ts',
    'a.txt',
    'z.txt',
  ])
  expect(outline(['src/', 'src-old/x/y/'])).toEqual(['src 3 +6', 'src-old/x/y 1 +2', 'a.txt', 'z.txt'])
})
