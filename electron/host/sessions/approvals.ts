import type { Answer } from '#shared/contract/sessions.ts'
import type { Approval, ApprovalRequest } from '#shared/events.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import type { UserAnswer } from '../harnesses/harness.ts'
import { newId } from '../store/ids.ts'
import type { SessionLog } from '../store/session-log.ts'

export class Approvals {
  readonly #log: SessionLog
  readonly #waiting = new Map<string, (answer: UserAnswer) => void>()

  constructor(log: SessionLog) {
    this.#log = log
  }

  /** Resolves as `withdrawn` if `signal` aborts first. */
  ask(sessionId: string, request: ApprovalRequest, reason: string, signal: AbortSignal): Promise<UserAnswer> {
    if (signal.aborted) return Promise.resolve({ outcome: 'withdrawn' })
    const approval: Approval = { id: newId(), request, reason }
    return new Promise((resolve) => {
      const settle = (answer: UserAnswer) => {
        this.#waiting.delete(approval.id)
        signal.removeEventListener('abort', withdraw)
        this.#log.append(sessionId, { type: 'approval.answered', approval, ...answer })
        resolve(answer)
      }
      const withdraw = () => settle({ outcome: 'withdrawn' })
      this.#waiting.set(approval.id, settle)
      signal.addEventListener('abort', withdraw)
      this.#log.append(sessionId, { type: 'approval.requested', approval })
    })
  }

  answer({ id, approvalId, allow, feedback }: Answer): Session {
    const { approvals } = this.#log.get(id)
    const approval = approvalId ? approvals.find((pending) => pending.id === approvalId) : approvals[0]
    const settle = approval && this.#waiting.get(approval.id)
    if (!settle) {
      const message = approvalId
        ? 'That request has already been answered.'
        : 'This session is not waiting for an approval.'
      throw new CoppiceError('no-approval', message)
    }
    settle({ outcome: allow ? 'allowed' : 'denied', feedback: feedback?.trim() || undefined })
    return this.#log.get(id)
  }
}
