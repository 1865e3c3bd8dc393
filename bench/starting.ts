import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { create } from '../e2e/support/scripted-model.ts'
import { SIZES, sized, untilAtRest, withWorld } from './support/bench-world.ts'
import { median, medianOf, report, time } from './support/figures.ts'

const ROUNDS = 5
const TOGETHER = 10

export async function starting() {
  for (const size of SIZES)
    await withWorld(size, async ({ world, repository, finish }) => {
      const addWorktree = (name) =>
        promisify(execFile)('git', ['worktree', 'add', '-q', join(world.home, name)], {
          cwd: repository,
          env: world.env,
        })
      const baseline = await medianOf(ROUNDS, (round) => time(() => addWorktree(`plain${round}`)))
      /** The times to the last of the sessions' first requests, and to the last of the results of their first writes. */
      async function start(sessions) {
        const tasks = await Promise.all(
          Array.from({ length: sessions }, () => finish([create('src/new.txt', 'Text\n')])),
        )
        await untilAtRest(world.host().pid)
        const pressedAt = Math.min(...tasks.map((task) => task.pressedAt))
        return [0, 1].map(
          (request) => Math.max(...tasks.map(({ arrivals }) => arrivals[request])) - pressedAt,
        )
      }
      const of = 'git worktree add'
      report(sized('First start of a host', size), (await start(1))[0], { baseline, of })
      const starts = []
      while (starts.length < ROUNDS) starts.push(await start(1))
      report(sized('Start', size), median(starts.map(([request]) => request)), { baseline, of, most: 0.2 })
      report(sized('Start to first write', size), median(starts.map(([, write]) => write)), { baseline, of })
      if (size !== SIZES[0]) return
      // One after another, since git fails on an entry that another is writing.
      const ten = { baseline: TOGETHER * baseline, of: `${of}, ten times` }
      const [request, write] = await start(TOGETHER)
      report(sized('Last of ten starts', size), request, { ...ten, most: 0.2 })
      report(sized('Last of ten starts', size), request, { baseline, of })
      report(sized('Last of ten first writes', size), write, ten)
    })
}
