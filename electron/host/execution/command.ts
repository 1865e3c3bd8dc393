import { join } from 'node:path'
import { StringDecoder } from 'node:string_decoder'
import type { CommandEnding } from '#shared/events.ts'
import { messageOf } from '#shared/problem.ts'
import type { Workspace } from '../checkpoints/workspace.ts'
import { newId } from '../store/ids.ts'
import { CommandOutput, type OutputLimits } from './command-output.ts'
import type { Place } from './places.ts'

export interface CommandRequest {
  command: string
  background: boolean
  timeoutMs: number
  signal: AbortSignal
  onOutput(text: string): void
}

export interface CommandOutcome {
  ending: CommandEnding
  output: string
  outputFile: string
  durationMs: number
  /** Why git in the sandbox and outside it could not be kept in step, if they could not. */
  gitFault?: string
}

/** Long enough for a server to report that it is listening, or that it cannot. */
const BACKGROUND_WAIT_MS = 2000

// Node gives children sockets, on which `> /dev/stderr` fails. One real pipe also keeps the two streams in order.
const THROUGH_A_PIPE = 'exec > >(exec cat) 2>&1 < /dev/null; bash -c "$1"; exit'

export async function runCommand(
  place: Place,
  workspace: Workspace,
  limits: OutputLimits,
  request: CommandRequest,
): Promise<CommandOutcome> {
  // An agent that has broken its git directory must still be able to run the command that mends it.
  const faultBefore = await place.beforeCommand().catch(messageOf)
  request.signal.throwIfAborted()
  const output = new CommandOutput(join(workspace.folders.output, `${newId()}.log`), limits)
  const decoder = new StringDecoder()
  const startedAt = performance.now()
  let followed = true
  const running = place.supervisor.start(
    { argv: ['bash', '--norc', '-c', THROUGH_A_PIPE, 'bash', request.command], cwd: workspace.worktree.path },
    (data) => {
      output.write(data)
      if (followed) request.onOutput(decoder.write(data))
    },
  )
  void running.exited.then(() => output.close())

  const cutShort = Promise.withResolvers<CommandEnding>()
  const timer = request.background
    ? setTimeout(cutShort.resolve, BACKGROUND_WAIT_MS, 'background')
    : setTimeout(cutShort.resolve, request.timeoutMs, 'timeout')
  const stop = () => cutShort.resolve('stopped')
  request.signal.addEventListener('abort', stop)
  const ending = await Promise.race([running.exited, cutShort.promise])
  clearTimeout(timer)
  request.signal.removeEventListener('abort', stop)
  if (ending === 'timeout' || ending === 'stopped') {
    running.kill()
    await running.exited
  }
  followed = false
  const durationMs = Math.round(performance.now() - startedAt)
  const faultAfter = await place.afterCommand().catch(messageOf)
  return {
    ending,
    output: output.excerpt(),
    outputFile: output.file,
    durationMs,
    gitFault: faultBefore || faultAfter || undefined,
  }
}
