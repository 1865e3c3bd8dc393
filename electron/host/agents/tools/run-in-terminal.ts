import { z } from 'zod'
import { shorten } from '#shared/words.ts'
import { maskSecrets } from '../../base/secrets/mask.ts'
import type { CommandOutcome } from '../../runtime/execution/command.ts'
import type { StartedCommand } from '../../runtime/execution/execution.ts'
import { moveIn } from '../../workspace/dependencies/relocate.ts'
import { commandResult, withoutProgress } from './command-result.ts'
import { defineTool, type ToolContext } from './tool.ts'

const DEFAULT_TIMEOUT_MS = 10 * 60_000
const LAST_WORDS = 500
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
    'Run a bash command in a new terminal. You cannot type into it, so turn off prompts and watch modes.',
  input: z.object({
    command: z.string().min(1),
    explanation: z.string().optional().describe('Why, for the user.'),
    isBackground: z.boolean().optional().describe('As for a server. You are told when it ends.'),
    timeout: z.number().min(0).optional().describe('Milliseconds to wait, by default ten minutes.'),
    requestUnsandboxedExecution: z.boolean().optional().describe('Only for what the sandbox has blocked.'),
  }),
  subject: (input) => input.command,
  async prepare({ command, explanation, ...input }, context) {
    const { workspace, execution, signal, rules, onOutput, onTerminal, tell } = context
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
        if (ending === 'background' || ending === 'timeout')
          tellWhenEnded(execution.backgroundCommand(workspace.sessionId, outcome.terminalId), tell)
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
          output: commandResult(output, outcome.outputFile, context),
          note: notes.filter(Boolean).join(' '),
          command: { sandboxed, durationMs, ending },
        }
      },
    }
  },
})

/** The agent hears of it with its next result or message. */
function tellWhenEnded(started: StartedCommand | undefined, tell: ToolContext['tell']): void {
  const { terminal, output } = started ?? {}
  terminal?.process?.exited
    .then(() => {
      const { id, title, exitCode } = terminal.info
      const last = withoutProgress(maskSecrets(output?.excerpt() ?? ''))
        .trimEnd()
        .slice(-LAST_WORDS)
      const text = `Terminal ${id} (${shorten(maskSecrets(title), 80)}) has ended${exitCode === undefined ? '' : ` with status ${exitCode}`}.`
      tell({ key: `terminal ${id}`, text: last ? `${text}\nIts last output:\n${last}` : text })
    })
    .catch(() => {})
}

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
