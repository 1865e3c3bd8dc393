import type { ApprovalRequest } from '#shared/events.ts'
import { describePermits, scopeWords } from '#shared/permission-wording.ts'
import type { AuditEntry } from '#shared/permissions.ts'
import { hostAndPort } from '#shared/permissions.ts'
import { shorten } from '#shared/words.ts'
import type { PermissionRequest, UserAnswer, Verdict } from '../../agents/harnesses/harness.ts'
import { maskSecrets } from '../../base/secrets/mask.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import { decide } from '../../runtime/policy/decide.ts'
import { type Effect, phaseOf } from '../../runtime/policy/effect.ts'
import type { RuleBook } from '../../runtime/policy/rule-book.ts'
import type { Question } from '../../runtime/policy/rules.ts'
import type { Approvals, Decided } from './approvals.ts'

const AUDITED_CHARACTERS = 2000
const SHOWN_CHARACTERS = 200_000

/** Joins policy to the user: asks what no rule decides, and records who decided. */
export class Authorizer {
  readonly #log: SessionLog
  readonly #rules: RuleBook
  readonly #approvals: Approvals

  constructor(log: SessionLog, rules: RuleBook, approvals: Approvals) {
    this.#log = log
    this.#rules = rules
    this.#approvals = approvals
  }

  async authorize(
    sessionId: string,
    permissionRequest: PermissionRequest,
    signal: AbortSignal,
  ): Promise<Verdict> {
    const { effect, caller } = permissionRequest
    const judge = () => decide(effect, caller, this.#rules.forSession(sessionId))
    const record = (allowed: boolean, by: AuditEntry['by'], reason: string) => {
      const subject = shorten(maskSecrets(subjectOf(effect) ?? caller.subject), AUDITED_CHARACTERS)
      const entry = { tool: caller.name, subject, phase: phaseOf(effect), allowed, by, reason }
      this.#log.append(sessionId, { type: 'access.decided', entry })
    }
    for (;;) {
      const ruling = await judge()
      if (ruling.decision === 'deny') {
        record(false, 'rule', ruling.reason)
        return { refusal: { by: 'rule', text: `Not allowed. ${ruling.reason}` } }
      }
      if (permissionRequest.authored) {
        record(true, 'user', 'You changed the arguments, and allowed it once.')
        return {}
      }
      if (ruling.decision !== 'ask') {
        // That nobody wanted to review a result is not worth an entry.
        if (effect.kind !== 'result') record(true, 'rule', ruling.reason)
        return {}
      }
      await permissionRequest.beforeAsking?.()
      const question = {
        request: await presented(ruling, permissionRequest),
        reason: ruling.reason,
        offers: ruling.offers,
      }
      const answer = await this.#whileNeeded(
        async () => (await judge()).decision === 'ask',
        (settled) =>
          this.#approvals.ask(
            sessionId,
            question,
            AbortSignal.any([signal, settled]),
            permissionRequest.editable,
          ),
      )
      if (answer.input) return { input: answer.input }
      if (answer.outcome !== 'withdrawn') {
        record(answer.outcome === 'allowed', 'user', describeAnswer(answer))
        return answer.outcome === 'allowed'
          ? { once: !answer.granted }
          : { refusal: { by: 'user', feedback: answer.feedback, text: describeDenial(answer, effect) } }
      }
      if (!signal.aborted) continue
      record(false, 'rule', 'It needed approval, and had none when the turn ended.')
      return { refusal: { by: 'rule', text: 'It needs approval, and the turn is over.' } }
    }
  }

  /** Withdrawn unanswered if it is a `question` and Autopilot is, or is turned, on. */
  ask(
    sessionId: string,
    request: ApprovalRequest,
    reason: string,
    signal: AbortSignal,
    isNeeded = () => request.kind !== 'question' || this.#rules.forSession(sessionId).level !== 'autopilot',
  ): Promise<UserAnswer> {
    if (!isNeeded()) return Promise.resolve({ outcome: 'withdrawn' })
    return this.#whileNeeded(isNeeded, (settled) =>
      this.#approvals.ask(sessionId, { request, reason }, AbortSignal.any([signal, settled])),
    )
  }

  /** No level, setting or grant answers it. */
  askAlways(
    sessionId: string,
    request: ApprovalRequest,
    reason: string,
    signal: AbortSignal,
    editable: PermissionRequest['editable'],
  ): Promise<UserAnswer> {
    return this.#approvals.ask(sessionId, { request, reason }, signal, editable)
  }

  /** A new level, setting or grant may answer a question that is already waiting. */
  async #whileNeeded(
    isNeeded: () => boolean | Promise<boolean>,
    ask: (settled: AbortSignal) => Promise<Decided>,
  ) {
    const settled = new AbortController()
    const reconsider = async () => (await isNeeded()) || settled.abort()
    this.#rules.on('changed', reconsider)
    void reconsider()
    return ask(settled.signal).finally(() => this.#rules.off('changed', reconsider))
  }
}

function subjectOf(effect: Effect): string | undefined {
  if (effect.kind === 'host') return hostAndPort(effect.destination)
  return 'url' in effect ? effect.url.href : undefined
}

async function presented({ request }: Question, { preview }: PermissionRequest): Promise<ApprovalRequest> {
  const shown = (text: string) =>
    maskSecrets(
      text.length > SHOWN_CHARACTERS
        ? `${text.slice(0, SHOWN_CHARACTERS)}\n[${text.length - SHOWN_CHARACTERS} more characters are not shown.]`
        : text,
    )
  if (request.kind === 'write') return { ...request, diff: shown((await preview?.()) ?? '') }
  return request.kind === 'result' ? { ...request, content: shown(request.content) } : request
}

function describeAnswer({ outcome, feedback, granted }: Decided): string {
  if (outcome !== 'allowed') return feedback ? `You denied it: ${feedback}` : 'You denied it.'
  return granted
    ? `You allowed, ${scopeWords[granted.scope]}, ${describePermits(granted.permits)}.`
    : 'You allowed it once.'
}

function describeDenial({ feedback }: Decided, effect: Effect): string {
  const what = phaseOf(effect) === 'result' ? 'The user kept the result from you.' : 'The user denied this.'
  return `${what} ${feedback ? `They said: ${feedback}` : 'Do not try to get around that.'}`
}
