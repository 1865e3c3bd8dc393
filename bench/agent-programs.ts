// What a user with a subscription runs: sessions on Claude or Codex.
import { setTimeout as sleep } from 'node:timers/promises'
import { agents, useAgents as setUpAgents } from '../e2e/support/agents.ts'
import { until } from '../e2e/support/world.ts'
import { kinds } from './steps.ts'
import { startModelOnAnyWire } from './support/any-wire.ts'
import { SIZES, usageOf, withWorld } from './support/bench-world.ts'
import { median, report } from './support/figures.ts'
import { gapsOf, THINKING_MS } from './support/model.ts'
import { runPeer } from './support/peers.ts'

const SESSIONS = 20
const EACH = 15
const IDLE_MS = 70_000

const scripts = (target, count) =>
  Array.from({ length: count }, (_, index) => kinds.script(agents[target], `src/step${index}.txt`))

async function measure(target, bench) {
  const { world, model, finish } = bench
  await setUpAgents(world, [target], { url: model.url })
  const alone = await runPeer(bench, target, scripts(target, EACH), THINKING_MS)
  const own = await finish(scripts(target, EACH), { target, thinkMs: THINKING_MS })
  report(`Script step on ${target}`, median(gapsOf(own)), { baseline: median(gapsOf(alone)), of: 'it alone' })

  const { client } = await world.api()
  await client.sessions.stop({ id: own.id })
  const used = () => usageOf(world.host().pid).megabytes
  let most = 0
  const watch = setInterval(() => {
    most = Math.max(most, used())
  }, 1000)
  const tasks = await Promise.all(
    Array.from({ length: SESSIONS }, () => finish(scripts(target, 4), { target, thinkMs: 10 * THINKING_MS })),
  ).finally(() => clearInterval(watch))
  const ofTwenty = { baseline: SESSIONS * alone.megabytes, of: 'twenty of it alone', unit: 'MB' }
  report(`Memory, 20 working on ${target}`, most, ofTwenty)
  await sleep(IDLE_MS)
  report(`Memory, 20 idle on ${target}`, used(), ofTwenty)

  const next = model.task([])
  const sentAt = performance.now()
  await client.sessions.send({ id: tasks[0].id, text: next.text })
  await until('the request', () => next.arrivals[0])
  const start = { baseline: own.arrivals[0] - own.pressedAt, of: 'a first start' }
  report(`Message to an idle session on ${target}`, next.arrivals[0] - sentAt, start)
}

export async function agentPrograms() {
  for (const target of ['claude', 'codex'])
    await withWorld(SIZES[0], (bench) => measure(target, bench), startModelOnAnyWire)
}
