import { shorten } from '#shared/words.ts'
import type { Readiness } from '#shared/worktree.ts'
import type { Records } from '../checkpoints/checkpoints.ts'
import type { Workspace } from '../checkpoints/workspace.ts'
import type { Execution } from '../execution/execution.ts'
import { maskSecrets } from '../secrets/mask.ts'
import type { Furnishing } from '../worktrees/furnishing.ts'
import type { Approvals } from './approvals.ts'
import type { NetworkRequests } from './network-requests.ts'

export interface SetupContext extends Records {
  execution: Execution
  approvals: Approvals
  network: NetworkRequests
}

const TIMEOUT_MS = 60 * 60_000
const SHOWN_CHARACTERS = 4000

/** A command that fails does not hold back the agent, which may well be able to mend the cause. */
export async function runSetupCommand(
  { execution, approvals, network }: SetupContext,
  workspace: Workspace,
  command: string,
  { signal, report, output }: Furnishing,
): Promise<Readiness> {
  const { sessionId } = workspace
  const name = shorten(command.replace(/\s+/g, ' '), 60)
  const lacking = (reason: string, detail?: string): Readiness => ({
    done: [],
    missing: [{ kind: 'setup', subject: `the result of \`${name}\``, reason, detail }],
  })
  report(`Running ${name}`)
  const place = execution.defaultPlace
  if (place === 'outside') {
    const reason =
      "The sandbox is off, and the setup command runs the worktree's code with all of your access."
    const { outcome } = await approvals.ask(sessionId, { kind: 'command', command }, reason, signal)
    if (outcome !== 'allowed') return lacking('It was not allowed to run.')
  }
  const outcome = await execution
    .run(workspace, place, { command, background: false, timeoutMs: TIMEOUT_MS, signal, onOutput: output })
    .catch((error) => {
      if (!signal.aborted) throw error
    })
  if (!outcome || outcome.ending === 'stopped') return lacking('Skipped.')
  if (outcome.ending === 0) return { done: [`ran \`${name}\``], missing: [] }
  const blocked = network.takeBlocked(sessionId).map((host) => ` The sandbox blocked ${host}.`)
  const ending =
    outcome.ending === 'timeout' ? 'It was ended after an hour.' : `It ended with status ${outcome.ending}.`
  return lacking(ending + blocked.join(''), maskSecrets(outcome.output).slice(-SHOWN_CHARACTERS))
}
