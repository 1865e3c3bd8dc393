import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { failure, line } from '../support/landing.ts'
import { numbered } from '../support/numbered.ts'
import { acting, puppetSession, usePuppet } from '../support/puppet.ts'
import { held, readFile, say } from '../support/scripted-model.ts'
import { read } from '../support/world.ts'

async function authorsOf(world, id, path) {
  const { hunks } = await (await world.api()).client.review.diff({ id, path, scope: 'session' })
  return hunks.map(({ by }) => by.map(({ chat }) => chat).join())
}

test('chats take turns on the same files, each with its own conversation, and hunks say whose they are', async ({
  world,
}) => {
  const pause = held(line(2, 'two'))
  const { id, worktree } = await world.session(
    world.repository({ 'a.txt': numbered() }),
    [pause, say('First secret.')],
    { task: 'Write it', detach: true },
  )
  await pause.reached
  world.model.script('Check it', [line(9, 'nine'), say('Second secret.')])
  await world.json('chat', id, 'Check it', '--name', 'Reviewer', '--model', 'mock/other', '--detach')
  expect(world.model.requests).toHaveLength(1)
  pause.release()
  await world.settled(id)
  expect([read(worktree, 'a.txt'), await authorsOf(world, id, 'a.txt')]).toEqual([
    numbered({ 2: 'two', 9: 'nine' }),
    ['Chat 1', 'Reviewer'],
  ])
  expect(world.model.requests.map(({ model }) => model)).toEqual(['scripted', 'scripted', 'other', 'other'])
  expect(world.model.heard()).not.toContain('First secret')

  await world.stopHost()
  await world.json('reject', id, 'a.txt', '--hunk', '2')
  for (const [chat, own, other] of [
    [[], 'First secret', 'Second secret'],
    [['--chat', 'reviewer'], 'Second secret', 'First secret'],
  ]) {
    await world.json('send', id, 'And now?', ...chat)
    expect(world.model.heard()).toContain(own)
    expect(world.model.heard()).toContain('rejected')
    expect(world.model.heard()).not.toContain(other)
  }
  expect(await failure(world, 'send', id, 'Hi', '--chat', 'nobody')).toMatchObject({ code: 'chat-not-found' })

  const fork = await world.json('fork', id, (await world.json('checkpoints', id)).at(-1).id)
  await world.reply(fork.id, [])
  expect(world.model.heard()).toContain('Second secret')
  expect(world.model.heard()).not.toContain('First secret')
})

test('a second chat can be an agent program, which keeps its own conversation', async ({ world }) => {
  usePuppet(world)
  const { id } = await world.session(world.repository({ 'a.txt': numbered() }), [
    line(2, 'two'),
    say('First secret.'),
  ])
  const editing = acting(({ execSync, say: tell }) =>
    tell(`${execSync("sed -i 's/line 9$/nine/' a.txt")}Edited.`),
  )
  await world.json('chat', id, editing, '--target', 'puppet', '--name', 'Puppet')
  expect(await authorsOf(world, id, 'a.txt')).toEqual(['Chat 1', 'Puppet'])
  await world.reply(id, [readFile('a.txt')])
  expect(world.model.heard()).not.toContain('Edited.')
  expect(world.processes().filter((one) => one.includes('puppet-agent'))).toEqual([])
  const again = await world.json(
    'send',
    id,
    acting(({ say: tell }) => tell('Again.')),
    '--chat',
    'Puppet',
  )
  expect(again.chats).toEqual([
    { name: 'Chat 1', target: 'local' },
    { name: 'Puppet', target: 'puppet' },
  ])
})

test('a side question is answered while the agent works, and does not join the conversation', async ({
  world,
}) => {
  const pause = held(say('Done.'))
  const { id } = await world.session(world.repository(), [readFile('README.md'), pause], {
    task: 'Write it',
    detach: true,
  })
  await pause.reached
  world.model.script('</question>', [say('It reads the README.')])
  expect(await world.json('btw', id, 'What is it doing?')).toEqual({ answer: 'It reads the README.' })
  expect(world.model.heard()).toContain('User: Write it')
  pause.release()
  await world.reply(id, [])
  expect(world.model.heard()).not.toMatch(/What is it doing|It reads the README/)

  usePuppet(world)
  const other = await puppetSession(
    world,
    world.repository({ a: '' }, 'other'),
    acting(({ say: tell }) => tell('Done.')),
  )
  expect(
    await world.json(
      'btw',
      other.id,
      acting(({ say: tell, fs }) => tell(`${fs.readdirSync('.').length} files`)),
    ),
  ).toEqual({ answer: '0 files' })
  expect(await world.events(other.id, 'message.sent')).toHaveLength(1)
})
