import { shorten } from '#shared/words.ts'
import type { Readiness } from '#shared/worktree.ts'
import { maskSecrets } from '../../base/secrets/mask.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Execution } from '../../runtime/execution/execution.ts'
import { withoutEscapes } from '../../runtime/execution/terminals/plain-text.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import type { SetupStep } from '../../workspace/worktrees/setup-step.ts'
import type { Authorizer } from '../approvals/authorizer.ts'
import type { BlockedReports } from '../approvals/blocked.ts'

export interface SetupContext {
  log: SessionLog
  settings: Settings
  execution: Execution
  authorizer: Authorizer
  blocked: BlockedReports
}

const TIMEOUT_MS = 60 * 60_000
const SHOWN_CHARACTERS = 4000

/** A command that fails does not hold back the agent, which may well be able to fix the cause. */
export async function runSetupCommand(
  context: SetupContext,
  workspace: Workspace,
  command: string,
  { signal, report, output }: SetupStep,
  label?: string,
): Promise<Readiness> {
  const { execution, authorizer } = context
  const { sessionId } = workspace
  const name = shorten(command.replace(/\s+/g, ' '), 60)
  const lacking = (reason: string, detail?: string): Readiness => ({
    done: [],
    missing: [{ kind: 'setup', subject: `the result of \`${name}\``, reason, detail }],
  })
  report(label ?? `Running ${name}`)
  const place = execution.defaultPlace(sessionId)
  const effect = { kind: 'command', command, sandboxed: place !== 'outside' } as const
  const { refusal } = await authorizer.authorize(
    sessionId,
    { effect, caller: { name: 'setup', subject: command } },
    signal,
  )
  if (refusal) return lacking('It was not allowed to run.')
  const outcome = await execution
    .run(workspace, place, {
      command,
      mode: 'unattended',
      timeoutMs: TIMEOUT_MS,
      signal,
      onOutput: (text) => output(withoutEscapes(text)),
    })
    .catch((error) => {
      if (!signal.aborted) throw error
    })
  if (!outcome || outcome.ending === 'stopped') return lacking('Skipped.')
  const ran = place === 'sandbox' ? { command, output: outcome.output } : undefined
  const blocked = context.blocked.report(sessionId, label ?? `Running \`${name}\``, ran)
  if (outcome.ending === 0) return { done: [`ran \`${name}\``], missing: [] }
  const ending =
    outcome.ending === 'timeout' ? 'It was ended after an hour.' : `It ended with status ${outcome.ending}.`
  return lacking(
    blocked ? `${ending} ${blocked}` : ending,
    maskSecrets(outcome.output).slice(-SHOWN_CHARACTERS),
  )
}
