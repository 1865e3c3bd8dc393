import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { CoppiceError, messageOf } from '#shared/problem.ts'
import type { Settings } from '../../../base/settings/settings.ts'

const ANSWER_MS = 60_000

const run = async (program: string, ...args: string[]) =>
  (await promisify(execFile)(program, args, { timeout: ANSWER_MS })).stdout

export const labelOf = (sessionId: string) => `dev.coppice.session=${sessionId}`

/** Docker's client is often there with no engine behind it, so each is tried. */
export async function findEngine(settings: Settings): Promise<string> {
  const configured = settings.get('coppice.containers.program')
  const faults: string[] = []
  for (const program of configured ? [configured] : ['docker', 'podman']) {
    try {
      await run(program, 'ps', '--quiet')
      return program
    } catch (error) {
      faults.push(messageOf(error))
    }
  }
  throw new CoppiceError(
    'container-engine',
    `${configured ? `${configured} does not answer` : 'Neither Docker nor Podman answers'}, so the Dev Container cannot run. Install or start it, then try again.`,
    faults.join('\n'),
  )
}

export async function removeContainers(settings: Settings, sessionId: string): Promise<void> {
  const engine = await findEngine(settings)
  const ids = (await run(engine, 'ps', '--all', '--quiet', '--filter', `label=${labelOf(sessionId)}`)).split(
    '\n',
  )
  for (const id of ids.filter(Boolean)) await run(engine, 'rm', '--force', '--volumes', id)
}
