// Tells the agent and the user what the sandbox kept from a command, and lets the user allow it.
import { homedir } from 'node:os'
import { describeBlocked, describePermits } from '#shared/permission-wording.ts'
import type { Blocked } from '#shared/permissions.ts'
import { invalidInput } from '#shared/problem.ts'
import { contains } from '../../base/paths.ts'
import type { GrantTable } from '../../base/store/grant-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import { findBlocked, type RanCommand } from '../../runtime/execution/blocked.ts'
import type { Execution } from '../../runtime/execution/execution.ts'
import { byDomainLists, toDestination } from '../../runtime/policy/network.ts'
import { toOpening, whyNotOpened } from '../../runtime/policy/openings.ts'
import type { RuleBook } from '../../runtime/policy/rule-book.ts'
import { isGrantable, type Rules } from '../../runtime/policy/rules.ts'
import type { NetworkRequests } from './network-requests.ts'

interface Context {
  log: SessionLog
  grants: GrantTable
  rules: RuleBook
  execution: Execution
  network: NetworkRequests
}

const MOST_NAMED = 6

export class BlockedReports {
  readonly #context: Context

  constructor(context: Context) {
    this.#context = context
  }

  /** The hosts that were refused since the last call, and what `ran` could not see, if it ran in the sandbox. */
  take(id: string, ran?: RanCommand): Blocked[] {
    const { rules: book, execution, network } = this.#context
    const sandbox = ran && execution.places.sandboxOf(id)
    const hosts = sandbox ? undefined : network.takeBlocked(id)
    if (hosts?.length === 0) return []
    const rules = book.forSession(id)
    const { worktree, checkout = worktree, data } = rules.folders
    const isNews = ({ permit }: Blocked) => {
      if (permit.kind === 'port') return !network.hasJudged(id, permit.port)
      // Many a harmless command names the folders that lead to the session's own.
      return (
        permit.kind !== 'folder' || ![worktree, data, homedir()].some((own) => contains(permit.path, own))
      )
    }
    const others = sandbox ? findBlocked(sandbox, { worktree, checkout }, ran).filter(isNews) : []
    return [...(hosts ?? network.takeBlocked(id)), ...others.slice(0, MOST_NAMED)].map((blocked) => {
      const why = whyShut(blocked.permit, rules)
      return why
        ? {
            ...blocked,
            reason: ['host', 'writable'].includes(blocked.permit.kind) ? blocked.reason : why,
            final: true,
          }
        : blocked
    })
  }

  /** For what runs outside any tool call, however it ended. Returns a sentence, if anything was blocked. */
  report(id: string, from: string, ran?: RanCommand): string | undefined {
    const blocked = this.take(id, ran)
    const sentence = describeBlocked(blocked)
    if (!sentence) return undefined
    this.#context.log.append(id, { type: 'sandbox.blocked', from, blocked })
    this.#context.log.append(id, { type: 'agent.noted', note: { key: from, text: `${from}. ${sentence}` } })
    return sentence
  }

  /** For the session's repository. The session's next command has it. */
  allow({
    id: idOrPrefix,
    kind,
    target,
  }: {
    id: string
    kind: Blocked['permit']['kind']
    target: string
  }): void {
    const { log, rules, grants, execution } = this.#context
    const {
      id,
      workspace: { repositoryId },
    } = log.get(idOrPrefix)
    const permit = kind === 'host' ? { kind, ...toDestination(target) } : toOpening({ kind, target })
    const refusal = whyShut(permit, rules.forSession(id))
    if (refusal) throw invalidInput(refusal)
    execution.places.renewBeforeNextCommand(id)
    grants.add('repository', repositoryId, [permit])
    const text = `The user has allowed ${describePermits([permit])}.`
    log.append(id, { type: 'agent.noted', note: { key: text, text } })
  }
}

function whyShut(permit: Blocked['permit'], rules: Rules): string | undefined {
  if (permit.kind !== 'host') return whyNotOpened(permit, rules)
  const listed = byDomainLists(permit, rules)
  if (listed?.decision === 'deny') return listed.reason
  return isGrantable(rules.settings, permit)
    ? undefined
    : "Your administrator's policy settles which hosts are reached."
}
