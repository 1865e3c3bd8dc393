import { spawn } from 'node:child_process'
import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { REPAIR_SWITCH, type Repair } from '#shared/database.ts'
import { CoppiceError, type Problem } from '#shared/problem.ts'
import { platform } from '../host/base/platform/index.ts'
import { logFolder } from './data-folder.ts'
import { findRunningHost, type RunningHost } from './host-address.ts'

/** What a starting host tells the process that launched it. */
export type StartReport = { ready: true; repaired?: Repair } | { ready: false; problem: Problem }

const ATTEMPTS = 40

/** Finds the host for a data folder, or starts one that will outlive this process. */
export async function ensureHost(home: string, appRoot: string): Promise<RunningHost> {
  let problem: Problem = {
    code: 'host-failed',
    message: `The Coppice host does not answer. See ${logFolder(home)}.`,
  }
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const running = await findRunningHost(home)
    if (running) return running
    const report = await launch(home, appRoot)
    if (report.ready) continue
    problem = report.problem
    if (problem.code !== 'host-running') break
    // Another host holds the folder but does not answer: it is just starting or just leaving.
    await sleep(250)
  }
  throw new CoppiceError(problem.code, problem.message, problem.detail)
}

/** Starts a host that repairs the database first. One that is running must have been told to shut down. */
export async function startRepairing(home: string, appRoot: string): Promise<Repair> {
  for (let attempt = 1; ; attempt++) {
    const report = await launch(home, appRoot, REPAIR_SWITCH)
    if (report.ready) return report.repaired as Repair
    const { code, message, detail } = report.problem
    if (code !== 'host-running' || attempt === ATTEMPTS) throw new CoppiceError(code, message, detail)
    await sleep(250)
  }
}

/** By default Node lets this part of its heap grow to 192 MB on a large machine, to hold little but garbage. */
const YOUNG_HEAP = '--max-semi-space-size=8'

async function launch(home: string, appRoot: string, ...switches: string[]): Promise<StartReport> {
  await mkdir(home, { recursive: true, mode: 0o700 })
  const { helperExecPath } = process as { helperExecPath?: string }
  const node = process.env.COPPICE_NODE || (platform.desktop.hasDock && helperExecPath) || process.execPath
  const child = spawn(node, [YOUNG_HEAP, join(appRoot, 'dist/node/host.js'), ...switches], {
    cwd: home,
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    env: { ...process.env, COPPICE_HOME: home, ELECTRON_RUN_AS_NODE: '1' },
  })
  const report = await new Promise<StartReport>((resolve) => {
    const fail = (cause: string) => {
      const message = `The Coppice host could not start (${cause}). Run \`coppice serve\` to see why.`
      resolve({ ready: false, problem: { code: 'host-failed', message } })
    }
    child.once('message', (message) => resolve(message as StartReport))
    child.once('error', (error) => fail(error.message))
    child.once('close', (code, signal) => fail(`${node} ended with ${signal ?? `status ${code}`}`))
  })
  if (child.connected) child.disconnect()
  child.unref()
  return report
}
