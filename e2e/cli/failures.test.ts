import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { create, say } from '../support/scripted-model.ts'
import { write } from '../support/world.ts'

const runTask = (world, repository, steps, ...flags) => {
  world.model.script('Do it', steps)
  return world.attempt('run', 'Do it', '--repo', repository, '--trust', ...flags)
}

test('a run fails when Autopilot gives up, and still prints its session', async ({ world }) => {
  world.settings({ 'coppice.limits.autopilotReminders': 1 })
  const { status, json } = await runTask(
    world,
    world.repository(),
    [say('Hm.')],
    '--permissions',
    'autopilot',
  )
  const problem = { code: 'gave-up', message: expect.stringContaining('not declared complete') }
  expect([status, json]).toMatchObject([1, { title: 'Do it', status: 'review', problem, error: problem }])
  expect(await world.json('show', json.id)).toMatchObject({ problem })
  await world.json('archive', json.id)
  await world.json('unarchive', json.id)
})

test('run, fix and checks fail for as long as a check does', async ({ world }) => {
  world.settings({ 'coppice.checks.commands': ['true', 'test -e b.txt'], 'coppice.checks.fixAttempts': 0 })
  const { status, json } = await runTask(world, world.repository(), [create('a.txt', 'a\n')])
  const problem = { code: 'check-failed', message: '`test -e b.txt` failed on these files.' }
  expect([status, json.error]).toEqual([1, problem])
  const standings = [
    { command: 'true', state: 'passed' },
    { command: 'test -e b.txt', state: 'failed', problem },
  ]
  expect(await world.attempt('checks', json.id)).toEqual({ status: 1, json: standings })
  expect(await world.attempt('checks', json.id, '--run')).toEqual({ status: 1, json: standings })
  expect(await world.attempt('fix', json.id)).toMatchObject({ status: 1, json: { problem } })

  write(json.worktree, { 'b.txt': '' })
  expect(await world.attempt('checks', json.id)).toMatchObject({
    status: 1,
    json: [{ problem: { code: 'check-stale' } }, { problem: { code: 'check-stale' } }],
  })
  expect((await world.cli('checks', json.id, '--run')).status).toBe(0)
  expect((await world.cli('checks', json.id, '--exit-code')).status).toBe(2)
})

test('a run fails when a hook blocks its message', async ({ world }) => {
  const hooks = { UserPromptSubmit: [{ type: 'command', command: 'exit 2' }] }
  const repository = world.repository({ '.github/hooks/screen.json': JSON.stringify({ hooks }) })
  expect(await runTask(world, repository, [])).toMatchObject({
    status: 1,
    json: { error: { code: 'message-blocked' } },
  })
})

test("an automation's run fails when its pull request cannot be opened", async ({ world }) => {
  world.model.script('Do it', [create('a.txt', 'a\n')])
  const where = ['--repo', world.repository(), '--trust']
  await world.json('automate', 'Nightly', 'Do it', '--daily', '03:00', '--pull-request', ...where)
  expect(await world.attempt('automations', 'run', 'Nightly')).toMatchObject({
    status: 1,
    json: { status: 'review', error: { message: expect.stringContaining('remote') } },
  })
})

test('a session that had failed has failed still when it is unarchived, and can be retried', async ({
  world,
}) => {
  const steps = [{ error: { message: 'No such model', type: 'invalid_request_error' }, status: 404 }]
  const { id, status, problem } = await world.session(world.repository(), steps)
  expect(status).toBe('failed')
  await world.json('archive', id)
  expect(await world.json('unarchive', id)).toMatchObject({ status, problem })
  steps[0] = create('a.txt', 'a\n')
  expect((await world.json('retry', id)).status).toBe('review')
  await world.json('archive', id)
  expect((await world.json('unarchive', id)).status).toBe('review')
})
