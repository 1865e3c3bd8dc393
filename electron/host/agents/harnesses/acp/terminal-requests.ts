import type * as acp from '@agentclientprotocol/sdk/unstable'
import { shellLine } from '#shared/words.ts'
import type { Execution, StartedCommand } from '../../../runtime/execution/execution.ts'
import type { Turn } from '../harness.ts'
import type { Agent } from './agent.ts'
import type { Call } from './call.ts'
import type { Calls } from './calls.ts'
import type { PermissionRequests } from './permission-requests.ts'
import type { Steps } from './steps.ts'

interface Parts {
  turn: Turn
  execution: Execution
  permits: PermissionRequests
  calls: Calls
  steps: Steps
}

type Started = StartedCommand & { byteLimit: number }

/** An agent's terminals outlive a turn. */
const kept = new WeakMap<Agent, Map<string, Started>>()

/** Commands that an agent has Coppice run. They run where, and as, those of the Local target do. */
export class TerminalRequests {
  readonly #parts: Parts
  readonly #started: Map<string, Started>
  readonly #cwd: string
  readonly #linked = new Set<Call>()

  constructor(parts: Parts, agent: Agent) {
    this.#cwd = agent.cwd
    this.#parts = parts
    this.#started = kept.get(agent) ?? new Map()
    kept.set(agent, this.#started)
  }

  async create(request: acp.CreateTerminalRequest): Promise<acp.CreateTerminalResponse> {
    const { turn, execution, permits, calls, steps } = this.#parts
    const { workspace, signal } = turn
    const command = lineFor(request, this.#cwd)
    const place = execution.defaultPlace(workspace.sessionId)
    await permits.require({ effect: { kind: 'command', command, sandboxed: place !== 'outside' } }, command)
    const summary = { kind: 'command', subject: command } as const
    await steps.before(summary, calls.writing())
    return new Promise((resolve, reject) => {
      const onStart = (terminalId: string) => {
        const started = execution.backgroundCommand(workspace.sessionId, terminalId) as StartedCommand
        this.#started.set(terminalId, {
          ...started,
          byteLimit: request.outputByteLimit ?? Number.POSITIVE_INFINITY,
        })
        void started.terminal.process?.exited.then(
          () => signal.aborted || steps.after(summary, calls.writing()),
        )
        resolve({ terminalId })
      }
      execution
        .run(workspace, place, { command, mode: 'background', signal, onStart, onOutput() {} })
        .catch(reject)
    })
  }

  output(id: string): acp.TerminalOutputResponse {
    const { terminal, output, byteLimit } = this.#find(id)
    const whole = Buffer.from(output.excerpt())
    const { exitCode } = terminal.info
    return {
      output: whole
        .subarray(Math.max(0, whole.length - byteLimit))
        .toString()
        .replace(/^\uFFFD+/, ''),
      truncated: whole.length > byteLimit,
      exitStatus: exitCode === undefined ? undefined : { exitCode },
    }
  }

  async wait(id: string): Promise<acp.WaitForTerminalExitResponse> {
    return { exitCode: await this.#find(id).terminal.process?.exited }
  }

  async kill(id: string): Promise<acp.KillTerminalResponse> {
    const { terminal } = this.#find(id)
    if (terminal.running) terminal.process?.kill()
    return {}
  }

  /** Shows a terminal under the call that names it. Call before that call is finished. */
  link(call: Call, terminalId: string): void {
    const { turn, calls } = this.#parts
    const terminal = this.#started.get(terminalId)?.terminal
    if (!terminal || this.#linked.has(call)) return
    this.#linked.add(call)
    call.asked = true
    calls.show(call)
    const { title: command, sandboxed } = terminal.info
    turn.emit({ type: 'terminal.opened', callId: call.id, terminalId, command, sandboxed })
    let position = 0
    const follow = () => {
      if (call.over || turn.signal.aborted) return void terminal.off('output', follow).off('changed', follow)
      const read = terminal.readFrom(position)
      position = read.position
      call.exitCode = terminal.info.exitCode
      calls.print(call, read.text.replaceAll('\r\n', '\n'))
    }
    terminal.on('output', follow).on('changed', follow)
    follow()
  }

  #find(id: string) {
    const started = this.#started.get(id)
    if (!started) throw new Error('There is no such terminal.')
    return started
  }
}

/** With no arguments, agents mean a whole line for the shell. */
function lineFor({ command, args = [], env = [], cwd }: acp.CreateTerminalRequest, usual: string): string {
  const before = [
    ...(cwd && cwd !== usual ? [`${shellLine(['cd', cwd])} || exit`] : []),
    ...env.map(({ name, value }) => shellLine(['export', `${name}=${value}`])),
  ]
  return [...before, args.length > 0 ? shellLine([command, ...args]) : command].join('; ')
}
