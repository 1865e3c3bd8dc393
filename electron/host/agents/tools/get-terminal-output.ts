import { z } from 'zod'
import type { StartedCommand } from '../../runtime/execution/execution.ts'
import { outputFileOf, readSavedOutput } from '../../runtime/execution/terminals/saved-output.ts'
import { commandResult } from './command-result.ts'
import { defineTool, ToolError } from './tool.ts'

const USUAL_WAIT_MS = 2 * 60_000
const LONGEST_WAIT_MS = 60 * 60_000

export const getTerminalOutput = defineTool({
  name: 'get_terminal_output',
  source: 'execute',
  reference: 'getTerminalOutput',
  kind: 'terminal',
  description:
    "Read a background command's output. With timeout or waitFor, first wait until it ends or prints that text.",
  input: z.object({
    id: z.string().min(1),
    waitFor: z.string().optional(),
    timeout: z.number().min(0).optional().describe('Milliseconds.'),
  }),
  subject: (input) => input.id,
  async prepare({ id, waitFor, timeout = waitFor ? USUAL_WAIT_MS : 0 }, context) {
    const { workspace, execution, resultLimit, signal } = context
    return {
      effect: { kind: 'none' },
      async run() {
        const command = execution.backgroundCommand(workspace.sessionId, id)
        if (command) {
          const patience = AbortSignal.timeout(Math.round(Math.min(timeout, LONGEST_WAIT_MS)))
          const isLate = timeout > 0 && !(await waitOn(command, waitFor, AbortSignal.any([signal, patience])))
          signal.throwIfAborted()
          const { running, info } = command.terminal
          const note = running
            ? `${isLate ? 'The wait timed out. ' : ''}Still running.`
            : `Exit status ${info.exitCode}.`
          return {
            ok: true,
            output: commandResult(command.output.excerpt(), command.output.file, context),
            note,
          }
        }
        const output = await readSavedOutput(workspace.folders.output, id, resultLimit)
        if (output === undefined) throw new ToolError(`None of your commands has the terminal ${id}.`)
        return {
          ok: true,
          output: commandResult(output, outputFileOf(workspace.folders.output, id), context),
          note: 'It is no longer running.',
        }
      },
    }
  },
})

/** Whether it ended, or printed `text`, before the signal. */
function waitOn(
  { terminal, output }: StartedCommand,
  text: string | undefined,
  signal: AbortSignal,
): Promise<boolean> {
  const { promise, resolve } = Promise.withResolvers<boolean>()
  const look = () => {
    if (!terminal.running || (text && output.excerpt().toLowerCase().includes(text.toLowerCase())))
      resolve(true)
  }
  terminal.on('output', look).on('changed', look)
  signal.addEventListener('abort', () => resolve(false))
  look()
  return promise.finally(() => terminal.off('output', look).off('changed', look))
}
