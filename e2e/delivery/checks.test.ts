import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { failure, line } from '../support/landing.ts'
import { numbered } from '../support/numbered.ts'
import { create, run, say } from '../support/scripted-model.ts'
import { read, until, write } from '../support/world.ts'

test('a check is tied to the exact files: stale after an edit, a reject or a restore, and fresh on their return', async ({
  world,
}) => {
  write(world.home, { secret: 'planted' })
  const command = 'test ! -e ~/secret && ! grep broken a.txt'
  world.settings({ 'coppice.checks.commands': [command] })
  const { id, worktree } = await world.session(world.repository({ 'a.txt': numbered() }), [
    line(1, 'one'),
    line(9, 'nine'),
  ])
  const state = async (...args) => (await world.attempt('checks', id, ...args)).json[0].state
  expect(await state()).toBe('passed')
  write(worktree, { 'a.txt': 'broken\n' })
  expect(await state()).toBe('stale')
  const requests = world.model.requests.length
  expect(await state('--run')).toBe('failed')
  expect(await world.cli('checks', id)).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^failed .*\n {4}broken\n$/),
  })
  write(worktree, { 'a.txt': numbered({ 1: 'one', 9: 'nine' }) })
  expect(await state()).toBe('passed')
  expect((await world.cli('checks', id)).status).toBe(0)
  await world.json('reject', id, 'a.txt', '--hunk', '1')
  expect(await state()).toBe('stale')
  await world.json('undo', id)
  expect(await state()).toBe('passed')
  await world.json('restore', id, (await world.json('checkpoints', id))[0].id.slice(0, 6))
  expect(await state()).toBe('stale')
  await world.json('redo', id)
  await world.stopHost()
  expect(await state()).toBe('passed')
  expect([(await world.events(id, 'check.ran')).length, world.model.requests.length]).toEqual([2, requests])
})

test('a check that changes the files does not count, and one that is stopped leaves no result', async ({
  world,
}) => {
  world.settings({ 'coppice.checks.commands': ['echo x >> a.txt', 'touch "$TMPDIR/began"; sleep 987'] })
  const { id } = await world.session(world.repository(), [create('a.txt', 'a\n')], { detach: true })
  await until('the second check', () => existsSync(join(world.data, 'sessions', id, 'tmp/began')))
  await world.json('stop', id)
  expect((await world.attempt('checks', id)).json.map(({ state }) => state)).toEqual(['changed', 'not-run'])
})

test('a failing check goes back to the agent only as often as the setting says', async ({ world }) => {
  world.settings({
    'coppice.checks.commands': ['echo "has $(wc -l < a.txt)"; test $(wc -l < a.txt) -gt 3'],
    'coppice.checks.fixAttempts': 2,
  })
  const more = [run('echo line >> a.txt'), say('Added one.')]
  world.model.play([...more, ...more, ...more, ...more])
  const { id, worktree } = await world.session(world.repository(), [])
  expect(read(worktree, 'a.txt')).toBe('line\n'.repeat(3))
  expect(world.model.said('user').at(-1)).toMatch(/^These checks fail.*\n {4}has 2$/s)
  await world.json('fix', id)
  expect(await world.json('checks', id)).toMatchObject([{ state: 'passed' }])
  expect(await failure(world, 'fix', id)).toMatchObject({ code: 'nothing-failing' })
})

test('checks are suggested from the package files', async ({ world }) => {
  const manifest = `\uFEFF${JSON.stringify({ scripts: { test: 'vitest', lint: 'biome ci', start: 'node .' } })}`
  const repository = world.repository({
    'package.json': manifest,
    'pnpm-lock.yaml': '',
    'go.mod': 'module x\n',
    Makefile: 'all:\n',
  })
  const { repositoryId } = await world.session(repository, [])
  const { suggested } = await (await world.api()).client.checks.settings({ repositoryId })
  expect(suggested).toEqual(['pnpm run lint', 'pnpm test', 'go vet ./...', 'go test ./...'])
})
