import { z } from 'zod'
import { defineTool, ToolError } from './tool.ts'

export const killTerminal = defineTool({
  name: 'kill_terminal',
  source: 'execute',
  reference: 'killTerminal',
  kind: 'kill',
  description: 'End a command that runs in the background, with every process that it started.',
  input: z.object({ id: z.string().min(1).describe('The terminal, as run_in_terminal named it.') }),
  subject: (input) => input.id,
  async prepare({ id }, { workspace, execution }) {
    return {
      effect: { kind: 'none' },
      async run() {
        const command = execution.backgroundCommand(workspace.sessionId, id)
        if (!command) throw new ToolError(`None of your commands is running in the terminal ${id}.`)
        command.terminal.process?.kill()
        await command.terminal.process?.exited
        return { ok: true, output: command.output.excerpt(), note: 'It has ended.' }
      },
    }
  },
})
