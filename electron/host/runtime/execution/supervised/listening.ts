import { spawnSync } from 'node:child_process'
import { listeners, liveProcesses, openFiles } from './census.ts'
import { commandProcesses, leaders } from './processes.ts'
import { programs } from './programs.ts'

/** The ports that commands listen on. Those of agent programs, and of the sandbox itself, are left out. */
export function listeningPorts(): number[] {
  if (process.platform !== 'linux') {
    const groups = [...leaders].flatMap(([id, leader]) => (programs.has(id) ? [] : leader))
    const { stdout } = spawnSync('lsof', ['-nP', '-a', '-iTCP', '-sTCP:LISTEN', `-g${groups}`, '-Fn'])
    return groups[0] ? [...`${stdout}`.matchAll(/^n.*:(\d+)$/gm)].map(([, port]) => Number(port)) : []
  }
  const agents = [...programs.values()].flatMap(({ own }) => own)
  const pids = commandProcesses().filter((pid) => !agents.includes(pid))
  if (pids.length === 0) return []
  const held = new Set(
    liveProcesses().flatMap(({ pid, entry }) => (pids.includes(pid) ? openFiles(entry) : [])),
  )
  return listeners('self').flatMap(({ port, socket }) => (held.has(socket) ? port : []))
}
