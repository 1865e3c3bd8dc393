import { existsSync, readFileSync, readlinkSync, statSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { numbered } from '../support/numbered.ts'
import { create, edit, run } from '../support/scripted-model.ts'
import { read, write } from '../support/world.ts'

const threeEdits = [
  edit('a.txt', 'line 3\n', 'three\n'),
  edit('a.txt', 'line 15', 'fifteen'),
  edit('a.txt', 'line 28', 'late\nlater'),
]

test('accept one hunk, reject one, restart: the bytes are right and the third is pending', async ({
  world,
}) => {
  const { id, worktree } = await world.session(world.repository({ 'a.txt': numbered() }), threeEdits)
  expect(await world.json('changes', id)).toEqual([
    { path: 'a.txt', status: 'modified', added: 4, removed: 3, pendingHunks: 3 },
  ])
  await world.json('accept', id, 'a.txt', '--hunk', '2')
  await world.json('reject', id, './a.txt', '--hunk', '1')
  await world.stopHost('SIGKILL')
  expect(await world.json('changes', id)).toEqual([
    { path: 'a.txt', status: 'modified', added: 3, removed: 2, pendingHunks: 1 },
  ])
  expect(read(worktree, 'a.txt')).toBe(numbered({ 15: 'fifteen', 28: 'late\nlater' }))
  await world.json('reject', id)
  expect(read(worktree, 'a.txt')).toBe(numbered({ 15: 'fifteen' }))
})

test('every kind of change is listed, and rejecting them all gives the base back', async ({ world }) => {
  const repository = world.repository({
    'a.txt': numbered(),
    'old.txt': numbered({ 1: 'old' }),
    'gone.txt': 'x\ny\n',
    'tool.sh': 'true\n',
    'dir/in.txt': 'in\n',
    plain: 'p\n',
  })
  const { id, worktree } = await world.session(repository, [
    run(`sed -i 's/line 9$/nine/' a.txt; mv old.txt new.txt; rm -r gone.txt dir plain; echo file > dir; chmod +x tool.sh; ln -s a.txt plain
      printf '\\0\\1' > blob.bin; touch empty; echo hi > '日本語 "q" *.txt'; echo hi > $'caf\\xe9'`),
  ])
  const summary = (files) =>
    files.map(
      ({ status, path, added, removed, pendingHunks }) =>
        `${status} ${path} +${added} -${removed} ${pendingHunks}`,
    )
  expect(summary(await world.json('changes', id))).toEqual([
    'modified a.txt +1 -1 1',
    'added blob.bin +0 -0 1',
    'added caf\\xe9 +1 -0 1',
    'added dir +1 -0 1',
    'deleted dir/in.txt +0 -1 1',
    'added empty +0 -0 1',
    'deleted gone.txt +0 -2 1',
    'renamed new.txt +0 -0 1',
    'modified plain +0 -0 1',
    'modified tool.sh +0 -0 1',
    'added 日本語 "q" *.txt +1 -0 1',
  ])
  const { client } = await world.api()
  const { changes, decisionId } = await client.review.decide({ id, verdict: 'reject' })
  expect([changes.files, world.git(worktree, 'status', '--short')]).toEqual([[], ''])
  expect((await client.review.undo({ id, decisionId })).files).toHaveLength(11)
  expect([readlinkSync(join(worktree, 'plain')), statSync(join(worktree, 'tool.sh')).mode & 0o100]).toEqual([
    'a.txt',
    0o100,
  ])
})

test('a rename is decided apart from the lines that changed with it', async ({ world }) => {
  const { id, worktree } = await world.session(world.repository({ 'a.txt': numbered() }), [
    ...threeEdits,
    run('mv a.txt b.txt'),
  ])
  expect(await world.json('accept', id, 'b.txt', '--hunk', '2')).toMatchObject([
    { path: 'b.txt', oldPath: 'a.txt', pendingHunks: 3 },
  ])
  expect(await world.json('reject', id, 'b.txt', '--hunk', '1')).toMatchObject([
    { path: 'a.txt', status: 'modified', pendingHunks: 2 },
  ])
  expect([existsSync(join(worktree, 'b.txt')), read(worktree, 'a.txt')]).toEqual([
    false,
    numbered({ 3: 'three', 15: 'fifteen', 28: 'late\nlater' }),
  ])
})

test.for([
  ['committed with CRLF', { 'a.txt': numbered({}, '\r\n') }],
  ['converted to CRLF on checkout', { 'a.txt': numbered(), '.gitattributes': '*.txt text eol=crlf\n' }],
])('a file %s keeps its line endings through edit and reject', async ([, files], { world }) => {
  const { id, worktree } = await world.session(world.repository(files), threeEdits)
  expect(await world.json('reject', id, 'a.txt', '--hunk', '2')).toEqual([
    { path: 'a.txt', status: 'modified', added: 3, removed: 2, pendingHunks: 2 },
  ])
  expect(read(worktree, 'a.txt')).toBe(numbered({ 3: 'three', 28: 'late\r\nlater' }, '\r\n'))
  expect(await world.json('reject', id)).toEqual([])
  expect(read(worktree, 'a.txt')).toBe(numbered({}, '\r\n'))
})

test("the user's git settings do not change what is shown", async ({ world }) => {
  const repository = world.repository({ 'a.txt': numbered() })
  const settings = {
    'diff.external': 'false',
    'diff.interHunkContext': '50',
    'diff.noprefix': 'true',
    'color.ui': 'always',
    'status.showUntrackedFiles': 'no',
    'core.abbrev': '5',
    'core.splitIndex': 'true',
  }
  for (const setting of Object.entries(settings)) world.git(repository, 'config', '--global', ...setting)
  write(world.home, { '.config/git/ignore': '*.swp\n' })
  write(repository, { '.git/info/exclude': '*.local\n' })
  const { id } = await world.session(repository, [...threeEdits, run('touch b.txt x.swp y.local')])
  expect(await world.json('changes', id)).toMatchObject([
    { path: 'a.txt', pendingHunks: 3 },
    { path: 'b.txt' },
  ])
})

test('files leave the review once they are ignored, unless they are committed', async ({ world }) => {
  const { id } = await world.session(world.repository(), [
    run('mkdir out; echo 1 > out/built.js; echo 2 > out/kept.js'),
    create('.gitignore', 'out/\n'),
    run('git add -f out/kept.js && git commit -qm Keep'),
  ])
  expect((await world.json('changes', id)).map(({ path }) => path)).toEqual(['.gitignore', 'out/kept.js'])
})

test('a decision on content that has since changed, or that does not exist, is refused', async ({
  world,
}) => {
  const { id, worktree } = await world.session(world.repository({ 'a.txt': numbered() }), threeEdits)
  const { client } = await world.api()
  const [{ revision }, { totals }] = [
    await client.review.diff({ id, path: 'a.txt' }),
    await client.review.changes({ id }),
  ]
  await world.reply(id, [create('a.txt', numbered({ 1: 'newer' }))])
  const refusal = (request) =>
    client.review.decide({ id, verdict: 'reject', ...request }).catch(({ code }) => code)
  expect(await refusal({ path: 'a.txt', hunk: 1, revision })).toBe('review-outdated')
  expect(await refusal({ revision: totals.revision })).toBe('review-outdated')
  expect(await refusal({ path: 'a.txt', hunk: 2 })).toBe('hunk-not-found')
  expect(await refusal({ path: 'b.txt' })).toBe('file-not-changed')
  expect(read(worktree, 'a.txt')).toBe(numbered({ 1: 'newer' }))
})

test('a file past a limit names it, and is decided whole', async ({ world }) => {
  world.settings({ 'coppice.limits.diffBytes': 10_486, 'coppice.limits.diffLines': 100 })
  const { id } = await world.session(world.repository(), [
    run('seq 100 > at-limit; seq 101 > long; seq 5000 > wide'),
  ])
  const { client } = await world.api()
  const content = async (path) => (await client.review.diff({ id, path })).content
  expect((await content('at-limit')).kind).toBe('text')
  expect((await content('long')).reason).toContain('limit of 100 lines')
  expect((await content('wide')).reason).toContain('past the 0.01 MB limit')
  expect(await world.json('reject', id, 'wide')).toHaveLength(2)
})

test('any mix of decisions leaves exactly the accepted lines', async ({ world }) => {
  const endings = ['\n', '\r\n']
  const slot = fc.record({
    change: fc.constantFrom('keep', 'replace', 'delete', 'insert'),
    accept: fc.boolean(),
    order: fc.nat(),
  })
  const cases = await fc.sample(
    fc.record({
      slots: fc.array(slot, { minLength: 2, maxLength: 5 }),
      ending: fc.constantFrom(...endings),
      ended: fc.boolean(),
    }),
    { seed: 20_261, numRuns: 12 },
  )
  // Latin-1, which is not valid UTF-8, with an unchanged line between changes so that each is its own hunk.
  const content = ({ slots, ending, ended }, applies) => {
    const lines = slots.flatMap((one, index) => {
      const changed = {
        keep: [`é${index}`],
        replace: [`è${index}`],
        delete: [],
        insert: [`é${index}`, `new ${index}`],
      }
      return [...changed[applies(one) ? one.change : 'keep'], `between ${index}`]
    })
    return Buffer.from(lines.join(ending) + (ended ? ending : ''), 'latin1')
  }
  const { id, worktree } = await world.session(
    world.repository(Object.fromEntries(cases.map((one, index) => [`f${index}`, content(one, () => false)]))),
    [
      run(
        cases
          .map((one, index) => `echo ${content(one, () => true).toString('base64')} | base64 -d > f${index}`)
          .join('\n'),
      ),
    ],
  )
  const { client } = await world.api()
  for (const [index, one] of cases.entries()) {
    const path = `f${index}`
    const pending = one.slots.filter(({ change }) => change !== 'keep')
    for (const next of pending.toSorted((a, b) => a.order - b.order)) {
      await client.review.decide({
        id,
        path,
        hunk: pending.indexOf(next) + 1,
        verdict: next.accept ? 'accept' : 'reject',
      })
      pending.splice(pending.indexOf(next), 1)
    }
    expect(readFileSync(join(worktree, path))).toEqual(content(one, ({ accept }) => accept))
  }
  expect((await client.review.changes({ id })).totals.pendingHunks).toBe(0)
})

test('a decision is undone after an edit elsewhere in the file, but not over one', async ({ world }) => {
  const { id, worktree } = await world.session(
    world.repository({ 'a.txt': numbered() }),
    threeEdits.slice(0, 2),
  )
  await world.json('reject', id, 'a.txt', '--hunk', '2')
  await world.json('reject', id)
  write(worktree, { 'a.txt': numbered({ 15: 'mine' }) })
  await world.json('undo', id)
  expect((await world.attempt('undo', id)).json.error.code).toBe('review-outdated')
  expect(read(worktree, 'a.txt')).toBe(numbered({ 3: 'three', 15: 'mine' }))
})

test('an accept, and the list and the diff that the window then asks for, scan the files once', async ({
  world,
}) => {
  world.env.GIT_TRACE = join(world.folder, 'trace')
  const { id } = await world.session(world.repository(), [create('a', 'a\n'), create('b', 'b\n')])
  const { review } = (await world.api()).client
  write(world.folder, { trace: '' })
  const known = (await review.decide({ id, verdict: 'accept', path: 'a' })).changes.totals.revision
  await review.changes({ id, known })
  await review.diff({ id, path: 'b', known })
  expect(read(world.folder, 'trace').match(/git diff-files/g)).toHaveLength(1)
})
