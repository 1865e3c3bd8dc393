import { platform } from '../../../base/platform/index.ts'
import { commandProcesses } from './processes.ts'
import { programs } from './programs.ts'

/** The ports that commands listen on. Those of agent programs, and of the sandbox itself, are left out. */
export function listeningPorts(): number[] {
  const agents = [...programs.values()].flatMap(({ own }) => own)
  return platform.processes.listeningPorts(commandProcesses().filter((pid) => !agents.includes(pid)))
}
