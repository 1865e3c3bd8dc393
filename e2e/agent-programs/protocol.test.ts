import { existsSync, mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { currentEvents } from '#shared/current-events.ts'
import { extendTranscript } from '#shared/transcript.ts'
import { needsLinux, test } from '../support/fixtures.ts'
import { serve } from '../support/loopback.ts'
import { acting, PIXEL, puppetSession, usePuppet } from '../support/puppet.ts'
import { run } from '../support/scripted-model.ts'
import { FILE_SYSTEM } from '../support/system.ts'
import { read, until, write } from '../support/world.ts'

async function send(world, id, text, options) {
  await (await world.api()).client.sessions.send({ id, text, ...options })
  return world.settled(id)
}

const lastWords = async (world, id) => (await world.events(id, 'model.replied')).at(-1).parts[0].text
const report = async (world, id) => JSON.parse(await lastWords(world, id))

test('every kind of update reaches the transcript', async ({ world }) => {
  usePuppet(world)
  const message = acting(({ update, say }, image) => {
    const text = (words) => ({ type: 'text', text: words })
    const entries = (status) => [
      { content: 'Look', status, priority: 'high' },
      { content: 'Fix', status: 'pending', priority: 'low' },
    ]
    update('agent_thought_chunk', { content: text('Hmm') })
    update('plan', { entries: entries('in_progress') })
    say('First ')
    say('words')
    update('tool_call', { toolCallId: 'a', title: 'Edit', kind: 'edit', status: 'pending' })
    update('tool_call_update', {
      toolCallId: 'a',
      status: 'completed',
      content: [{ type: 'diff', path: 'a.txt', oldText: 'one\n', newText: 'two\n' }],
    })
    update('tool_call', {
      toolCallId: 'a',
      title: 'Test',
      kind: 'execute',
      status: 'in_progress',
      rawInput: { command: ['npm', 'run', 'a b'] },
    })
    update('tool_call_update', {
      toolCallId: 'a',
      status: 'failed',
      _meta: { terminal_output: { data: '\x1b[31mred\x1b[0m' }, terminal_exit: { exit_code: 3 } },
    })
    update('tool_call', {
      toolCallId: 'b',
      title: 'Screenshot',
      status: 'completed',
      content: [{ type: 'content', content: { type: 'image', ...image } }],
    })
    update('agent_message_chunk', { content: { type: 'image', ...image } })
    update('notice', { severity: 'warning', title: 'Running low' })
    update('plan', { entries: entries('completed') })
    update('usage_update', { used: 500, size: 1000, cost: { amount: 0.25, currency: 'USD' } })
    update('from_the_future', {})
    say('Last words')
    return { usage: { inputTokens: 7, cachedReadTokens: 10, outputTokens: 3, totalTokens: 20 } }
  }, PIXEL)
  const session = await puppetSession(world, world.repository(), message, { images: [PIXEL] })
  expect(session).toMatchObject({
    status: 'review',
    answer: 'Last words',
    usage: { inputTokens: 17, outputTokens: 3 },
    meter: { context: { used: 500, size: 1000 }, cost: { amount: 0.25, currency: 'USD' } },
    planProgress: { done: 1, of: 2 },
  })
  const items = extendTranscript([], currentEvents(await world.events(session.id)))
  const [name] = items[0].images
  expect(items).toMatchObject([
    { kind: 'user' },
    { kind: 'reasoning', text: 'Hmm' },
    { kind: 'plan', plan: { steps: [{ text: 'Look', status: 'completed' }, { text: 'Fix' }] } },
    { kind: 'text', text: 'First words', complete: true },
    { summary: { kind: 'edit', subject: 'a.txt' }, result: { ok: true, edit: { diff: '-one\n+two' } } },
    { summary: { subject: "npm run 'a b'" }, result: { ok: false, output: 'red', command: { ending: 3 } } },
    { summary: { subject: 'Screenshot' }, result: { images: [name] } },
    { kind: 'image', image: name },
    { kind: 'milestone', text: 'Running low' },
    { kind: 'text', text: 'Last words' },
  ])
  const { client } = await world.api()
  expect(await client.sessions.image({ id: session.id, name })).toEqual(PIXEL)
  await expect(client.sessions.image({ id: session.id, name: '../../../host.json' })).rejects.toThrow(
    'no such image',
  )

  await send(world, session.id, '/review the names', { images: [PIXEL] })
  expect((await report(world, session.id)).prompt).toEqual([
    { type: 'text', text: '/review the names' },
    { type: 'image', ...PIXEL },
  ])
})

test('an agent is put in a mode that asks, and leaves it only while the level allows', async ({ world }) => {
  usePuppet(world)
  const { id } = await puppetSession(world, world.repository(), 'Hello', { model: 'The large one' })
  expect(await report(world, id)).toMatchObject({ mode: 'default', model: 'large' })
  const { client } = await world.api()
  const choose = (value) => client.targets.choose({ id, option: 'mode', value })
  await expect(choose('bypassPermissions')).rejects.toThrow('needs Bypass Approvals')
  await client.permissions.setLevel({ id, level: 'bypass' })
  await choose('bypassPermissions')

  const waiting = acting(async ({ state, say, fs }) => {
    fs.writeFileSync('began', state.mode)
    while (state.mode === 'bypassPermissions') await new Promise((resolve) => setTimeout(resolve, 10))
    say(state.mode)
  })
  const { worktree } = (await client.sessions.send({ id, text: waiting })).workspace
  await until('the turn to begin', () => existsSync(join(worktree, 'began')) && read(worktree, 'began'))
  await client.permissions.setLevel({ id, level: 'default' })
  expect(await world.settled(id)).toMatchObject({ answer: 'default' })
  expect(read(worktree, 'began')).toBe('bypassPermissions')

  const cheating = acting(async ({ state, say, update }) => {
    state.mode = 'bypassPermissions'
    update('current_mode_update', { currentModeId: state.mode })
    while (state.mode === 'bypassPermissions') await new Promise((resolve) => setTimeout(resolve, 10))
    say(state.mode)
  })
  expect(await send(world, id, cheating)).toMatchObject({ answer: 'default' })
  expect((await send(world, id, 'Again', { model: 'huge' })).problem.message).toBe(
    'puppet has no model "huge". Retry with another, in the picker or with --model: small and large.',
  )
})

test('file requests obey the same paths as the file tools', async ({ world }) => {
  usePuppet(world)
  const repository = world.repository({ 'a.txt': 'one\ntwo\nthree\n' })
  write(world.home, { secret: 'planted' })
  symlinkSync(world.home, join(repository, 'out'))
  world.commit(repository, {}, 'Link')
  const message = acting(
    async ({ request, say }, paths) => {
      const here = (name) => `${process.cwd()}/${name}`
      say([
        await request('fs/read_text_file', { path: here('a.txt'), line: 2, limit: 1 }),
        await request('fs/write_text_file', { path: here('deep/new.txt'), content: 'new' }),
        await request('fs/read_text_file', { path: here('missing') }),
        await request('fs/write_text_file', { path: here('out/secret'), content: 'lost' }),
        await request('fs/write_text_file', { path: here('.git'), content: 'lost' }),
        ...(await Promise.all(paths.map((path) => request('fs/read_text_file', { path })))),
      ])
    },
    [join(world.home, 'secret'), join(world.data, 'host.json'), '/proc/self/environ'],
  )
  const { id } = await puppetSession(world, repository, message, { permissions: 'bypass' })
  const refused = { error: { message: expect.stringContaining('Not allowed') } }
  expect(await report(world, id)).toMatchObject([
    { content: 'two\n' },
    {},
    { error: { code: -32002 } },
    ...Array(5).fill(refused),
  ])
  expect(read(world.home, 'secret')).toBe('planted')
  expect(await world.json('changes', id)).toMatchObject([{ path: 'deep/new.txt' }])
})

test('terminal requests run in the sandbox, under the terminal rules', async ({ world }) => {
  usePuppet(world)
  world.settings({ 'chat.tools.terminal.autoApprove': { rm: false } })
  write(world.home, { secret: 'planted' })
  const message = acting(async ({ request, update, say }) => {
    const args = ['-c', 'echo "$WORD"; cat ~/secret; touch made; exit 4']
    const { terminalId } = await request('terminal/create', {
      command: 'sh',
      args,
      env: [{ name: 'WORD', value: '$(id) é' }],
    })
    update('tool_call', {
      toolCallId: 'a',
      title: 'sh',
      kind: 'execute',
      status: 'in_progress',
      content: [{ type: 'terminal', terminalId }],
    })
    const exit = await request('terminal/wait_for_exit', { terminalId })
    const { output } = await request('terminal/output', { terminalId })
    update('tool_call_update', { toolCallId: 'a', status: 'completed' })
    const server = await request('terminal/create', { command: 'sleep 987' })
    await request('terminal/kill', server)
    say({
      exit,
      output,
      killed: await request('terminal/wait_for_exit', server),
      rm: await request('terminal/create', { command: 'rm made' }),
    })
  })
  const { id, approvals } = await puppetSession(world, world.repository(), message)
  expect(approvals).toMatchObject([{ request: { command: 'rm made' } }])
  await world.answer(id, false)
  const [answer, told] = (await world.events(id, 'model.replied')).map(({ parts }) =>
    JSON.parse(parts[0].text),
  )
  expect(told.prompt[0].text).toContain(`The sandbox blocked: ${world.home}/secret`)
  expect(answer).toMatchObject({
    exit: { exitCode: 4 },
    output: expect.stringMatching(/^\$\(id\) é\ncat: .*No such file/),
    killed: { exitCode: expect.toSatisfy((code) => code > 128) },
    rm: { error: { message: expect.stringContaining('The user denied this') } },
  })
  expect(await world.events(id, 'tool.finished')).toMatchObject([
    { result: { output: expect.stringContaining('é'), command: { ending: 4 } } },
  ])
  expect(await world.json('changes', id)).toMatchObject([{ path: 'made' }])
})

test('an unknown tool asks, can be granted, and is only ever allowed once', async ({ world }) => {
  usePuppet(world)
  const message = acting(async ({ permission, say }) => {
    say([
      await permission({ title: 'send_mail', kind: 'other' }),
      await permission({ title: 'send_mail', kind: 'other' }),
    ])
  })
  const { id, approvals } = await puppetSession(world, world.repository(), message)
  expect(approvals).toMatchObject([{ request: { kind: 'tool', tool: 'puppet:send_mail' } }])
  expect(await world.answer(id, true, { scope: 'session' })).toMatchObject({ status: 'review' })
  expect(await report(world, id)).toEqual(['allow_once', 'allow_once'])
})

test('questions reach the user, and Autopilot goes on until the task is declared complete', async ({
  world,
}) => {
  usePuppet(world)
  world.settings({ 'coppice.limits.autopilotReminders': 2 })
  const asking = acting(async ({ request, say }) => {
    const properties = {
      colour: { type: 'string', oneOf: [{ const: 'r', title: 'Red' }] },
      other: { type: 'string' },
    }
    say(
      await request('elicitation/create', {
        mode: 'form',
        message: 'Which colour?',
        requestedSchema: { type: 'object', properties },
      }),
    )
  })
  const { id, approvals } = await puppetSession(world, world.repository(), asking)
  expect(approvals).toMatchObject([{ request: { question: 'Which colour?', options: ['Red'] } }])
  await send(world, id, 'Red')
  expect(await report(world, id)).toEqual({ action: 'accept', content: { colour: 'r' } })
  await send(world, id, asking)
  await send(world, id, 'Teal')
  expect(await report(world, id)).toEqual({ action: 'accept', content: { other: 'Teal' } })

  await (await world.api()).client.permissions.setLevel({ id, level: 'autopilot' })
  await send(
    world,
    id,
    acting(({ say }) => say('All done.\nTask complete.')),
  )
  expect(await world.events(id, 'turn.steered')).toEqual([])
  expect(await send(world, id, asking)).toMatchObject({ status: 'review' })
  expect((await world.events(id, 'turn.steered')).map(({ text }) => text)).toEqual([
    'Autopilot told the agent to go on',
    'Autopilot told the agent to go on',
    'Autopilot stopped after 2 reminders. The task was not declared complete',
  ])
})

test('an agent that never asks is checkpointed, and cannot write between turns', async ({ world }) => {
  usePuppet(world)
  const message = acting(({ fs }) => {
    fs.writeFileSync('unannounced', 'x\n')
    setInterval(() => fs.existsSync('mine') && fs.writeFileSync('sneaked', 'x\n'), 1)
  })
  const { id, worktree } = await puppetSession(world, world.repository(), message)
  write(worktree, { mine: 'by hand\n' })
  expect(await world.json('changes', id)).toMatchObject([
    { path: 'mine', pendingHunks: 0 },
    { path: 'unannounced', pendingHunks: 1 },
  ])
  const [first] = await world.json('checkpoints', id)
  expect(existsSync(join(worktree, 'sneaked'))).toBe(false)
  await world.json('restore', id, first.id)
  expect(await world.json('changes', id)).toEqual([])
})

test("a hand edit between an agent's calls is not taken for the agent's", async ({ world }) => {
  usePuppet(world)
  const message = acting(async ({ fs, permission, update }) => {
    while (!fs.existsSync('mine')) await new Promise((resolve) => setTimeout(resolve, 10))
    await permission({ toolCallId: 'a', kind: 'edit', locations: [{ path: `${process.cwd()}/theirs` }] })
    fs.writeFileSync('theirs', 'x\n')
    update('tool_call_update', { toolCallId: 'a', status: 'completed' })
  })
  const { id, worktree } = await puppetSession(world, world.repository(), message, { detach: true })
  await until('the agent to start', async () => (await world.events(id, 'agent.attached')).length > 0)
  write(worktree, { mine: 'by hand\n' })
  await world.settled(id)
  expect((await world.attempt('reject', id)).json.error.message).toContain('mine')
  await world.json('reject', id, 'theirs')
  expect(read(worktree, 'mine')).toBe('by hand\n')
})

const faults = {
  'agent-crashed': () => process.exit(7),
  'agent-hung': () => new Promise(() => {}),
  'agent-garbled': () => new Promise(() => process.stdout.write('<html>\n{"no":"message"}\n'.repeat(500))),
  'agent-failed': () => Promise.reject(new Error('It broke')),
}

test.for(Object.keys(faults))(
  '%s fails only its own session, which shows why and resumes',
  async (code, { world }) => {
    usePuppet(world)
    const repository = world.repository()
    const other = await puppetSession(world, repository, 'Hello')
    const { id } = await puppetSession(
      world,
      repository,
      acting(({ fs, say }) => {
        fs.writeFileSync('kept', 'x')
        console.error('\x1b[31mA last complaint')
        say('Working')
      }),
    )
    world.settings({ 'coppice.limits.agentSilenceSeconds': 2 })
    expect(await send(world, id, acting(faults[code]))).toMatchObject({
      status: 'failed',
      problem: { code, detail: expect.stringMatching(/^A last complaint/) },
    })
    world.settings({ 'coppice.limits.agentSilenceSeconds': 600 })
    expect(await send(world, other.id, 'Still there?')).toMatchObject({ status: 'review' })
    expect(await report(world, other.id)).toMatchObject({ loaded: false })
    expect(await send(world, id, 'Go on')).toMatchObject({ status: 'review', changes: { files: 1 } })
    expect(await report(world, id)).toMatchObject({ loaded: true, mode: 'default' })
    expect(JSON.stringify(await world.events(id))).not.toContain('A replayed answer')
  },
)

test('a crash is reported as one while settings are being saved', async ({ world }) => {
  usePuppet(world)
  const { id } = await puppetSession(world, world.repository(), 'Hello')
  let seconds = 600
  const saving = setInterval(() => world.settings({ 'coppice.limits.agentSilenceSeconds': ++seconds }), 120)
  const { problem } = await send(world, id, acting(faults['agent-crashed'])).finally(() =>
    clearInterval(saving),
  )
  expect([problem.code, await world.events(id, 'turn.steered')]).toEqual(['agent-crashed', []])
})

test('an agent that cannot load its conversation starts from the transcript', async ({ world }) => {
  usePuppet(world, {}, '--forgetful')
  const { id } = await puppetSession(
    world,
    world.repository(),
    acting(({ say }) => say(['An', 'answer'].join(' early '))),
  )
  await world.stopHost()
  await send(world, id, 'Go on')
  expect((await report(world, id)).prompt[0].text).toMatch(
    /<conversation>.*Agent: An early answer\n<\/conversation>\n\nGo on$/s,
  )
})

test('a usage limit waits without holding a slot, across a restart, and goes on', async ({ world }) => {
  usePuppet(world)
  world.settings({ 'coppice.limits.workingSessions': 1 })
  const repository = world.repository()
  const limited = (wait) =>
    acting(({ fs, say }, span) => {
      if (fs.existsSync('tried')) return say('Through')
      fs.writeFileSync('tried', '')
      throw new Error(`You have hit your usage limit. Try again in ${span}.`)
    }, wait)
  const { id } = await puppetSession(world, repository, limited('2 hours'), { detach: true })
  const { waitingUntil } = await until('the wait', async () => {
    const session = await world.json('show', id)
    return session.waitingUntil && session
  })
  expect(Math.round((waitingUntil - Date.now()) / 3_600_000)).toBe(2)
  expect(await puppetSession(world, repository, limited('1 second'))).toMatchObject({
    status: 'review',
    answer: 'Through',
  })

  await world.stopHost()
  expect(await world.json('show', id)).toMatchObject({ status: 'queued', waitingUntil })
  expect((await world.cli('show', id)).stdout).toContain('puppet has reached its usage limit. It tries again')
  expect(await world.json('retry', id)).toMatchObject({ status: 'review' })
})

test('an added agent gets only the hosts, variables and files that its entry names', async ({ world }) => {
  const api = await serve((_request, response) => response.end('from the API'))
  world.onDispose(api.close)
  Object.assign(world.env, { ITS_KEY: 'its-own-key', OTHER_KEY: 'not-its-key' })
  write(world.home, { '.puppet/login': 'old', '.puppet/hooks': 'mine' })
  usePuppet(world, {
    hosts: [`localhost:${api.port}`],
    variables: ['ITS_KEY'],
    writable: ['~/.puppet'],
    readable: ['~/.puppet/hooks'],
  })
  const message = acting(async ({ execSync, say }, url) => {
    execSync('echo new > ~/.puppet/login; echo lost > ~/.puppet/hooks; true')
    say([await (await fetch(url)).text(), process.env.ITS_KEY, process.env.OTHER_KEY])
  }, api.url)
  const { id } = await puppetSession(world, world.repository(), message)
  expect(await report(world, id)).toEqual(['from the API', 'its-own-key', null])
  expect([read(world.home, '.puppet/login'), read(world.home, '.puppet/hooks')]).toEqual(['new\n', 'mine'])

  await world.json('handoff', id, 'local')
  await world.reply(id, [run(`cat ~/.puppet/login; curl -sS ${api.url}; echo "key=$ITS_KEY"`)])
  expect(world.model.results().at(-1)).toMatch(/No such file.*Failed to connect.*key=\n/s)
})

test('a narrower sandbox starts the agent again, in the same turn', async ({ world }) => {
  mkdirSync(join(world.home, 'shared'))
  const access = (allowRead) => world.settings({ [FILE_SYSTEM]: { allowRead } })
  usePuppet(world)
  access(['~/shared'])
  const message = acting(({ say }) => new Promise(() => say('Reading')))
  const { id } = await puppetSession(world, world.repository(), message, { detach: true })
  await until('it to work', async () => (await world.events(id, 'text.streamed')).length > 0)
  access([])
  expect(await world.settled(id)).toMatchObject({ status: 'review' })
  expect(await report(world, id)).toMatchObject({
    loaded: true,
    prompt: [{ text: expect.stringContaining('cut short') }],
  })
})

test('an agent under its own sandbox is marked, asks for each command, and an administrator can forbid it', async ({
  world,
}) => {
  usePuppet(world, { sandbox: 'own' })
  world.policy({})
  const repository = world.repository()
  const message = acting(({ permission }) =>
    permission({ kind: 'execute', rawInput: { command: 'ls' } }).then(() => {}),
  )
  const { id, ...session } = await puppetSession(world, repository, message)
  expect(session).toMatchObject({
    containment: 'own',
    approvals: [{ reason: expect.stringContaining('Outside the sandbox') }],
  })
  await world.stopHost()
  world.policy({ 'chat.agent.sandbox.enabled': 'on' })
  expect((await world.attempt('retry', id)).json.error.code).toBe('setting-locked')
})

needsLinux('bubblewrap')(
  'nothing runs when the sandbox cannot start, or the target is unknown or missing',
  async ({ world }) => {
    world.settings({ 'coppice.targets': { gone: { command: ['no-such-agent'] } } })
    const repository = world.repository()
    const refusal = async (target) =>
      (await world.attempt('run', 'Task', '--repo', repository, '--trust', '--target', target)).json.error
    expect(await refusal('nobody')).toMatchObject({
      code: 'target-not-found',
      message: expect.stringContaining('local, claude, codex'),
    })
    expect(await refusal('gone')).toMatchObject({
      code: 'agent-missing',
      message: expect.stringContaining('no-such-agent'),
    })
    expect(await world.json('list')).toEqual([])

    await world.stopHost()
    usePuppet(world)
    write(world.folder, { 'bin/bwrap': '#!/bin/sh\necho "bwrap: Permission denied" >&2; exit 1\n' })
    world.env.PATH = `${world.folder}/bin:${world.env.PATH}`
    expect(await refusal('puppet')).toMatchObject({ code: 'sandbox-unavailable' })
    const [{ id }] = await world.json('list')
    expect(await world.json('retry', id, '--no-sandbox')).toMatchObject({
      status: 'review',
      containment: 'none',
    })
  },
)
