import { z } from 'zod'
import type { CommandOutcome } from '../../runtime/execution/command.ts'
import { moveIn } from '../../workspace/dependencies/relocate.ts'
import { defineTool } from './tool.ts'

const DEFAULT_TIMEOUT_MS = 10 * 60_000
const LONGEST_TIMEOUT_MS = 24 * 60 * 60_000

/** How programs report what the sandbox does to them. */
const BLOCKED =
  /Read-only file system|Operation not permitted|\b(EROFS|EPERM|ENETUNREACH|EAI_AGAIN)\b|Temporary failure in name resolution|Network is unreachable/

const NEW_BRANCH = /\bgit (checkout -[bB]|switch (-[cC]|--create)) /

export const runInTerminal = defineTool({
  name: 'run_in_terminal',
  source: 'execute',
  reference: 'runInTerminal',
  kind: 'command',
  description:
    "Run a bash command in a new terminal at the worktree's root, and get its output and exit status. You cannot type into it, so pass flags that turn off prompts and watch modes.",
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
      .describe(
        'Milliseconds to wait. Then you get the output so far, and it goes on. Ten minutes when left out.',
      ),
    requestUnsandboxedExecution: z
      .boolean()
      .optional()
      .describe('Ask the user to let it run outside the sandbox. Only for what the sandbox has blocked.'),
  }),
  subject: (input) => input.command,
  async prepare(
    { command, explanation, ...input },
    { workspace, execution, signal, rules, onOutput, onTerminal },
  ) {
    const place = input.requestUnsandboxedExecution ? 'outside' : execution.defaultPlace(workspace.sessionId)
    const sandboxed = place !== 'outside'
    const timeoutMs = rules().settings.get('chat.tools.terminal.enforceTimeoutFromModel')
      ? Math.min(input.timeout || DEFAULT_TIMEOUT_MS, LONGEST_TIMEOUT_MS)
      : undefined
    return {
      effect: { kind: 'command', command, sandboxed, explanation },
      async run() {
        const outcome = await execution.run(workspace, place, {
          command,
          mode: input.isBackground ? 'background' : 'foreground',
          timeoutMs,
          signal,
          onOutput,
          onStart: (terminalId) => onTerminal({ terminalId, command, sandboxed }),
        })
        const { ending, durationMs, output, gitFault } = outcome
        const unshared = place === 'sandbox' && (await execution.unshareIfInTheWay(workspace, output))
        const checkout = workspace.worktree.repository.path
        const ok = ending === 0 || ending === 'background'
        const notes = [
          describeEnding(outcome, timeoutMs),
          place === 'sandbox' &&
            !ok &&
            BLOCKED.test(output) &&
            'The sandbox may be the cause: it allows writes only in the worktree and $TMPDIR, and the network only through its proxy.',
          place === 'sandbox' &&
            !rules().settings.get('coppice.sandbox.ownSockets') &&
            /EPERM|not permitted/.test(output) &&
            'Unix sockets are turned off by coppice.sandbox.ownSockets.',
          unshared &&
            `${unshared} was a mount, which cannot be moved or removed. It is now an ordinary folder, so run the command again.`,
          place === 'sandbox' &&
            !workspace.worktree.borrowed &&
            moveIn(command, [[checkout, '']]) !== command &&
            `In the sandbox, ${checkout} leads to this session's files, and not to the user's.`,
          sandboxed &&
            workspace.worktree.borrowed &&
            /\bgit\b.*\b(commit|stash|switch|checkout -b)\b/.test(command) &&
            "The user's branch, index and stash are as they were. Only changes to the files reach them.",
          sandboxed &&
            !workspace.worktree.borrowed &&
            NEW_BRANCH.test(command) &&
            `Commits are kept only on ${workspace.worktree.branch}.`,
          gitFault && `The session's branch could not be brought up to date: ${gitFault}`,
        ]
        return {
          ok,
          output,
          note: notes.filter(Boolean).join(' '),
          command: { sandboxed, durationMs, ending },
        }
      },
    }
  },
})

function describeEnding(
  { ending, cause, terminalId, outputFile }: CommandOutcome,
  timeoutMs?: number,
): string {
  if (ending === 'stopped') return 'Stopped before it finished.'
  if (typeof ending === 'number') return `${cause ? 'The user ended it. ' : ''}Exit status ${ending}.`
  const why = {
    timeout: `It reached its timeout of ${timeoutMs} ms. `,
    user: 'The user chose not to wait for it. ',
    prompt: 'It seems to wait for input, which only the user can type. ',
    background: '',
  }[cause ?? ending]
  return `${why}Still running in the background as terminal ${terminalId}, for get_terminal_output and kill_terminal. Its output goes on in ${outputFile}`
}
