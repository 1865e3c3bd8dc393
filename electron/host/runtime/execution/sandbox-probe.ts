import { join } from 'node:path'
import { type Problem, toProblem } from '#shared/problem.ts'
import type { Settings } from '../../base/settings/settings.ts'
import { commandEnvironment } from './environment.ts'
import { startSandbox } from './sandbox.ts'
import { noAccess } from './sandbox-access.ts'

/** Starts a real sandbox, which is the only sure way to know that one can be had. */
export async function probeSandbox(dataFolder: string, settings: Settings): Promise<Problem | undefined> {
  try {
    const sandbox = await startSandbox({
      dataFolder,
      scratch: join(dataFolder, 'probe'),
      readable: [],
      writable: [],
      frozen: [],
      access: { ...noAccess, ownSockets: settings.get('coppice.sandbox.ownSockets') },
      env: commandEnvironment(settings, 'sandbox'),
      mayReach: async () => false,
    })
    await sandbox.stop()
    return undefined
  } catch (error) {
    return toProblem(error)
  }
}
