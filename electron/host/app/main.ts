// A program: the host as the window and the command line start it, in the background.
import { REPAIR_SWITCH } from '#shared/database.ts'
import { toProblem } from '#shared/problem.ts'
import { dataFolder } from '../../discovery/data-folder.ts'
import type { StartReport } from '../../discovery/ensure-host.ts'
import { startHost } from './start-host.ts'

const IDLE_MS = Number(process.env.COPPICE_IDLE_MS) || 60_000

const report = (message: StartReport) =>
  new Promise((resolve) => (process.send ? process.send(message, resolve) : resolve(false)))

try {
  const host = await startHost({
    home: dataFolder(),
    idleMs: IDLE_MS,
    repair: process.argv.includes(REPAIR_SWITCH),
  })
  await report({ ready: true, repaired: host.repaired })
  await host.stopped
  process.exit(0)
} catch (error) {
  await report({ ready: false, problem: toProblem(error) })
  process.exit(1)
}
