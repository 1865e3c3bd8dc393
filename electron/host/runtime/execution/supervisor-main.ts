// A program. It starts a session's commands, inside the sandbox or outside it, and ends them all when its
// standard input closes, which also happens when the host is killed.

import { spawnSync } from 'node:child_process'
import { createInterface } from 'node:readline'
import { platform } from '../../base/platform/index.ts'
import type { SupervisorRequest } from './protocol.ts'
import { acceptCalls } from './supervised/calls.ts'
import { listeningPorts } from './supervised/listening.ts'
import { relayInward, relayOutward, sockets } from './supervised/ports.ts'
import { anyLeftBehind, kill, killAll, start } from './supervised/processes.ts'
import { closePrograms, noteOwnProcesses, openProgram, programs, rest } from './supervised/programs.ts'
import { overrideProxies, setUpMaven } from './supervised/proxy-settings.ts'
import { ptys, shells, startCommand, startShell } from './supervised/ptys.ts'
import { report, reportFailure, reportOutput } from './supervised/report.ts'

// Agents clear up with `pkill node`.
process.title = 'coppice-supervisor'
delete process.env.ELECTRON_RUN_AS_NODE
if (process.argv.includes('--sandboxed')) {
  // The sandbox library would keep private addresses from the proxy, where they could not even be asked for.
  process.env.NO_PROXY = process.env.no_proxy = 'localhost,127.0.0.1,::1'
  process.env.NODE_USE_ENV_PROXY = '1'
  overrideProxies()
  // Other commands work without it.
  await setUpMaven().catch(() => {})
  await acceptCalls()
}

let finalProgram: [string, ...string[]] | undefined

function handle(request: SupervisorRequest): unknown {
  const { id } = request
  switch (request.type) {
    case 'start':
      return start(request)
    case 'open':
      return openProgram(request)
    case 'started':
      return noteOwnProcesses(id)
    case 'rest':
      rest(request.of, request.resting)
      return report({ type: 'exit', id, code: 0 })
    case 'finally':
      finalProgram = request.argv
      return
    case 'command':
      return startCommand(request)
    case 'shell':
      return startShell(request)
    case 'connect':
      return relayInward(request)
    case 'listen':
      return relayOutward(request)
    case 'census':
      return report({ type: 'exit', id, code: Number(anyLeftBehind()) })
    case 'ports':
      reportOutput(id, Buffer.from(listeningPorts().join('\n')))
      return report({ type: 'exit', id, code: 0 })
    case 'reading':
      return report({
        type: 'exit',
        id,
        code: Number(platform.processes.isReadingTerminal(ptys.get(request.of)?.pid ?? -1)),
      })
    case 'type':
      return ptys.get(id)?.write(request.text)
    case 'resize':
      return ptys.get(id)?.resize(request.columns, request.rows)
    case 'write': {
      const stream = sockets.get(id) ?? programs.get(id)?.child.stdin
      return request.data ? stream?.write(Buffer.from(request.data, 'base64')) : stream?.end()
    }
    case 'kill':
      if (shells.has(id)) return ptys.get(id)?.kill('SIGHUP')
      return sockets.get(id)?.destroy() ?? kill(id)
  }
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
createInterface({ input: process.stdin })
  .on('line', (line) => {
    const request: SupervisorRequest = JSON.parse(line)
    try {
      handle(request)
    } catch (error) {
      // Such as a command that is too long for the system. A terminal that has just closed cannot be resized.
      if (request.type !== 'resize') reportFailure(request.id, error)
    }
  })
  .on('close', leave)
report({ type: 'ready' })
