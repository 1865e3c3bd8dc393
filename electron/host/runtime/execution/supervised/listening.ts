import { withDescendants } from '../../../base/platform/descendants.ts'
import { platform } from '../../../base/platform/index.ts'
import { commandProcesses } from './processes.ts'
import { programs } from './programs.ts'
import { ptys, shells } from './ptys.ts'

function inShells(): number[] {
  const leaders = [...shells].flatMap((id) => ptys.get(id)?.pid ?? [])
  const all = leaders[0] ? platform.processes.live() : []
  return withDescendants(
    all.filter(({ pid }) => leaders.includes(pid)),
    all,
  ).map(({ pid }) => pid)
}

/** The ports that commands listen on. Those of agent programs, and of the sandbox itself, are left out. */
export function listeningPorts(): number[] {
  const agents = [...programs.values()].flatMap(({ own }) => own)
  const commands = commandProcesses().filter((pid) => !agents.includes(pid))
  return platform.processes.listeningPorts([...commands, ...inShells()])
}
