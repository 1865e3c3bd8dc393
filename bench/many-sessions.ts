import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { openCoppice } from '../e2e/support/page.ts'
import { create } from '../e2e/support/scripted-model.ts'
import { read } from '../e2e/support/world.ts'
import { SIZES, usageOf, withWorld } from './support/bench-world.ts'
import { withPage } from './support/browser.ts'
import { report } from './support/figures.ts'
import { ENDLESS } from './support/model.ts'
import { runPeer } from './support/peers.ts'

const MANY = 100
const WATCHED_MS = 40_000

export async function startStreaming(start) {
  const tasks = []
  while (tasks.length < MANY) tasks.push(await start([ENDLESS]))
  await Promise.all(tasks.map(({ reached }) => reached.promise))
  return tasks
}

export function memory() {
  return withWorld(SIZES[0], async (bench) => {
    const { megabytes: baseline } = await runPeer(bench, 'opencode', [])
    await startStreaming(bench.start)
    let most = 0
    for (let waited = 0; waited < WATCHED_MS; waited += 1000) {
      await sleep(1000)
      most = Math.max(most, usageOf(bench.world.host().pid).megabytes)
    }
    report('Memory, 100 sessions streaming', most, { baseline, of: 'opencode', most: 0.75, unit: 'MB' })
  })
}

export function idle() {
  return withWorld(SIZES[0], async ({ world, finish }) => {
    const trace = join(world.folder, 'git-trace')
    world.env.GIT_TRACE = trace
    const gitRuns = () => (existsSync(trace) ? read(trace).split('trace: built-in').length - 1 : 0)
    for (let index = 0; index < MANY; index++) await finish([create(`src/new${index}.txt`, 'Text\n')])
    await withPage(async (page) => {
      await openCoppice(page, world)
      await sleep(WATCHED_MS)
      const used = () => usageOf(world.host().pid).processorMs
      const [runsBefore, usedBefore] = [gitRuns(), used()]
      await sleep(WATCHED_MS)
      const runs = gitRuns() - runsBefore
      report('Processor time, 100 idle sessions', used() - usedBefore, {
        baseline: WATCHED_MS,
        of: 'one core',
        most: 0.01,
      })
      console.log(
        `Git processes, 100 idle sessions: ${runs}, after ${runsBefore} at work, target 0: ${runs ? 'MISSED' : 'met'}`,
      )
    })
  })
}
