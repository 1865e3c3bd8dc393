import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { manifestFlags } from './dependencies.ts'
import { findFlags } from './flags.ts'
import { findMoves } from './moves.ts'
import { substitutionOf } from './substitution.ts'
import { changesOnlyPadding, linesOutsideStrings } from './whitespace.ts'

const lines = (text) => text.match(/.*\n|.+/g) ?? []
const hunk = (removed, added, start = 1) => ({
  kind: 'lines',
  before: { start, count: lines(removed).length },
  after: { start, count: lines(added).length },
  removed: lines(removed),
  added: lines(added),
})
const entry = (path, mode = '100644') => ({ path, mode, oid: '1' })
const edited = (path, ...hunks) => ({ path, before: entry(path), after: entry(path), hunks, isBinary: false })

const piece = fc.constantFrom(
  'sleep',
  'delay',
  'asleep',
  'x',
  '1',
  ' ',
  '(',
  ')',
  '.',
  '!',
  '\r',
  '\xe9',
  '"',
)
const line = fc.array(piece, { maxLength: 7 }).map((pieces) => `${pieces.join('')}\n`)
/** Mostly near misses: a rename, with a character or two of something else. */
const nearRename = fc
  .tuple(
    fc.array(line, { minLength: 1, maxLength: 3 }),
    fc.array(fc.tuple(fc.nat(), fc.nat(2), piece), { maxLength: 2 }),
  )
  .map(([some, slips]) => {
    const before = some.map((one) => `sleep(${one}`).join('')
    const after = slips.reduce(
      (text, [at, cut, extra]) =>
        text.slice(0, at % text.length) + extra + text.slice((at % text.length) + cut),
      before.replace(/\bsleep\b/g, 'delay'),
    )
    return [before, after]
  })

/** Whether replacing some occurrences of `from`, and doing nothing else, turns `before` into `after`. */
const isReachable = (before, after, from, to) =>
  before === after ||
  (before.startsWith(from) &&
    after.startsWith(to) &&
    isReachable(before.slice(from.length), after.slice(to.length), from, to)) ||
  (before !== '' && before[0] === after[0] && isReachable(before.slice(1), after.slice(1), from, to))

const exactLines = (text) => text.match(/[^\n]*\n|[^\n]+/g) ?? []

test('a hunk that is given a substitution makes that one, and no other change', () => {
  const seen = { renames: 0, refused: 0 }
  const property = fc.property(nearRename, ([before, after]) => {
    const found = substitutionOf({ removed: exactLines(before), added: exactLines(after) })
    if (found) expect(isReachable(before, after, ...found)).toBe(true)
    else seen.refused++
    if (found?.join() === 'sleep,delay') seen.renames++
  })
  fc.assert(property, { seed: 22, numRuns: 3000 })
  expect(Math.min(seen.renames, seen.refused)).toBeGreaterThan(300)
})

test('a change that is taken for whitespace leaves what a program returns as it was', () => {
  const fragment = fc.constantFrom(
    'out.push(1)',
    'out.push(`a',
    'b`)',
    'out.push("a b")',
    'out.push("a\\',
    'c")',
    '// `',
    '',
    'return',
    'out',
  )
  const padding = fc.constantFrom('', ' ', '\t', '\n')
  const run = (source) => {
    try {
      return new Function(`const out = []\n${source}\nreturn out`)()
    } catch (error) {
      return error.name
    }
  }
  let taken = 0
  const property = fc.property(
    fc.array(fragment, { minLength: 1, maxLength: 5 }),
    fc.nat(),
    fc.nat(),
    padding,
    (some, row, column, pad) => {
      const before = some.map((one) => `${one}\n`)
      const at = row % before.length
      const cut = column % before[at].length
      const added = exactLines(before[at].slice(0, cut) + pad + before[at].slice(cut))
      if (
        !changesOnlyPadding('a.js', { removed: [before[at]], added }) ||
        linesOutsideStrings('a.js', before) <= at
      )
        return
      taken++
      expect(run(before.toSpliced(at, 1, ...added).join(''))).toEqual(run(before.join('')))
    },
  )
  fc.assert(property, { seed: 22, numRuns: 5000 })
  expect(taken).toBeGreaterThan(500)
})

test.for([
  ['a.go', '\tx()\n', '    x()  \n\n', true],
  ['a.py', 'x()\n', 'x()  \n\n', true],
  ['a.py', '    x()\n', 'x()\n', false],
  ['a.yml', 'a: 1\n', '  a: 1\n', false],
  ['a.md', 'a\n', 'a  \n', false],
  ['Makefile', '\tcc\n', '  cc\n', false],
  ['a.js', 'x()\r\n', 'x()\n', false],
  ['a.js', 'return x\n', 'return\nx\n', false],
])('whitespace in %s: %j to %j', ([path, before, after, expected]) => {
  expect(changesOnlyPadding(path, { removed: exactLines(before), added: exactLines(after) })).toBe(expected)
})

test('a block is moved only as far as it is unchanged', () => {
  const block = 'function one() {\n  first()\n  second()\n'
  const files = [
    edited('a.js', hunk(`${block}  third()\n`, '', 5)),
    edited('b.js', hunk('', `import it\n${block}  other()\n`)),
  ]
  expect(findMoves(files)).toEqual([
    { from: { path: 'a.js', start: 5 }, to: { path: 'b.js', start: 2 }, count: 3 },
  ])
})

test.for([
  ['a.test.ts', "it('a', () => {\n", "it.skip('a', () => {\n", ['test-skipped']],
  ['a.test.ts', "it('a', () => {\n", "// it('a', () => {\n", ['test-removed']],
  ['a.test.ts', "it('a', () => {\n", "it('b', () => {\n", []],
  ['a.test.ts', 'expect(a).toBe(3)\n', 'expect(a).toBeDefined()\n', ['test-weakened']],
  ['a.test.ts', 'expect(a).toBe(3)\n', 'expect(b).toBe(3)\n', []],
  ['tests/test_a.py', '    assert a == 3\n', '', ['test-weakened']],
  ['tests/test_a.py', '', '@pytest.mark.xfail\n', ['test-skipped']],
  ['tests/test_a.py', '', '@pytest.mark.skipif(WIN)\ndef test_a():\n', []],
  ['a_test.go', '', '\tt.Skip("later")\n', ['test-skipped']],
  ['src/a.rs', '#[test]\n', '', ['test-removed']],
  ['src/a.ts', '', '// @ts-ignore\n', ['silenced']],
  ['src/a.py', 'a()  # noqa\n', 'b()  # noqa\n', []],
  ['tsconfig.json', '"strict": true\n', '"strict": false\n', ['silenced']],
  ['README.md', '', 'Write `// @ts-ignore`\n', []],
  ['.github/workflows/a.yml', '', 'continue-on-error: true\n', ['silenced', 'ci']],
  ['.husky/pre-commit', 'npm test\n', '', ['hook']],
  ['docs/AGENTS.md', '', 'Be brief\n', ['agent-config']],
  ['a.js', '', `const key = 'ghp_${'a1B2'.repeat(9)}'\n`, ['secret']],
])('%s: %j to %j', async ([path, before, after, kinds]) => {
  const [flags] = await findFlags([edited(path, hunk(before, after))])
  expect(flags.map(({ kind }) => kind)).toEqual(kinds)
})

test('a test that moved to another file is not removed, and a picture is no binary to look at', async () => {
  const added = (path, mode) => ({ path, after: entry(path, mode), hunks: [], isBinary: true })
  const test = "it('a', () => {\n"
  expect(
    await findFlags([
      edited('a.test.js', hunk(test, '')),
      edited('b.test.js', hunk('', test)),
      added('a.png'),
      added('tool', '100755'),
    ]),
  ).toEqual([[], [], [], [{ kind: 'executable' }, { kind: 'binary' }]])
})

test.for([
  ['package.json', '{"dependencies":{"a":"1"}}', '{"devDependencies":{"a":"2"}}', []],
  ['package.json', '{"dependencies":{"a":"1"}}', '{"dependencies":{"a":"npm:b@1"}}', ['dependency']],
  ['package.json', '{}', '{"scripts":{"postinstall":"x","test":"y"}}', ['install-script']],
  ['Cargo.toml', '[dependencies]\na="1"', '[dependencies]\na={version="2",features=["b"]}', []],
  ['Cargo.toml', '', '[target.x.dependencies]\na="1"', ['dependency']],
  ['pyproject.toml', '[project]\ndependencies=["a>1"]', '[project]\ndependencies=["A>2"]', []],
  ['pyproject.toml', '', '[dependency-groups]\ndev=["a"]', ['dependency']],
  ['go.mod', '', 'require (\n\ta/b v1 // indirect\n)', []],
  ['requirements/dev.txt', 'a==1\r\n', 'a==2\r\nb\r\n', ['dependency']],
])('%s: %s to %s', ([path, before, after, kinds]) => {
  expect(manifestFlags(path, before, after).map(({ kind }) => kind)).toEqual(kinds)
})
