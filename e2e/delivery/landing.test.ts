import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { failure, history, line } from '../support/landing.ts'
import { numbered } from '../support/numbered.ts'
import { usePuppet } from '../support/puppet.ts'
import { create, edit, held, run, say } from '../support/scripted-model.ts'
import { until, write } from '../support/world.ts'

test('collisions tell a shared file from a conflict, while sessions work and across different bases', async ({
  world,
}) => {
  const repository = world.repository({ 'a.txt': numbered(), 'b.txt': numbered() })
  const first = await world.session(repository, [
    line(2, 'two'),
    create('docs', 'a file\n'),
    run('git mv b.txt c.txt'),
  ])
  const near = await world.session(repository, [line(9, 'nine'), edit('b.txt', 'line 1\n', 'one\n')])
  world.commit(repository, { 'other.txt': 'x\n' }, 'Moved on')
  const pause = held(say('Done.'))
  const clashing = await world.session(repository, [line(2, 'deux'), pause], { detach: true })
  await pause.reached
  const folder = await world.session(repository, [create('docs/page.md', 'x\n')])
  expect(await world.json('collisions', '--repo', repository)).toMatchObject([
    { sessions: [first.id, clashing.id], paths: ['a.txt'] },
    { sessions: [first.id, folder.id], paths: ['docs'] },
  ])
  const { client } = await world.api()
  const between = (a, b) => client.landing.overlaps({ id: a.id, other: b.id })
  expect((await client.landing.collisionSummaries()).find(({ id }) => id === first.id)).toMatchObject({
    conflicts: { count: 2, first: [clashing.id, folder.id] },
    touches: { count: 1, first: [near.id] },
  })
  expect(await between(first, near)).toMatchObject([
    { path: 'a.txt', conflicts: false, lines: [[{ start: 2, count: 1 }], [{ start: 9, count: 1 }]] },
    { path: 'b.txt', conflicts: false },
  ])
  expect(await between(first, clashing)).toMatchObject([{ clashes: [{ ours: 'two\n', theirs: 'deux\n' }] }])
  expect(world.git(repository, 'status', '--porcelain')).toBe('')
})

test('of five sessions, two conflict and two fail together; both are told before anything lands, and the rest land', async ({
  world,
}) => {
  const repository = world.repository({
    'a.txt': numbered(),
    'lib.sh': 'greet() { echo hello; }\n',
    'uses/first.sh': 'greet\n',
    'check.sh': '#!/bin/sh\nset -e; test -e installed; . ./lib.sh; for use in uses/*; do . ./$use; done\n',
    '.gitignore': 'installed\n',
  })
  world.settings({ 'coppice.checks.commands': ['./check.sh'], 'coppice.setupCommand': 'touch installed' })
  const tasks = {
    English: [line(2, 'two')],
    French: [line(2, 'deux')],
    Rename: [run('sed -i s/greet/welcome/ lib.sh uses/first.sh')],
    Use: [create('uses/second.sh', 'greet\n')],
    Document: [create('README.md', 'Greets.\n')],
  }
  const ids = {}
  for (const [task, steps] of Object.entries(tasks))
    ids[task] = (await world.session(repository, steps, { task })).id
  for (const id of Object.values(ids))
    expect(await world.json('checks', id)).toMatchObject([{ state: 'passed' }])
  expect(await world.json('collisions')).toMatchObject([
    { sessions: [ids.English, ids.French], paths: ['a.txt'] },
  ])

  const { status, json } = await world.attempt('land', ...Object.values(ids))
  expect([status, json.error.code, history(world, repository)]).toEqual([1, 'trial-failed', ['Start']])
  expect(json.steps).toMatchObject([
    { id: ids.Rename, verdict: 'passed' },
    {
      id: ids.Use,
      verdict: 'failed',
      reason: '`./check.sh` passes on this session alone, but fails together with “Rename”.',
      output: expect.stringContaining('greet: not found'),
    },
    { id: ids.Document, verdict: 'passed' },
    { id: ids.English, verdict: 'passed' },
    { id: ids.French, verdict: 'conflict', reason: 'It conflicts with “English” in a.txt.' },
  ])

  await world.json('land', ...Object.values(ids), '--skip-failing', '--method', 'squash')
  expect(history(world, repository)).toEqual(['English', 'Document', 'Rename', 'Start'])
  expect((await world.json('list')).map(({ title, status: now }) => `${title} ${now}`).sort()).toEqual([
    'Document merged',
    'English merged',
    'French review',
    'Rename merged',
    'Use review',
  ])
  expect(world.git(repository, 'branch', '--list', '*trial*')).toBe('')
  expect(await world.json('collisions')).toEqual([])
})

test('a trial that has gone out of date, or a hook that fails halfway, leaves the base as it was', async ({
  world,
}) => {
  const repository = world.repository()
  const sessions = [
    await world.session(repository, [create('a', 'a\n')]),
    await world.session(repository, [create('b', 'b\n')]),
  ]
  const ids = sessions.map(({ id }) => id)
  const { client } = await world.api()
  const { tested } = (await Array.fromAsync(await client.landing.trial({ ids }))).at(-1)
  write(repository, { '.git/hooks/pre-commit': '#!/bin/sh\ntest ! -e b\n' })
  await expect(client.landing.land({ ids, method: 'merge', tested })).rejects.toMatchObject({
    code: 'hook-failed',
  })
  chmodSync(join(repository, '.git/hooks/pre-commit'), 0o644)
  write(sessions[1].worktree, { b: 'edited since\n' })
  await expect(client.landing.land({ ids, method: 'merge', tested })).rejects.toMatchObject({
    code: 'trial-outdated',
  })
  expect(history(world, repository)).toEqual(['Start'])

  world.settings({ 'coppice.checks.commands': ['false'] })
  expect(await failure(world, 'land', ...ids)).toMatchObject({ code: 'base-fails' })
  expect((await world.json('list')).map(({ status }) => status)).toEqual(['review', 'review'])
})

test('a new file collides with the renaming of its folder', async ({ world }) => {
  const repository = world.repository({ 'src/a.txt': numbered() })
  const ids = []
  for (const step of [run('mv src lib'), create('src/new', 'x\n')])
    ids.push((await world.session(repository, [step])).id)
  expect(await world.json('collisions')).toMatchObject([{ sessions: ids, paths: ['lib/new'] }])
})

test("a trial does not pass on an earlier step's build output", async ({ world }) => {
  const repository = world.repository({ 'src/lib.sh': 'true\n', 'src/main.sh': '', '.gitignore': 'out\n' })
  world.settings({
    'coppice.checks.commands': ['mkdir -p out && cp src/* out && cd out && sh ./main.sh'],
    'coppice.checks.whenTurnEnds': false,
  })
  const ids = []
  for (const step of [create('a', 'a\n'), run('rm src/lib.sh'), create('src/main.sh', '. ./lib.sh\n')])
    ids.push((await world.session(repository, [step])).id)
  const { status, json } = await world.attempt('land', ...ids, '--in-order', '--dry-run')
  expect([status, json.error.code]).toEqual([1, 'trial-failed'])
  expect(json.steps.map(({ verdict }) => verdict)).toEqual(['passed', 'passed', 'failed'])
})

test('a trial says when a check waits for approval, and a denial blames no one', async ({ world }) => {
  world.settings({
    'coppice.checks.commands': ['touch x'],
    'coppice.checks.whenTurnEnds': false,
    'chat.tools.terminal.autoApprove': { touch: false },
  })
  const { id } = await world.session(world.repository(), [create('a', 'a\n')])
  const landing = world.cli('land', id, '--json')
  const waiting = await until('the approval', async () =>
    (await world.json('list')).find(({ approvals }) => approvals[0]),
  )
  await world.json('deny', waiting.id, '--detach')
  const { stdout, stderr } = await landing
  expect([JSON.parse(stdout).error.code, stderr]).toEqual([
    'trial-stopped',
    expect.stringContaining(`coppice approve ${waiting.id}`),
  ])
})

test('one task runs several ways, which do not collide, and keeping one archives the rest', async ({
  world,
}) => {
  usePuppet(world)
  const repository = world.repository({ 'a.txt': numbered() })
  world.model.script('Fix it', [(request) => line(2, request.model)])
  const start = ['attempts', 'Fix it', '--repo', repository, '--trust']
  expect(await failure(world, ...start, 'local')).toMatchObject({
    message: 'A task can be tried 2 to 10 ways.',
  })
  expect(await failure(world, ...start, 'local', 'nobody')).toMatchObject({ code: 'target-not-found' })
  expect(await world.json('list')).toEqual([])
  const [first, second, third] = await world.json(
    ...start,
    'local:mock/small',
    'local:mock/large',
    'puppet:large',
  )
  for (const { id } of [first, second, third])
    expect(await world.settled(id)).toMatchObject({ status: 'review' })
  expect(await world.json('collisions')).toEqual([])
  const { client } = await world.api()
  expect(await client.landing.patches({ id: second.id })).toEqual([
    { path: 'a.txt', diff: ' line 1\n-line 2\n+large\n line 3\n line 4' },
  ])
  expect(await world.json('keep', second.id)).toMatchObject([
    { id: first.id, status: 'archived' },
    { id: third.id, status: 'archived' },
  ])
})
