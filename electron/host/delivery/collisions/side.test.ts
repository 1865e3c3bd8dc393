import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { openStore } from '../../workspace/checkpoints/store.ts'
import { mergeTrees } from '../merge-trees.ts'
import { Side } from './side.ts'

const settings = { get: () => 1e6 }

async function emptyStore() {
  const path = mkdtempSync(join(tmpdir(), 'sides-'))
  onTestFinished(() => rmSync(path, { recursive: true }))
  execFileSync('git', ['init', '-q', path])
  const store = await openStore(join(path, 'store'), { path, commonDir: join(path, '.git') })
  const runs = []
  const git = (args, options) => runs.push(args) && store.git(args, options)
  async function treeOf(text) {
    const input =
      text === undefined ? '' : `100644 blob ${store.objects.write('blob', Buffer.from(text))}\tfile\n`
    return (await store.git(['mktree'], { input })).text
  }
  return { store: { ...store, git }, runs, treeOf }
}

// Few different lines, so that an edit can often be placed in more than one way.
const line = fc.constantFrom('a\n', 'b\n', 'c\n', '\n', '}\n', '  d\n')
const splices = fc.array(fc.tuple(fc.nat(14), fc.nat(2), fc.array(line, { maxLength: 2 })), { maxLength: 2 })
const change = fc.record({ splices, isUnended: fc.nat(9).map((n) => n === 0) })

function changed(lines, { splices: some, isUnended }) {
  const text = some.reduce((all, [at, gone, come]) => all.toSpliced(at, gone, ...come), lines ?? []).join('')
  return isUnended ? text.trimEnd() : text
}

test('two sides conflict exactly when git says so', async () => {
  const { store, treeOf } = await emptyStore()
  const file = fc.option(fc.array(line, { minLength: 4, maxLength: 14 }), { nil: undefined, freq: 10 })
  const property = fc.asyncProperty(file, change, change, async (lines, one, other) => {
    const base = await treeOf(lines?.join(''))
    const [ours, theirs] = await Promise.all([one, other].map((each) => treeOf(changed(lines, each))))
    const [a, b] = await Promise.all([ours, theirs].map((tree) => Side.between(store, settings, base, tree)))
    const found = (await a.meet(b)).flatMap(({ path, conflicts }) => (conflicts ? path : []))
    expect(found).toEqual((await mergeTrees(store, { base, ours, theirs })).conflicts)
  })
  await fc.assert(property, {
    seed: Number(process.env.COPPICE_TEST_SEED ?? 22),
    numRuns: Number(process.env.COPPICE_TEST_RUNS ?? 150),
  })
}, 600_000)

test('sides that edit one file cost a run of git each, and none for a pair', async () => {
  const { store, runs, treeOf } = await emptyStore()
  const base = await treeOf('one\n')
  const sides = []
  for (let way = 0; way < 12; way++)
    sides.push(await Side.between(store, settings, base, await treeOf(`way ${way}\n`)))
  runs.length = 0
  for (const [position, side] of sides.entries())
    for (const other of sides.slice(0, position))
      expect(await side.meet(other)).toEqual([{ path: 'file', conflicts: true }])
  expect(runs).toHaveLength(12)
})
