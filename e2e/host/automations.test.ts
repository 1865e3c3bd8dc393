import { existsSync, globSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect } from 'vitest'
import { controlClock } from '../support/clock.ts'
import { test } from '../support/fixtures.ts'
import { startGitea } from '../support/gitea.ts'
import { call, create, held, readFile, say, using } from '../support/scripted-model.ts'
import { read, runProgram, until } from '../support/world.ts'

const automate = (world, repository, name, ...options) =>
  world.json('automate', name, `Do ${name}`, '--repo', repository, '--trust', ...options)

async function shown(world, name) {
  const { client } = await world.api()
  return (await (await client.automations.watch()).next()).value.automations.find((one) => one.name === name)
}

const ended = (world, name, count) =>
  until(`run ${count} to end`, async () => {
    const { runs } = await shown(world, name)
    return runs.length >= count && runs[0].outcome && runs
  })

/** Longer than it takes the host to look at the clock twice. */
const glance = () => sleep(2500)

test('both changes of the clocks give one run a day, and downtime is caught up once', async ({ world }) => {
  const setClock = controlClock(world, '2027-03-13T12:00Z')
  const repository = world.repository()
  const { next } = await automate(
    world,
    repository,
    'spring',
    '--daily',
    '02:30',
    '--time-zone',
    'America/New_York',
  )
  expect(next[0]).toBe(Date.parse('2027-03-14T07:30Z'))
  setClock('2027-03-14T07:29Z')
  await glance()
  expect((await shown(world, 'spring')).runs).toEqual([])
  setClock('2027-03-14T07:30Z')
  expect(await ended(world, 'spring', 1)).toMatchObject([
    { cause: 'schedule', outcome: 'unchanged', answer: 'Done.' },
  ])
  expect(await world.json('list')).toMatchObject([{ title: 'spring', status: 'archived' }])

  await world.stopHost('SIGKILL')
  setClock('2027-11-06T12:00Z')
  expect(await ended(world, 'spring', 2)).toMatchObject([{ cause: 'catch-up' }, {}])
  await world.json('automations', 'pause', 'spring')

  await automate(world, repository, 'autumn', '--daily', '01:30', '--time-zone', 'America/New_York')
  setClock('2027-11-07T05:30Z')
  await ended(world, 'autumn', 1)
  await world.stopHost()
  // 01:30 again, and then a clock that is set back past the first.
  for (const time of ['2027-11-07T06:30Z', '2027-11-07T05:00Z', '2027-11-07T05:30Z']) {
    setClock(time)
    await world.api()
    await glance()
  }
  expect(await shown(world, 'autumn')).toMatchObject({
    runs: [{}],
    next: ['08', '09', '10'].map((day) => Date.parse(`2027-11-${day}T06:30Z`)),
  })

  setClock('2027-11-07T20:00Z')
  await world.json('automations', 'resume', 'spring')
  await glance()
  expect((await shown(world, 'spring')).runs).toHaveLength(2)
})

test('runs never overlap, and those that fell due meanwhile come to one', async ({ world }) => {
  const setClock = controlClock(world, '2027-01-01T00:30Z')
  const step = held(create('a', 'A'))
  world.model.script('Do slow', [step])
  await automate(world, world.repository(), 'slow', '--hourly', '0')
  setClock('2027-01-01T01:00Z')
  await step.reached
  setClock('2027-01-01T04:10Z')
  await glance()
  expect((await world.attempt('automations', 'run', 'slow')).json.error.code).toBe('automation-running')
  expect(await world.json('list')).toHaveLength(1)
  step.release()
  expect(await ended(world, 'slow', 2)).toMatchObject([
    { cause: 'catch-up', outcome: 'changed' },
    { outcome: 'changed' },
  ])
  expect((await world.json('list')).map(({ status }) => status)).toEqual(['review', 'review'])
})

test('a run ends in a draft pull request, or says why it could not', async ({ world }) => {
  const gitea = await startGitea()
  world.onDispose(gitea.stop)
  world.env.GITEA_TOKEN = gitea.token
  const repository = world.repository()
  world.model.script('Do deps', [create('a', 'A'), say('Updated one.')])
  await automate(world, repository, 'deps', '--weekly', 'Mon 06:00', '--pull-request')
  expect((await world.attempt('automations', 'run', 'deps')).json.error.code).toBe('no-remote')
  expect(await ended(world, 'deps', 1)).toMatchObject([
    { cause: 'hand', outcome: 'changed', problem: { message: expect.stringContaining('remote') } },
  ])
  const api = await gitea.publish(world, repository)
  await world.json('automations', 'run', 'deps')
  const [{ outcome, url }] = await ended(world, 'deps', 2)
  expect([outcome, await gitea.api(`${api}/pulls`)]).toMatchObject([
    'pull-request',
    [{ draft: true, html_url: url, body: expect.stringContaining('Updated one.') }],
  ])

  const steps = [{ error: { message: 'Revoked.' }, status: 401 }]
  world.model.script('Do flaky', steps)
  await automate(world, repository, 'flaky', '--weekly', 'Mon 06:00', '--pull-request')
  await world.attempt('automations', 'run', 'flaky')
  const [failed] = await ended(world, 'flaky', 1)
  expect(failed.outcome).toBe('failed')
  steps[0] = create('b', 'B')
  await world.json('retry', failed.sessionId)
  await until('its pull request', async () => (await ended(world, 'flaky', 1))[0].outcome === 'pull-request')
  expect(await gitea.api(`${api}/pulls`)).toHaveLength(2)
})

test('a run stops at its cap, and one that a crash cut short does not hold up the next', async ({
  world,
}) => {
  world.settings({ 'coppice.models': { 'mock/scripted': { price: { input: 1000, output: 0 } } } })
  world.model.script('Do dear', [using(readFile('README.md'), 2000, 0)])
  await automate(
    world,
    world.repository(),
    'dear',
    '--cron',
    '0 0 1 1 *',
    '--cap',
    '1.5',
    '--permissions',
    'bypass',
  )
  const { status, json } = await world.attempt('automations', 'run', 'dear')
  expect([status, json.approvals[0].request.cause]).toEqual([
    3,
    'This session has spent $2.00, and the cap is $1.50',
  ])
  await world.stopHost('SIGKILL')
  expect(await ended(world, 'dear', 1)).toMatchObject([{ outcome: 'stopped' }])
  expect((await world.attempt('automations', 'run', 'dear')).status).toBe(3)
})

test('what would make every run fail is refused, and a change keeps the rest', async ({ world }) => {
  const repository = world.repository()
  const refusal = async (...options) =>
    (await world.attempt('automate', 'a', 'Task', '--repo', repository, '--trust', ...options)).json.error
      .message
  expect(await refusal()).toContain('Say when')
  expect(await refusal('--daily', '25:00')).toContain('such as 06:30')
  expect(await refusal('--daily', '6:00', '--time-zone', 'Nowhere')).toContain('not a time zone')
  expect(await refusal('--daily', '6:00', '--base', 'gone')).toContain('no branch')
  expect(await refusal('--daily', '6:00', '--agent', 'Nobody')).toContain('no agent named')
  await world.json('automate', 'docs', '--template', 'docs', '--repo', repository, '--pull-request')
  expect(await world.json('automate', 'Docs', '--daily', '7:05')).toMatchObject({
    name: 'docs',
    base: 'main',
    pullRequest: true,
    task: expect.stringContaining('README'),
    schedule: { cron: '5 7 * * *' },
  })
  await world.json('automations', 'remove', 'docs')
  expect(await world.json('automations')).toEqual([])
})

test('the host stays for an automation, and its login item starts it', async ({ world }) => {
  world.env.COPPICE_IDLE_MS = '1000'
  await automate(world, world.repository(), 'a', '--cron', '0 0 1 1 *')
  await sleep(3000)
  expect(existsSync(join(world.data, 'host.json'))).toBe(true)
  await world.json('automations', '--at-login', 'on')
  await world.stopHost()
  const [item] = globSync(join(world.home, '.config/autostart/*.desktop'))
  const { COPPICE_HOME: _home, ...env } = world.env
  const host = runProgram('sh', ['-c', /^Exec=(.*)/m.exec(read(item))[1]], { env })
  await until('the host', () => existsSync(join(world.data, 'host.json')))
  await world.json('automations', 'pause', 'a', '--at-login', 'off')
  expect([existsSync(item), (await host).status]).toEqual([false, 0])
})

test('a cap on a model with no price is said to ask, until it has one', async ({ world }) => {
  await automate(world, world.repository(), 'dear', '--cron', '0 0 1 1 *', '--cap', '2')
  const shown = async () => (await world.cli('automations', 'show', 'dear')).stdout
  expect(await shown()).toContain('mock/scripted has no price, so each run will wait to ask')
  world.settings({ 'coppice.models': { 'mock/scripted': { price: { input: 1, output: 1 } } } })
  await until('the price to count', async () => !(await shown()).includes('no price'))
})

test('a run whose Autopilot gives up stays on the board, and the history says why', async ({ world }) => {
  world.settings({ 'coppice.limits.autopilotReminders': 1 })
  await automate(world, world.repository(), 'vague', '--cron', '0 0 1 1 *', '--permissions', 'autopilot')
  const { status, json } = await world.attempt('automations', 'run', 'vague')
  expect([status, json.error.code]).toEqual([1, 'gave-up'])
  const { id } = json
  const ended = async () =>
    (await world.json('automations', 'show', 'vague')).runs.find(({ outcome }) => outcome)
  expect(await until('the run to end', ended)).toMatchObject({
    outcome: 'unchanged',
    problem: { code: 'gave-up' },
  })
  expect(await world.settled(id)).toMatchObject({
    status: 'review',
    gaveUp: expect.stringContaining('after 1 reminder.'),
  })
  await world.reply(id, [call('task_complete', { summary: 'Nothing to do.' })])
  expect((await world.settled(id)).gaveUp).toBeUndefined()
})
