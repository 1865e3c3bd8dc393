import { spawn } from 'node:child_process'
import type { Readable, Writable } from 'node:stream'
import { json } from 'node:stream/consumers'
import { SandboxManager } from '@anthropic-ai/sandbox-runtime'
import type { Environment } from '../../../base/git/run.ts'
import { kill } from '../../../base/platform/kill.ts'
import { findProgram } from '../../../base/settings/locate.ts'
import type { BubblewrapRules } from '../protocol.ts'
import { type Launched, unknownCommand } from './launch.ts'
import { filterAgainstUserNamespaces } from './user-namespaces.ts'

/** The library starts from a readable root and has no overlays, so its mounts are replaced and the rest is kept. */
export function startBubblewrap(
  [program = '', ...args]: string[],
  { mounting, sealing, anySocket }: BubblewrapRules,
  env: Environment,
): Launched {
  const first = args.findIndex((_, index) => args.slice(index, index + 3).join(' ') === '--ro-bind / /')
  const [devices, last] = [args.indexOf('--dev'), args.indexOf('--')]
  if (program !== 'bwrap' || first === -1 || devices < first || last < devices) throw unknownCommand()
  const proxy = new Set([SandboxManager.getLinuxHttpSocketPath(), SandboxManager.getLinuxSocksSocketPath()])
  const needsFilter = anySocket && !args.includes('--disable-userns')
  const options = [
    ...args.slice(0, first),
    ...mounting,
    ...[...proxy].flatMap((socket) => (socket ? ['--bind', socket, socket] : [])),
    ...args.slice(devices, last),
    ...sealing,
    ...['--info-fd', '4', ...(needsFilter ? ['--seccomp', '5'] : [])],
  ]
  const child = spawn(findProgram(program) ?? program, ['--args', '3', ...args.slice(last)], {
    env,
    stdio: ['inherit', 'inherit', 'inherit', 'pipe', 'pipe', needsFilter ? 'pipe' : 'ignore'],
  })
  const [, , , optionsPipe, info, filterPipe] = child.stdio as unknown as [
    0,
    0,
    0,
    Writable,
    Readable,
    Writable?,
  ]
  optionsPipe.on('error', () => {}).end(options.map((word) => `${word}\0`).join(''))
  filterPipe?.on('error', () => {}).end(filterAgainstUserNamespaces())
  const firstProcess = json(info).then(
    (told) => (told as { 'child-pid': number })['child-pid'],
    () => undefined,
  )
  // A sandbox that is still being set up does not yet die with its parent. Ending its first process ends them all.
  async function end() {
    const pid = await firstProcess
    if (pid && child.exitCode === null) kill(pid)
  }
  return { child, firstProcess, end }
}
