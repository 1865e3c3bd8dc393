import type { CommandEnding } from '#shared/events.ts'
import { messageOf } from '#shared/problem.ts'
import { newId } from '../../base/store/ids.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import { startFolderOf } from '../../workspace/checkpoints/workspace.ts'
import type { Place } from './place.ts'
import { CommandOutput, type OutputLimits } from './terminals/command-output.ts'
import { outputFileOf } from './terminals/saved-output.ts'
import { Terminal } from './terminals/terminal.ts'

export interface CommandRequest {
  command: string
  /** `unattended` gives it no input, and ends it at the timeout. Otherwise it outlives the wait. */
  mode: 'foreground' | 'background' | 'unattended'
  timeoutMs?: number
  signal: AbortSignal
  onStart?(terminalId: string): void
  onOutput(text: string): void
}

export interface CommandOutcome {
  ending: Exclude<CommandEnding, 'done' | 'failed'>
  /** What cut the wait short, or ended the command, when the request itself does not say. */
  cause?: 'user' | 'prompt'
  terminalId: string
  output: string
  outputFile: string
  durationMs: number
  /** Why git in the sandbox and outside it could not be kept in step, if they could not. */
  gitFault?: string
}

/** Long enough for a server to report that it is listening, or that it cannot. */
const BACKGROUND_WAIT_MS = 2000
const PROMPT_SILENCE_MS = 5000

/** For programs that poll their terminal, where no blocked read gives them away. */
const PROMPT = /([?>]|\(y(es)?(\/no?)?\)|\[y\/n\]) *$|(wai|watch)t?ing for file changes[^\n]*\n.{0,100}\s*$/is

export async function runCommand(
  place: Place,
  workspace: Workspace,
  limits: OutputLimits,
  request: CommandRequest,
  register: (terminal: Terminal, output: CommandOutput) => void,
): Promise<CommandOutcome> {
  const { command, mode, signal } = request
  // An agent that has broken its git directory must still be able to run the command that fixes it.
  const faultBefore = await place.beforeCommand().catch(messageOf)
  signal.throwIfAborted()
  const id = newId()
  const output = new CommandOutput(outputFileOf(workspace.folders.output, id), limits)
  const startedAt = performance.now()
  let followed = true
  const line = mode === 'unattended' ? `exec < /dev/null; ${command}` : command
  // Setup commands, checks and hooks are the whole repository's.
  const cwd = mode === 'unattended' ? workspace.worktree.path : startFolderOf(workspace)
  const terminal = new Terminal(
    {
      id,
      owner: 'agent',
      title: command,
      sandboxed: place.isolated,
      foreground: mode === 'foreground',
      running: true,
    },
    (print) =>
      place.supervisor.startTerminal({ type: 'command', command: line, cwd }, (text) => {
        output.write(text)
        print(text)
        if (followed) request.onOutput(text)
      }),
  )
  const exited = terminal.process?.exited.finally(() => output.close())
  register(terminal, output)
  request.onStart?.(id)

  const { ending, cause } = await waitFor(terminal, output, request)
  if (ending === 'stopped' || (ending === 'timeout' && mode === 'unattended')) terminal.process?.kill()
  if (ending === 'background' || (ending === 'timeout' && mode !== 'unattended')) {
    terminal.update({ foreground: false })
    // It may commit after the agent has moved on.
    void exited?.then(() => place.afterCommand()).catch(() => {})
  } else {
    await exited
  }
  followed = false
  const durationMs = Math.round(performance.now() - startedAt)
  const faultAfter = await place.afterCommand().catch(messageOf)
  const gitFault = faultBefore || faultAfter || undefined
  return {
    ending,
    cause,
    terminalId: id,
    output: output.excerpt(),
    outputFile: output.file,
    durationMs,
    gitFault,
  }
}

async function waitFor(
  terminal: Terminal,
  output: CommandOutput,
  { mode, timeoutMs, signal }: CommandRequest,
) {
  const { promise, resolve } = Promise.withResolvers<Pick<CommandOutcome, 'ending' | 'cause'>>()
  const limit = mode === 'background' ? BACKGROUND_WAIT_MS : timeoutMs
  const timer = limit
    ? setTimeout(resolve, limit, { ending: mode === 'background' ? mode : 'timeout' })
    : undefined
  // A terminal that nobody has opened will get no answer, so the agent is told.
  const silence = setInterval(async () => {
    if (mode !== 'foreground' || terminal.revealed) return
    if (PROMPT.test(output.excerpt().slice(-300)) || (await terminal.process?.isReading()))
      resolve({ ending: 'background', cause: 'prompt' })
  }, PROMPT_SILENCE_MS)
  const stop = () => resolve({ ending: 'stopped' })
  const heard = () => silence.refresh()
  signal.addEventListener('abort', stop)
  terminal.on('output', heard).on('changed', () => {
    const { exitCode, foreground } = terminal.info
    if (exitCode !== undefined)
      resolve({ ending: exitCode, cause: terminal.endedByUser ? 'user' : undefined })
    else if (mode === 'foreground' && !foreground) resolve({ ending: 'background', cause: 'user' })
  })
  return promise.finally(() => {
    terminal.off('output', heard)
    clearTimeout(timer)
    clearInterval(silence)
    signal.removeEventListener('abort', stop)
  })
}
