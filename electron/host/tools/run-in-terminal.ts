import { z } from 'zod'
import type { CommandOutcome } from '../execution/command.ts'
import { defineTool } from './tool.ts'

const DEFAULT_TIMEOUT_MS = 10 * 60_000
const LONGEST_TIMEOUT_MS = 24 * 60 * 60_000

export const runInTerminal = defineTool({
  name: 'run_in_terminal',
  kind: 'command',
  description:
    "Run a bash command and get its output and exit status. Each command starts a new shell at the worktree's root, with no input.",
  input: z.object({
    command: z.string().min(1),
    explanation: z.string().optional().describe('One sentence for the user on what the command is for.'),
    isBackground: z
      .boolean()
      .optional()
      .describe('Leave it running, as for a server. Later commands can reach it.'),
    timeout: z
      .number()
      .min(0)
      .optional()
      .describe('Milliseconds until it is ended. Ten minutes when left out.'),
    requestUnsandboxedExecution: z
      .boolean()
      .optional()
      .describe('Ask the user to let it run outside the sandbox. Only for what the sandbox has blocked.'),
  }),
  subject: (input) => input.command,
  async prepare({ command, explanation, ...input }, { workspace, execution, signal, onOutput }) {
    const place = input.requestUnsandboxedExecution ? 'outside' : execution.defaultPlace
    const sandboxed = place === 'sandbox'
    const timeoutMs = Math.min(input.timeout || DEFAULT_TIMEOUT_MS, LONGEST_TIMEOUT_MS)
    return {
      effect: { kind: 'command', command, sandboxed, explanation },
      async run() {
        const background = input.isBackground ?? false
        const outcome = await execution.run(workspace, place, {
          command,
          background,
          timeoutMs,
          signal,
          onOutput,
        })
        const { ending, durationMs, output, gitFault } = outcome
        const gitNote = gitFault ? ` The session's branch could not be brought up to date: ${gitFault}` : ''
        const note = describeEnding(outcome, timeoutMs) + gitNote
        return {
          ok: ending === 0 || ending === 'background',
          output,
          note,
          command: { sandboxed, durationMs, ending },
        }
      },
    }
  },
})

function describeEnding({ ending, outputFile }: CommandOutcome, timeoutMs: number): string {
  if (ending === 'background') return `Still running in the background. Its output goes on in ${outputFile}`
  if (ending === 'timeout') return `Ended at its timeout of ${timeoutMs} ms.`
  return ending === 'stopped' ? 'Stopped before it finished.' : `Exit status ${ending}.`
}
