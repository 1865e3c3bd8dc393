import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { call, remember, run, toolNames } from '../support/scripted-model.ts'
import { MODEL_KEY, write } from '../support/world.ts'

const memory = (command, path, more) => call('memory', { command, path, ...more })
const insight = (fact, path, startLine, endLine = startLine) =>
  call('record_insight', { fact, citations: [{ path, startLine, endLine }] })
const prompt = (world) => world.model.said('system')[0]

test('each command of the memory tool works, and each mistake is explained', async ({ world }) => {
  const path = '/memories/repo/notes/a.md'
  const steps = [
    [remember(path, `one\nthree ${MODEL_KEY}\n`), 'Saved'],
    [remember(path, 'again'), 'already there'],
    [memory('insert', path, { insert_line: 1, insert_text: 'two\n' }), 'Saved'],
    [memory('str_replace', path, { old_str: 't', new_str: 'T' }), 'more than once'],
    [memory('str_replace', path, { old_str: 'three', new_str: '3' }), 'Saved'],
    [memory('view', path, { view_range: [2, -1] }), '2\ttwo\n3\t3 [secret]'],
    [memory('rename', undefined, { old_path: path, new_path: '/memories/a.md' }), 'another scope'],
    [memory('rename', undefined, { old_path: path, new_path: '/memories/repo/notes/b.md' }), 'Renamed'],
    [memory('view', '/memories'), '/memories/repo/notes/b.md (19 bytes)'],
    [remember('/memories/repo/notes/b.md/c', 'c'), 'That failed'],
    [remember('/memories/../settings.json', '{}'), 'not a memory path'],
    [memory('view', '/etc/passwd'), 'not a memory path'],
    [memory('create', '/memories/x'), 'needs file_text'],
    [remember('/memories/big', 'x'.repeat(2000)), 'coppice.limits.memoryFileBytes'],
    [memory('delete', '/memories/repo'), 'a whole scope'],
    [memory('delete', '/memories/repo/notes'), 'Deleted'],
    [memory('view', '/memories/repo/'), 'No memory files'],
  ]
  world.settings({ 'coppice.limits.memoryFileBytes': 1000 })
  const { id } = await world.session(
    world.repository(),
    steps.map(([step]) => step),
  )
  expect(world.model.results()).toEqual(steps.map(([, said]) => expect.stringContaining(said)))
  expect(await world.json('changes', id)).toEqual([])
})

test('each scope reaches whom it should, through fork, archive and delete', async ({ world }) => {
  const [repository, other] = [world.repository(), world.repository(undefined, 'other')]
  const paths = ['/memories/u.md', '/memories/repo/r.md', '/memories/session/s.md']
  const { id } = await world.session(
    repository,
    paths.map((path) => remember(path, 'Note')),
  )
  const look = [memory('view', '/memories/')]
  const seenBy = async (work) =>
    (await work) &&
    world.model
      .results()
      .at(-1)
      .match(/\/memories\S+/g)
  expect(await seenBy(world.session(repository, look))).toEqual(paths.slice(0, 2))
  expect(prompt(world)).toContain('/memories/repo/r.md')
  expect(await seenBy(world.session(other, look))).toEqual(paths.slice(0, 1))

  const fork = await world.json('fork', id, (await world.json('checkpoints', id)).at(-1).id)
  expect(await seenBy(world.reply(fork.id, look))).toEqual(paths)
  await world.reply(fork.id, [memory('delete', paths[2])])
  await world.json('archive', id)
  await world.json('unarchive', id)
  expect(await seenBy(world.reply(id, look))).toEqual(paths)
  await world.json('delete', id, '--force')
  const { client } = await world.api()
  expect((await client.memory.list()).map(({ path }) => path)).toEqual(paths.slice(0, 2))
  expect(existsSync(join(world.data, 'sessions', id))).toBe(false)
})

test('the first 200 lines of user memory load, until memory is off or cleared', async ({ world }) => {
  const lines = (name) => Array.from({ length: 150 }, (_, index) => `${name}${index + 1}.\r\n`).join('')
  write(world.data, {
    'memory/user/a.md': `\ufeff${lines('a')}`,
    'memory/user/b.md': lines('b'),
    'memory/user/c.md': Buffer.from('\ufeffWide', 'utf16le'),
  })
  const { id } = await world.session(world.repository(), [insight('It has a title', 'README.md', 1)])
  expect(prompt(world)).toMatch(/>\na1\.\na2.*a150.*b50\.\n</s)
  expect(
    (await world.events(id, 'context.attached'))[0].references.map(({ memory, text }) => memory ?? text),
  ).toEqual(['/memories/a.md', '/memories/b.md', '/memories/c.md is binary or UTF-16. Save it as UTF-8.'])

  const { client } = await world.api()
  const turn = (value) => client.settings.set({ key: 'github.copilot.chat.tools.memory.enabled', value })
  await turn(false)
  await world.reply(id, [memory('view', '/memories/a.md')])
  expect(prompt(world) + toolNames(world.model.requests.at(-1))).not.toMatch(
    /a150|has a title|memory|insight/,
  )
  await world.reply(id, [memory('view', '/memories/a.md'), remember('/memories/session/plan.md', 'Plan')], {
    agent: 'Plan',
  })
  expect(world.model.results().slice(1)).toEqual(
    ['no tool named memory', 'turned off', 'Saved'].map((said) => expect.stringContaining(said)),
  )

  await turn(true)
  await expect(
    client.memory.write({ path: '/memories/a.md', text: 'Mine', expected: 'Stale' }),
  ).rejects.toThrow('has changed')
  await client.memory.clear()
  const { planAt } = await world.reply(id, [])
  expect([planAt, await client.memory.list(), await client.memory.insights()]).toEqual([undefined, [], []])
  expect(prompt(world)).not.toContain('a150')
})

test('an insight is used only while its lines stand, for 28 days, until it is deleted', async ({ world }) => {
  const repository = world.repository({ 'config.js': 'start\nretries = 3\n', other: 'x\n' })
  write(world.home, { secret: 'Secret\n' })
  const { id } = await world.session(repository, [
    insight('Retries are in config.js', 'config.js', 2),
    insight('There is another', 'other', 1),
    insight('Past the end', 'config.js', 2, 9),
    insight('Outside', join(world.home, 'secret'), 1),
    run("sed -i '1i more' config.js && sed -i 's/^retries/  retries/' config.js"),
  ])
  expect(world.model.results().slice(0, 4)).toEqual([
    'Recorded.',
    'Recorded.',
    expect.stringContaining('ends at line 2'),
    expect.stringContaining('outside the worktree'),
  ])
  await world.reply(id, [run('sed -i s/3/4/ config.js')])
  expect(prompt(world)).toContain('Retries are in config.js (config.js:3)')
  await world.reply(id, [])
  expect(prompt(world)).not.toContain('Retries')
  await world.session(world.repository({ 'config.js': 'start\nretries = 3\n' }, 'twin'), [])
  expect(prompt(world)).not.toContain('Retries')
  await world.session(repository, [])
  expect(prompt(world)).toMatch(/There is another.*Retries are in config.js \(config.js:2\)/s)

  const { client } = await world.api()
  const [another, retries] = await client.memory.insights()
  expect([retries.holds, Math.round((retries.expiresAt - Date.now()) / 86_400_000)]).toEqual([true, 28])
  await client.memory.removeInsight({ insightId: another.id })
  await world.stopHost()
  using database = new DatabaseSync(join(world.data, 'coppice.db'))
  database.prepare('UPDATE insights SET expires_at = ? WHERE id = ?').run(Date.now(), retries.id)
  await world.session(repository, [])
  expect(prompt(world)).not.toMatch(/Retries|There is another/)
})
