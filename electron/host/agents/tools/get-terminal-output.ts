import { z } from 'zod'
import { readSavedOutput } from '../../runtime/execution/terminals/saved-output.ts'
import { defineTool, ToolError } from './tool.ts'

export const getTerminalOutput = defineTool({
  name: 'get_terminal_output',
  source: 'execute',
  reference: 'getTerminalOutput',
  kind: 'terminal',
  description: 'Read the output of a command that went on in the background, and learn whether it has ended.',
  input: z.object({ id: z.string().min(1).describe('The terminal, as run_in_terminal named it.') }),
  subject: (input) => input.id,
  async prepare({ id }, { workspace, execution, resultLimit }) {
    return {
      effect: { kind: 'none' },
      async run() {
        const command = execution.backgroundCommand(workspace.sessionId, id)
        if (command) {
          const { running, info } = command.terminal
          return {
            ok: true,
            output: command.output.excerpt(),
            note: running ? 'Still running.' : `Exit status ${info.exitCode}.`,
          }
        }
        const output = await readSavedOutput(workspace.folders.output, id, resultLimit)
        if (output === undefined) throw new ToolError(`None of your commands has the terminal ${id}.`)
        return { ok: true, output, note: 'It is no longer running.' }
      },
    }
  },
})
