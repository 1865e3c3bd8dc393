import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { call, run, runOutside } from '../support/scripted-model.ts'
import { until, write } from '../support/world.ts'

const lastTerminal = (world) =>
  world.model
    .results()
    .join()
    .match(/(?<=as terminal )\w+/g)
    .at(-1)
const onTerminal = (world, tool) => () => call(tool, { id: lastTerminal(world) })
const sleepers = (world) => world.processes().filter((line) => /^sleep 60\d/.test(line))

async function listed(world, id) {
  const { client } = await world.api()
  for await (const terminals of await client.terminals.watch({ id })) return terminals
}

/** Opens a terminal, as the window does. */
async function show(world, id, terminalId) {
  const { client } = await world.api()
  const stream = await client.terminals.attach({ id, terminalId })
  let text = (await stream.next()).value
  return {
    type: (typed) => client.terminals.write({ id, terminalId, text: typed }),
    async shows(wanted) {
      while (!text.includes(wanted)) text += (await stream.next()).value
    },
  }
}

const firstTerminal = (world, id) => until('a terminal', async () => (await listed(world, id))[0])

test('a command has a real terminal at low priority, loses no output, and leaves only its output behind', async ({
  world,
}) => {
  world.settings({ 'coppice.limits.toolResultBytes': 100_000 })
  const bursts = Array.from({ length: 10 }, () => run('printf "%020000d" 0; echo end'))
  const { id } = await world.session(world.repository(), [
    run('test -t 0 -a -t 1 && stty size < /dev/tty; nice; printf "\\e[31ma\\tb\\e[0m\\n1%%\\r99%%"'),
    run('kill -9 $$'),
    ...bursts,
  ])
  expect(world.model.results()).toEqual([
    '30 120\n10\na\tb\n99%\n[Exit status 0.]',
    '[Exit status 137.]',
    ...bursts.map(() => `${'0'.repeat(20_000)}end\n[Exit status 0.]`),
  ])
  expect(await listed(world, id)).toEqual([])

  await world.stopHost()
  const { client } = await world.api()
  const { value: events } = await (await client.sessions.events({ id, after: 0 })).next()
  await (await show(world, id, events.find(({ type }) => type === 'terminal.opened').terminalId)).shows(
    'a\tb',
  )
})

test('the user can type into a running command, resize it and interrupt it', async ({ world }) => {
  const { id } = await world.session(
    world.repository(),
    [run('read -p "Name? " name; echo "Hello $name, $(stty size)"; sleep 600')],
    { detach: true },
  )
  const terminal = await firstTerminal(world, id)
  expect(terminal).toMatchObject({ owner: 'agent', sandboxed: true, foreground: true })
  const screen = await show(world, id, terminal.id)
  await screen.shows('Name?')
  await (await world.api()).client.terminals.resize({ id, terminalId: terminal.id, columns: 71, rows: 17 })
  await screen.type('Zoë\r')
  await until('the sleep', () => sleepers(world).length > 0)
  await screen.type('\x03')
  await world.settled(id)
  expect(world.model.results()).toEqual(['Name? Zoë\nHello Zoë, 17 71\n^C\n[Exit status 130.]'])
  expect(await listed(world, id)).toMatchObject([{ running: false, exitCode: 130 }])
})

test('a command that waits for input that nobody will type is handed back', async ({ world }) => {
  await world.session(world.repository(), [run('cat')])
  expect(world.model.results()).toEqual([expect.stringContaining('It seems to wait for input')])
})

test('at its timeout a command goes on, and the agent can read it and end its whole tree', async ({
  world,
}) => {
  const tree =
    '(setsid sleep 601 &); (trap "" TERM; sleep 602) & echo first; until [ -e go ]; do sleep 0.05; done; echo second; touch said; sleep 603'
  const { id } = await world.session(world.repository(), [
    run(tree, { timeout: 100 }),
    run('touch go; until [ -e said ]; do sleep 0.05; done'),
    onTerminal(world, 'get_terminal_output'),
  ])
  expect(world.model.results()).toEqual([
    expect.stringContaining('timeout of 100 ms. Still running'),
    '[Exit status 0.]',
    'first\nsecond\n[Still running.]',
  ])
  await until('all three to run', () => sleepers(world).length === 3)
  await world.reply(id, [
    onTerminal(world, 'kill_terminal'),
    onTerminal(world, 'get_terminal_output'),
    call('get_terminal_output', { id: '../../../host' }),
  ])
  await until('them to end', () => sleepers(world).length === 0)
  expect(world.model.results().slice(-2)).toEqual([
    'first\nsecond\n[Exit status 143.]',
    expect.stringContaining('None of your commands'),
  ])

  world.settings({ 'chat.tools.terminal.enforceTimeoutFromModel': false })
  await world.reply(id, [run('sleep 0.3; echo waited', { timeout: 1 })])
  expect(world.model.results().at(-1)).toBe('waited\n[Exit status 0.]')
})

test('commands queue past the limit, and Continue in Background frees the agent and the slot', async ({
  world,
}) => {
  world.settings({ 'coppice.limits.foregroundCommands': 1 })
  const repository = world.repository()
  const first = await world.session(repository, [run('sleep 600')], { detach: true })
  const terminal = await firstTerminal(world, first.id)
  const second = await world.session(repository, [run('true')], { detach: true })
  const { client } = await world.api()
  for await (const events of await client.sessions.events({ id: second.id, after: 0 })) {
    expect(events.map(({ type }) => type)).not.toContain('terminal.opened')
    if (events.some(({ text }) => text?.includes('Waiting for another command'))) break
  }
  await client.terminals.background({ id: first.id, terminalId: terminal.id })
  expect([(await world.settled(first.id)).status, (await world.settled(second.id)).status]).toEqual([
    'review',
    'review',
  ])
  expect(await listed(world, first.id)).toMatchObject([{ running: true, foreground: false }])
})

test("the user's shell has their login PATH, is beyond the agent's reach, outlives a stop, and writes as them", async ({
  world,
}) => {
  write(world.home, {
    'tools/greet': '#!/bin/sh\necho "hello from $PWD"\n',
    '.bash_profile': 'PATH=$HOME/tools:$PATH\n',
  })
  world.env.SHELL = '/bin/bash'
  const { id, worktree } = await world.session(world.repository(), [run('true')])
  const { client } = await world.api()
  const shell = await client.terminals.openShell({ id })
  expect(shell).toMatchObject({ owner: 'user', title: 'bash', sandboxed: false })
  await world.reply(
    id,
    ['get_terminal_output', 'kill_terminal'].map((tool) => call(tool, { id: shell.id })),
  )
  expect(world.model.results().slice(1)).toEqual([
    expect.stringContaining('None of your'),
    expect.stringContaining('None of your'),
  ])

  await world.json('stop', id)
  const screen = await show(world, id, shell.id)
  await screen.type('greet > mine.txt; greet; sleep 604\r')
  await screen.shows(`hello from ${worktree}`)
  expect((await client.review.diff({ id, path: 'mine.txt' })).hunks[0].by).toMatchObject([{ author: 'user' }])
  await until('the sleep', () => sleepers(world).length === 1)
  await world.json('archive', id)
  await until('the shell to end', () => world.processes().length === 1)
})

test("killing the host ends the user's shell and the agent's terminals", async ({ world }) => {
  const { id } = await world.session(world.repository(), [
    run('sleep 601', { timeout: 1 }),
    runOutside('sleep 602'),
  ])
  const { client } = await world.api()
  await client.sessions.answer({ id, allow: true })
  await (await show(world, id, (await client.terminals.openShell({ id })).id)).type('sleep 603\r')
  await until('all three to run', () => sleepers(world).length === 3)
  await world.stopHost('SIGKILL')
  await until('every process to end', () => world.processes().length === 0)
})
