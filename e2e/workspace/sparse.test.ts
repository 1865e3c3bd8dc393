import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { run } from '../support/scripted-model.ts'
import { read } from '../support/world.ts'

test('a sparse checkout stays sparse, and what it leaves out is never deleted or out of date', async ({
  world,
}) => {
  const repository = world.repository({
    'AGENTS.md': '',
    'apps/web/main.js': '1\n',
    'apps/api/main.js': '1\n',
    'docs/guide.md': 'Guide\n',
  })
  const full = join(world.home, 'full')
  world.git(repository, 'sparse-checkout', 'set', 'apps/web')
  const { id, worktree } = await world.session(repository, [
    run('git status --short; echo 2 > apps/web/main.js; git commit -qam Two'),
  ])
  expect(world.model.results()).toEqual([expect.not.stringContaining('docs')])
  expect([readdirSync(worktree).sort(), readdirSync(join(worktree, 'apps'))]).toEqual([
    ['.git', 'AGENTS.md', 'apps'],
    ['web'],
  ])
  expect(world.git(worktree, 'status', '--short')).toBe('')

  world.git(repository, 'worktree', 'add', '-q', '-b', 'docs', full)
  world.git(full, 'sparse-checkout', 'disable')
  world.commit(full, { 'docs/guide.md': 'Newer\n', 'docs/more.md': 'More\n' }, 'Docs')
  world.git(repository, 'merge', '-q', 'docs')
  await world.reply(id, [run('git rebase main')])
  expect((await world.json('changes', id)).map(({ path }) => path)).toEqual(['apps/web/main.js'])
  await world.json('merge', id)
  expect(world.git(repository, 'diff', '--name-only', 'docs', 'main')).toBe('apps/web/main.js')

  const inFolder = await world.session(repository, [], { folder: 'apps/api' })
  expect(readdirSync(join(inFolder.worktree, 'apps'))).toEqual(['api', 'web'])
  expect(world.git(repository, 'sparse-checkout', 'list')).toBe('apps/web')
  expect((await world.session(repository, [], { inCheckout: true })).changes.files).toBe(0)
})

test('widening or narrowing a sparse session changes no file, and a deletion in the new part counts', async ({
  world,
}) => {
  const repository = world.repository({ 'a/1': '1\n', 'b/2': '2\n', 'b/3': '3\n' })
  world.git(repository, 'sparse-checkout', 'set', 'a')
  const { id, worktree } = await world.session(repository, [run('git sparse-checkout set b; rm b/2')])
  const changes = async () => (await world.json('changes', id)).map(({ status, path }) => `${status} ${path}`)
  expect(await changes()).toEqual(['deleted b/2'])
  await world.stopHost()
  expect(await changes()).toEqual(['deleted b/2'])
  await world.json('restore', id, (await world.json('checkpoints', id))[0].id)
  expect([await changes(), read(worktree, 'b/2'), read(worktree, 'b/3')]).toEqual([[], '2\n', '3\n'])
  await world.reply(id, [run('git sparse-checkout disable; rm a/1')])
  expect(await changes()).toEqual(['deleted a/1'])
})

test.for(['--no-sparse-index', '--sparse-index'])(
  'an update leaves out what the base changed elsewhere, and can be undone (%s)',
  async (option, { world }) => {
    const repository = world.repository({ 'a/1': '1\n', 'b/changed': 'old\n', 'b/removed': 'old\n' })
    world.git(repository, 'switch', '-qc', 'later')
    world.git(repository, 'rm', '-q', 'b/removed')
    world.commit(repository, { 'a/2': '2\n', 'b/changed': 'new\n', 'b/added': 'new\n' }, 'Elsewhere')
    world.git(repository, 'switch', '-q', 'main')
    world.git(repository, 'sparse-checkout', 'set', option, 'a')
    const { id, worktree } = await world.session(repository, [run('echo mine > a/1')])
    const before = (await world.json('checkpoints', id)).at(-1)
    world.git(repository, 'merge', '-q', 'later')

    async function expectOnlyMine(files) {
      expect([readdirSync(worktree).sort(), readdirSync(join(worktree, 'a'))]).toEqual([['.git', 'a'], files])
      expect((await world.json('changes', id)).map(({ path }) => path)).toEqual(['a/1'])
      expect(world.git(worktree, 'status', '--short')).toBe(' M a/1')
      await world.reply(id, [run('git status --short')])
      expect(
        world.model
          .results()
          .at(-1)
          .match(/\w\/\w+/g),
      ).toEqual(['a/1'])
    }
    await world.json('update', id)
    await expectOnlyMine(['1', '2'])
    await world.json('restore', id, before.id)
    await expectOnlyMine(['1'])
    await world.json('update', id)
    await world.json('merge', id)
    expect(world.git(repository, 'diff', '--name-only', 'later', 'main')).toBe('a/1')
  },
)

test('a commit in a part that the agent took in reaches the branch', async ({ world }) => {
  const repository = world.repository({ 'a/1': '1\n', 'b/2': '2\n' })
  world.git(repository, 'sparse-checkout', 'set', 'a')
  const { branch, worktree, status } = await world.session(repository, [
    run('git sparse-checkout add b; echo more >> b/2; git commit -qam More'),
  ])
  expect([status, world.git(repository, 'show', `${branch}:b/2`)]).toEqual(['review', '2\nmore'])
  expect(world.git(worktree, 'status', '--short')).toBe('')
})
