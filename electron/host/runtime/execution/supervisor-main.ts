// A program. It starts a session's commands, inside the sandbox or outside it, and ends them all when its
// standard input closes, which also happens when the host is killed.

import { spawnSync } from 'node:child_process'
import { platform } from '../../base/platform/index.ts'
import { isSandboxed } from '../../base/platform/is-sandboxed.ts'
import type { SupervisorCalls } from './protocol.ts'
import { acceptCalls } from './supervised/calls.ts'
import { listeningPorts } from './supervised/listening.ts'
import { relayInward, relayOutward, sockets } from './supervised/ports.ts'
import { anyLeftBehind, kill, killAll, start } from './supervised/processes.ts'
import { closePrograms, noteOwnProcesses, openProgram, programs, rest } from './supervised/programs.ts'
import { overrideProxies, setUpMaven } from './supervised/proxy-settings.ts'
import { ptys, shells, startCommand, startShell } from './supervised/ptys.ts'
import { reportFailure, serve } from './supervised/report.ts'

// Agents clear up with `pkill node`.
if (platform.processes.hasPlainTitles) process.title = 'coppice-supervisor'
if (isSandboxed) {
  platform.memory.volunteer()
  // The sandbox library would keep private addresses from the proxy, where they could not even be asked for.
  process.env.NO_PROXY = process.env.no_proxy = 'localhost,127.0.0.1,::1'
  process.env.NODE_USE_ENV_PROXY = '1'
  overrideProxies()
  // Other commands work without it.
  await setUpMaven().catch(() => {})
  await acceptCalls()
}

let finalProgram: [string, ...string[]] | undefined

/** It may throw for such as a command that is too long for the system. */
function starting<Rest extends unknown[]>(begin: (id: number, ...rest: Rest) => unknown) {
  return (id: number, ...rest: Rest) => {
    try {
      begin(id, ...rest)
    } catch (error) {
      reportFailure(id, error)
    }
  }
}

const calls: SupervisorCalls = {
  start: starting(start),
  open: starting(openProgram),
  command: starting(startCommand),
  shell: starting(startShell),
  started: noteOwnProcesses,
  rest,
  runOnLeaving(argv) {
    finalProgram = argv
  },
  isReading: (id) => platform.processes.isReadingTerminal(ptys.get(id)?.pid ?? -1),
  type: (id, text) => ptys.get(id)?.write(text),
  resize: (id, columns, rows) => ptys.get(id)?.resize(columns, rows),
  kill(id) {
    if (shells.has(id)) ptys.get(id)?.kill('SIGHUP')
    else if (!sockets.get(id)?.destroy()) kill(id)
  },
  hasProcesses: anyLeftBehind,
  listeningPorts,
  relayPort: relayOutward,
  connect: relayInward,
  write(id, data) {
    const stream = sockets.get(id) ?? programs.get(id)?.child.stdin
    if (data) stream?.write(Buffer.from(data, 'base64'))
    else stream?.end()
  },
}

async function leave(): Promise<void> {
  await closePrograms()
  for (const id of shells) ptys.get(id)?.kill('SIGHUP')
  killAll()
  if (finalProgram) spawnSync(finalProgram[0], finalProgram.slice(1), { stdio: 'ignore' })
  // An orderly exit would wait for the threads that watch the terminals.
  process.kill(process.pid, 'SIGKILL')
}

process.stdout.on('error', leave)
process.on('SIGTERM', leave)
serve(calls, leave)
