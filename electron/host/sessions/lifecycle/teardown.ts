import { messageOf } from '#shared/problem.ts'
import { shorten } from '#shared/words.ts'
import { maskSecrets } from '../../base/secrets/mask.ts'
import type { Settings } from '../../base/settings/settings.ts'
import { worktreeSettings } from '../../base/settings/worktree-settings.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Execution } from '../../runtime/execution/execution.ts'
import { decide } from '../../runtime/policy/decide.ts'
import type { RuleBook } from '../../runtime/policy/rule-book.ts'
import { runStep } from '../../workspace/checkpoints/transaction.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'

interface Context {
  log: SessionLog
  settings: Settings
  rules: RuleBook
  execution: Execution
}

const TIMEOUT_MS = 2 * 60_000

/** Runs the repository's teardown command, if it has one. Returns why that failed. */
export async function runTeardown(context: Context, workspace: Workspace): Promise<string | undefined> {
  const { log, execution } = context
  const { sessionId: id, worktree } = workspace
  const command = worktreeSettings(context.settings, worktree.repository).teardownCommand.trim()
  if (!command || !context.rules.forSession(id).folders.checkout) return undefined
  const place = execution.defaultPlace(id)
  async function run(): Promise<string | undefined> {
    const effect = { kind: 'command', command, sandboxed: place !== 'outside' } as const
    const ruling = await decide(effect, { name: 'teardown', subject: command }, context.rules.forSession(id))
    // No turn is under way, in which the user could be asked.
    if (ruling.decision !== 'allow') return `It needs approval. ${ruling.reason}`
    const request = {
      command,
      mode: 'unattended',
      timeoutMs: TIMEOUT_MS,
      signal: new AbortController().signal,
      onOutput() {},
    } as const
    const step = { by: 'script', label: 'Ran the teardown command' } as const
    const { ending, output } = await runStep(context, workspace, step, () =>
      execution.run(workspace, place, request),
    )
    if (ending === 0) return undefined
    const last = shorten(maskSecrets(output).trim().split('\n').at(-1) ?? '', 200)
    return ending === 'timeout'
      ? 'It was ended after two minutes.'
      : `It ended with status ${ending}. ${last}`.trim()
  }
  const reason = await run()
    .catch(messageOf)
    .finally(() => execution.close(id))
  const fault = reason && `The teardown command failed. ${reason}`
  log.append(id, { type: 'turn.steered', text: fault ?? 'Ran the teardown command' })
  return fault
}
