// What macOS's own programs say of its processes.

import { execFile, spawnSync } from 'node:child_process'
import { readSync, writeSync } from 'node:fs'
import { totalmem } from 'node:os'
import { promisify } from 'node:util'
import { isSandboxed } from './is-sandboxed.ts'
import type { LiveProcess, Platform } from './platform.ts'

/** In a sandbox, this leads to the process that started it. */
export const OUTSIDE_DESCRIPTOR = 3

const outputOf = (program: string, ...args: string[]) =>
  spawnSync(program, args, { encoding: 'utf8', env: { LC_ALL: 'C' }, maxBuffer: Infinity }).stdout ?? ''

/** `ps` asks for the user's processes, `marks` for Coppice's variable in each, and a list of ids for their ports. */
export function inspect(question: string): string {
  if (/^\d+(,\d+)*$/.test(question))
    return outputOf('/usr/sbin/lsof', '-nP', '-a', '-iTCP', '-sTCP:LISTEN', '-Fn', `-p${question}`)
  if (question === 'marks') {
    const listing = outputOf('/bin/ps', '-x', '-E', '-ww', '-o', 'pid=', '-o', 'command=')
    return [...listing.matchAll(/^ *(\d+) .* (COPPICE_COMMAND=\S+)/gm)]
      .map(([, pid, mark]) => `${pid} ${mark}\n`)
      .join('')
  }
  const columns = ['pid', 'ppid', 'pgid', 'stat', 'tty', 'ucomm']
  return outputOf('/bin/ps', '-x', ...columns.flatMap((name) => ['-o', `${name}=`]))
}

/** ps is setuid, and no such program starts in a sandbox. The answer ends with a NUL. */
function askOutside(question: string): string {
  const chunk = Buffer.alloc(65_536)
  let answer = ''
  try {
    writeSync(OUTSIDE_DESCRIPTOR, `${question}\n`)
    for (let length = 1; length > 0 && !answer.endsWith('\0'); answer += chunk.toString('latin1', 0, length))
      length = readSync(OUTSIDE_DESCRIPTOR, chunk)
  } catch {
    // That process has been killed.
  }
  return answer.slice(0, -1)
}

const ask = isSandboxed ? askOutside : inspect

export interface ListedProcess extends LiveProcess {
  group: number
  state: string
  name: string
}

/** ps names no session, so it is told by the terminal, or else taken to be the process group. */
export function parseProcesses(listing: string): ListedProcess[] {
  const rows = [...listing.matchAll(/^ *(\d+) +(\d+) +(\d+) +([^Z\s]\S*) +(\S+) +(.*?) *$/gm)].map(
    ([, entry = '', parent = '', group, state = '', terminal, name = '']) => ({
      entry,
      pid: Number(entry),
      parent,
      group: Number(group),
      state,
      terminal,
      name,
    }),
  )
  const leaders = rows.filter(({ state, terminal }) => state.includes('s') && terminal !== '??')
  const byTerminal = new Map(leaders.map(({ terminal, pid }) => [terminal, pid]))
  return rows.map(({ terminal, ...row }) => ({ ...row, session: byTerminal.get(terminal) ?? row.group }))
}

let environments: Map<string, string> | undefined

export function liveProcesses(): ListedProcess[] {
  environments = undefined
  return parseProcesses(ask('ps'))
}

/** Only the mark of a command. The system's own programs do not show even that. */
export function environmentOf({ entry }: LiveProcess): string {
  environments ??= new Map(
    ask('marks')
      .split('\n')
      .map((line) => line.split(' ') as [string, string]),
  )
  return environments.get(entry) ?? ''
}

export const commandLineOf = ({ entry }: LiveProcess) =>
  outputOf('/bin/ps', '-ww', '-o', 'command=', '-p', entry)

export const listeningPorts = (pids: number[]) =>
  pids[0] ? [...ask(pids.join()).matchAll(/^n.*:(\d+)$/gm)].map(([, port]) => Number(port)) : []

/** Unlike lsof, netstat also sees other users' services. */
export const portsInUse = () =>
  [...outputOf('/usr/sbin/netstat', '-an', '-p', 'tcp').matchAll(/\.(\d+) +\S+ +LISTEN/g)].map(([, port]) =>
    Number(port),
  )

/** Asleep and with no child, one of these can only be waiting for input. */
const READERS =
  /^((ba|z|da)?sh|cat|[ef]?grep|sed|awk|sort|uniq|wc|head|tr|cut|tee|xargs|jq|less|more|vim?|nano|patch)$/

/** macOS does not say what a process waits for. */
export function isReadingTerminal(leader: number): boolean {
  const session = liveProcesses().filter((one) => one.session === leader)
  const last = session.filter(({ entry }) => !session.some(({ parent }) => parent === entry))
  return last.length > 0 && last.every(({ state, name }) => /^[SI]/.test(state) && READERS.test(name))
}

const printedBy = (program: string, ...args: string[]) =>
  promisify(execFile)(program, args, { env: { LC_ALL: 'C' } }).then(
    ({ stdout }) => stdout,
    () => '',
  )

export const memory: Platform['memory'] = {
  // The percentage that `memory_pressure` calls free. Free pages alone are nearly always few.
  available: async () =>
    (Number(await printedBy('/usr/sbin/sysctl', '-n', 'kern.memorystatus_level')) / 100) * totalmem() ||
    Number.POSITIVE_INFINITY,
  async byProcess() {
    const listing = await printedBy(
      '/bin/ps',
      '-x',
      ...['pid', 'ppid', 'rss', 'ucomm'].flatMap((name) => ['-o', `${name}=`]),
    )
    return [...listing.matchAll(/^ *(\d+) +(\d+) +(\d+) +(.*?) *$/gm)].map(
      ([, entry = '', parent = '', kilobytes, name = '']) => ({
        entry,
        parent,
        name,
        bytes: 1024 * Number(kilobytes),
      }),
    )
  },
  volunteer() {},
}
