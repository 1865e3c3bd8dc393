import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { setPriority } from 'node:os'
import { createInterface } from 'node:readline'
import type { Duplex } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Environment } from '../../../base/git/run.ts'
import { withDescendants } from '../../../base/platform/descendants.ts'
import { kill } from '../../../base/platform/kill.ts'
import { inspect, type ListedProcess, OUTSIDE_DESCRIPTOR, parseProcesses } from '../../../base/platform/ps.ts'
import { type Launched, unknownCommand } from './launch.ts'

const SANDBOX_EXEC = '/usr/bin/sandbox-exec'
const LEAVING_MS = 3000

/** The library's profile starts from a readable disk, so its rules for files are replaced and the rest is kept. */
export function startSeatbelt(words: string[], rules: string, env: Environment): Launched {
  const at = words.indexOf(SANDBOX_EXEC)
  const [flag, profile = '', ...command] = words.slice(at + 1)
  const [kept, dropped] = profile.split('\n; File read\n')
  if (words[0] !== 'env' || flag !== '-p' || !dropped || !kept?.includes('(deny default'))
    throw unknownCommand()
  const added: Environment = Object.fromEntries(words.slice(1, at).map((word) => word.split(/=(.*)/s)))
  const JAVA_TOOL_OPTIONS = [added.JAVA_TOOL_OPTIONS ?? [], env.JAVA_TOOL_OPTIONS].flat().join(' ')
  const child = spawn(SANDBOX_EXEC, ['-p', kept + rules, ...command], {
    env: { ...env, ...added, JAVA_TOOL_OPTIONS },
    stdio: ['inherit', 'inherit', 'inherit', 'pipe'],
  })
  // Inside, nothing may change a priority.
  try {
    if (child.pid) setPriority(child.pid, 10)
  } catch {
    // It is that low already.
  }

  // Should the supervisor be killed, what it was last seen to have started is ended from here.
  let seen = new Set<string>()
  const identityOf = ({ pid, group, name }: ListedProcess) => `${pid} ${group} ${name}`
  function follow(listing: string): number[] {
    const all = parseProcesses(listing)
    const known = all.filter((one) => seen.has(identityOf(one)) || (one.pid === child.pid && isRunning()))
    const inside = withDescendants(known, all)
    seen = new Set(inside.map(identityOf))
    return inside.map(({ pid }) => pid)
  }
  const isRunning = () => child.pid !== undefined && child.exitCode === null && child.signalCode === null

  const channel = (child.stdio[OUTSIDE_DESCRIPTOR] as Duplex).on('error', () => {})
  createInterface({ input: channel })
    .on('error', () => {})
    .on('line', (question) => {
      const answer = inspect(question)
      if (question === 'ps') follow(answer)
      channel.write(`${answer}\0`)
    })

  // Nothing here dies with its parent, so the supervisor gets time to end the commands.
  async function end() {
    if (isRunning()) {
      child.kill('SIGTERM')
      await Promise.race([once(child, 'exit'), sleep(LEAVING_MS)])
    }
    for (const pid of follow(inspect('ps'))) kill(pid)
  }
  return { child, end }
}
