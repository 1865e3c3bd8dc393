// Memory is made short by asking for more to be left over than any computer has.
import { expect } from 'vitest'
import { needsLinux, test } from '../support/fixtures.ts'
import { acting, puppetSession, usePuppet } from '../support/puppet.ts'
import { held, run, say } from '../support/scripted-model.ts'
import { until } from '../support/world.ts'

const runShort = (world) => world.settings({ 'coppice.limits.spareMemoryBytes': 2 ** 50 })

test('sessions queue, say so, and go on one at a time', async ({ world }) => {
  runShort(world)
  const [repository, answer] = [world.repository(), held(say('Done.'))]
  await world.session(repository, [answer], { detach: true })
  await answer.reached
  const later = [
    await world.session(repository, [], { detach: true }),
    await world.session(repository, [], { detach: true }),
  ]
  for (const { id } of later) await until('the reason', async () => (await world.get(id)).waitsForMemory)
  await world.json('stop', later[0].id)
  answer.release()
  const ends = [await world.settled(later[0].id), await world.settled(later[1].id)]
  expect(ends.map(({ status, waitsForMemory }) => [status, waitsForMemory])).toEqual([
    ['interrupted', undefined],
    ['review', undefined],
  ])
})

test('a runaway command is ended, a small one is not, and the agent is told', async ({ world }) => {
  runShort(world)
  const taking = (megabytes, seconds) =>
    run(`python3 -c 'import time; x = b"x" * (${megabytes} << 20); time.sleep(${seconds})'`)
  const { id } = await world.session(world.repository(), [
    taking(50, 2),
    taking(1200, 100),
    run('echo still here'),
  ])
  const [small, large, next] = world.model.results()
  expect([small, large, next]).toEqual([
    expect.stringContaining('Exit status 0'),
    expect.stringMatching(/running out of memory, so python3 was ended at \d+ MB.*Exit status 137/s),
    expect.stringContaining('still here'),
  ])
  expect(await world.events(id, 'turn.steered')).toMatchObject([
    { text: expect.stringContaining('python3 was ended') },
  ])
})

needsLinux('its limits on processes')(
  'the system ends a command before the host, and a sandbox cannot take every process',
  async ({ world }) => {
    await world.session(world.repository(), [run('cat /proc/self/oom_score_adj; ulimit -Hu')])
    const [score, limit] = world.model.results()[0].split('\n')
    const { soft } = process.report.getReport().userLimits.max_user_processes
    expect([score, limit]).toEqual(['1000', soft === 'unlimited' ? soft : `${Math.floor(soft / 4) * 3}`])
  },
)

test.for([
  ['is ended, and resumes its conversation unseen', [], true],
  ['that could not resume is left running', ['--forgetful'], false],
])('a resting agent program %s', async ([, args, isEnded], { world }) => {
  usePuppet(world, {}, ...args)
  const repository = world.repository()
  const { id } = await puppetSession(
    world,
    repository,
    acting(({ say }) => say('First')),
  )
  // A sandbox with nothing in it goes in the same round, and its /tmp with it.
  const witness = await world.session(repository, [run('touch /tmp/mark')])
  runShort(world)
  await until('the round', async () => {
    await world.reply(witness.id, [run('ls /tmp/mark')])
    return (
      world.model.results().at(-1).includes('No such file') ||
      void (await new Promise((resolve) => setTimeout(resolve, 3000)))
    )
  })
  await world.reply(id, [], { text: acting(({ say, state }) => say([state.loaded, state.prompts.length])) })
  expect((await world.events(id, 'text.streamed')).map(({ text }) => text)).toEqual([
    'First',
    JSON.stringify([isEnded, 2]),
  ])
  expect(await world.events(id, 'turn.steered')).toEqual([])
})
