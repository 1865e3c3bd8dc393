// Linux's /proc.

import { readdirSync, readFileSync, readlinkSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import type { LiveProcess, Platform } from './platform.ts'

export function readProc(
  entry: string,
  name: string,
  read: (path: string, encoding: 'latin1') => string = readFileSync,
): string {
  try {
    return read(`/proc/${entry}/${name}`, 'latin1')
  } catch {
    return ''
  }
}

export function openFiles(entry: string): string[] {
  const descriptors = readProc(entry, 'fd', (path) => readdirSync(path).join())
  return descriptors.split(',').map((descriptor) => readProc(entry, `fd/${descriptor}`, readlinkSync))
}

const LISTEN = '0A'

/** The sockets that listen in a process's network, named as `openFiles` names them. */
export const listeners = (entry: string) =>
  ['tcp', 'tcp6']
    .flatMap((table) => readProc(entry, `net/${table}`).split('\n'))
    .map((row) => row.trim().split(/\s+/))
    .filter((fields) => fields[3] === LISTEN)
    .map((fields) => ({
      port: Number.parseInt(fields[1]?.slice(-4) ?? '', 16),
      socket: `socket:[${fields[9]}]`,
    }))

/** One value for each namespace, outermost first. */
const field = (status: string, name: string) =>
  new RegExp(`^${name}:\t(.*)`, 'm').exec(status)?.[1]?.split('\t') ?? []

export function liveProcesses(): LiveProcess[] {
  const ownDepth = field(readProc('self', 'status'), 'NSpid').length - 1
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((entry) => {
      const status = readProc(entry, 'status')
      const pid = Number(field(status, 'NSpid')[ownDepth])
      if (!pid || field(status, 'State')[0]?.startsWith('Z')) return []
      return {
        entry,
        pid,
        parent: field(status, 'PPid').join(),
        session: Number(field(status, 'NSsid')[ownDepth]),
      }
    })
}

const READ_CALL = process.arch === 'x64' ? '0' : '63'

export function isReadingTerminal(leader: number): boolean {
  return liveProcesses().some(({ entry, session }) => {
    const [call, descriptor] = session === leader ? readProc(entry, 'syscall').split(' ') : []
    return (
      call === READ_CALL &&
      /^\/dev\/(pts|tty)/.test(readProc(entry, `fd/${Number(descriptor)}`, readlinkSync))
    )
  })
}

const bytesIn = (text: string, name: string) =>
  1024 * Number(new RegExp(`^${name}:\\s+(\\d+)`, 'm').exec(text)?.[1])

export const memory: Platform['memory'] = {
  // Node's own figure counts the file cache as used, in a container.
  available: async () => bytesIn(readProc('', 'meminfo'), 'MemAvailable') || Number.POSITIVE_INFINITY,
  byProcess: async () =>
    readdirSync('/proc')
      .filter((name) => /^\d+$/.test(name))
      .map((entry) => {
        const status = readProc(entry, 'status')
        // Mapped files are left out: the system can drop those.
        const bytes = bytesIn(status, 'RssAnon') + bytesIn(status, 'RssShmem') || 0
        return { entry, parent: field(status, 'PPid').join(), name: field(status, 'Name').join(), bytes }
      }),
  volunteer: () => void writeFile('/proc/self/oom_score_adj', '500').catch(() => {}),
}
