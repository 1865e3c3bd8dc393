import { platform } from '../../../base/platform/index.ts'
import { commandProcesses, leaders } from './processes.ts'
import { programs } from './programs.ts'

/** The ports that commands listen on. Those of agent programs, and of the sandbox itself, are left out. */
export function listeningPorts(): number[] {
  const agents = [...programs.values()].flatMap(({ own }) => own)
  return platform.processes.listeningPorts({
    pids: commandProcesses().filter((pid) => !agents.includes(pid)),
    groups: [...leaders].flatMap(([id, leader]) => (programs.has(id) ? [] : leader)),
  })
}
