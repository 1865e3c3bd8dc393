import { expect } from 'vitest'
import { describeAuthors } from '#shared/author.ts'
import { test } from '../support/fixtures.ts'
import { numbered } from '../support/numbered.ts'
import { create, edit, run } from '../support/scripted-model.ts'
import { read, write } from '../support/world.ts'

const summary = (files) =>
  files.map(({ path, added, removed, pendingHunks }) => `${path} +${added} -${removed} ${pendingHunks}`)

test('the whole session, the last turn, what is unreviewed, one step, and any two checkpoints', async ({
  world,
}) => {
  const { id, worktree } = await world.session(world.repository({ 'a.txt': numbered() }), [
    edit('a.txt', 'line 3\n', 'three\n'),
    create('b.txt', 'b\n'),
  ])
  await world.json('accept', id, 'b.txt')
  await world.reply(id, [edit('a.txt', 'line 20', 'twenty'), create('c.txt', 'c\n')])
  const changes = async (...flags) => summary(await world.json('changes', id, ...flags))
  const [, first, second, , third] = await world.json('checkpoints', id)
  expect(await changes()).toEqual(['a.txt +2 -2 2', 'b.txt +1 -0 0', 'c.txt +1 -0 1'])
  expect(await changes('--scope', 'unreviewed')).toEqual(['a.txt +2 -2 2', 'c.txt +1 -0 1'])
  expect(await changes('--scope', 'turn')).toEqual(['a.txt +1 -1 1', 'c.txt +1 -0 1'])
  expect(await changes('--to', second.id)).toEqual(['b.txt +1 -0 0'])
  expect(await changes('--from', first.id, '--to', third.id)).toEqual(['a.txt +1 -1 0', 'b.txt +1 -0 0'])
  await (await world.api()).client.review.decide({ id, verdict: 'reject', scope: 'turn' })
  expect([await changes(), read(worktree, 'a.txt')]).toEqual([
    ['a.txt +1 -1 1', 'b.txt +1 -0 0'],
    numbered({ 3: 'three' }),
  ])
})

test('no button is offered on lines other than those that it would change', async ({ world }) => {
  const { id } = await world.session(world.repository({ 'a.txt': numbered() }), [
    edit('a.txt', 'line 3\n', 'first\n'),
  ])
  await world.reply(id, [edit('a.txt', 'first', 'second')])
  const { client } = await world.api()
  const shown = async (request) => {
    const { hunks, content } = await client.review.diff({ id, path: 'a.txt', ...request })
    return [content.before.split('\n')[2], ...hunks.map(({ state }) => state)]
  }
  expect(await shown({ scope: 'turn' })).toEqual(['first', 'part'])
  await world.json('accept', id)
  await world.reply(id, [edit('a.txt', 'second', 'third')])
  expect(await shown({})).toEqual(['second', 'pending'])
  expect(await shown({ fromBase: true })).toEqual(['line 3', 'part'])
})

test.for([
  ['the agent rebases', (world, { id }) => world.reply(id, [run('git rebase -q main')])],
  ['the agent merges', (world, { id }) => world.reply(id, [run('git merge -q --no-edit main')])],
  ['the user rebases', (world, { worktree }) => world.git(worktree, 'rebase', '-q', 'main')],
])(
  "when %s, the base's new commits are not the session's work, and the review stands",
  async ([, update], { world }) => {
    const repository = world.repository({ 'a.txt': numbered() })
    const session = await world.session(repository, [
      edit('a.txt', 'line 3\n', 'three\n'),
      edit('a.txt', 'line 25', 'late'),
      run('git commit -qam Work'),
    ])
    const { id, worktree } = session
    await world.json('accept', id, 'a.txt', '--hunk', '1')
    world.commit(repository, { 'a.txt': numbered({ 12: 'up\nstream' }), 'theirs.txt': 'x\n' }, 'Upstream')
    expect(summary(await world.json('changes', id))).toEqual(['a.txt +2 -2 1'])
    await update(world, session)
    expect(summary(await world.json('changes', id))).toEqual(['a.txt +2 -2 1'])
    expect((await world.json('changes', id, '--scope', 'turn')).map(({ path }) => path)).not.toContain(
      'theirs.txt',
    )
    const { hunks } = await (await world.api()).client.review.diff({ id, path: 'a.txt' })
    expect(hunks.map(({ by }) => describeAuthors(by))).toEqual(['Agent, turn 1', 'Agent, turn 1'])
    await world.json('reject', id)
    expect(read(worktree, 'a.txt')).toBe(numbered({ 3: 'three', 12: 'up\nstream' }))
    await world.json('restore', id, (await world.json('checkpoints', id))[1].id)
    expect(summary(await world.json('changes', id))).toEqual(['a.txt +1 -1 1'])
  },
)

test('the work stays in view when the base merges it, is rewritten or is deleted, and when the history is', async ({
  world,
}) => {
  const repository = world.repository()
  world.commit(repository, { 'second.txt': '2\n' }, 'Second')
  const { id, worktree, branch } = await world.session(repository, [create('a.txt', 'a\n')])
  const stillShown = async () => expect(summary(await world.json('changes', id))).toEqual(['a.txt +1 -0 1'])
  world.commit(worktree, {}, 'By hand')
  world.git(repository, 'merge', '-q', branch)
  await stillShown()
  await world.reply(id, [run('git commit -q --allow-empty -m More')])
  await stillShown()
  await world.reply(id, [run('git reset -q --soft HEAD~3 && git commit -qm Squashed')])
  await stillShown()
  world.git(repository, 'switch', '-q', '--orphan', 'other')
  world.git(repository, 'branch', '-D', 'main')
  world.collectGarbage(repository)
  await world.reply(id, [run('git commit -q --amend -m Amended')])
  await stillShown()
})

test("lockfiles and generated files are marked, by the base's attributes and not the agent's", async ({
  world,
}) => {
  const repository = world.repository({
    '.gitattributes': 'api/** linguist-generated\nkeep.lock -linguist-generated\n',
  })
  const { id } = await world.session(repository, [
    run(
      "mkdir api web; touch api/a.ts web/package-lock.json Cargo.lock keep.lock sly.js; echo 'sly.js linguist-generated' >> .gitattributes",
    ),
  ])
  expect((await world.json('changes', id)).flatMap(({ path, generated }) => (generated ? path : []))).toEqual(
    ['Cargo.lock', 'api/a.ts', 'web/package-lock.json'],
  )
})

test('the totals follow the disk while a client asks', async ({ world }) => {
  const { id, worktree } = await world.session(world.repository(), [])
  const { client } = await world.api()
  const seen = await client.review.follow({ id })
  expect((await seen.next()).value).toEqual({})
  write(worktree, { 'new/folder/a.txt': 'a\n' })
  while ((await world.get(id)).changes.files === 0) expect((await seen.next()).value).toEqual({})
  expect((await world.get(id)).changes).toMatchObject({ files: 1, pendingHunks: 0 })
  await seen.return()
})
