import { isDeepStrictEqual } from 'node:util'
import { isOpenQuestion } from '#shared/chat.ts'
import type { Answer } from '#shared/contract/sessions.ts'
import type { Approval, EventOf } from '#shared/events.ts'
import { answersTo } from '#shared/form.ts'
import type { Permit, Scope } from '#shared/permissions.ts'
import { CoppiceError, invalidInput } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { usualScope } from '#shared/wording.ts'
import type { PermissionRequest, UserAnswer } from '../../agents/harnesses/harness.ts'
import type { GrantTable } from '../../base/store/grant-table.ts'
import { newId } from '../../base/store/ids.ts'
import type { SessionLog } from '../../base/store/session-log.ts'

export interface Decided extends UserAnswer {
  granted?: { scope: Scope; permits: Permit[] }
}

interface Waiting {
  settle(answer: Decided): void
  editable?: PermissionRequest['editable']
}

/** The questions that wait for the user, and what their answers grant. */
export class Approvals {
  readonly #log: SessionLog
  readonly #grants: GrantTable
  readonly #waiting = new Map<string, Waiting>()

  constructor(log: SessionLog, grants: GrantTable) {
    this.#log = log
    this.#grants = grants
  }

  /** Resolves as `withdrawn` if `signal` aborts first. */
  ask(
    askerId: string,
    question: Omit<Approval, 'id' | 'input'>,
    signal: AbortSignal,
    editable?: PermissionRequest['editable'],
  ): Promise<Decided> {
    if (signal.aborted) return Promise.resolve({ outcome: 'withdrawn' })
    const sessionId = this.#log.get(askerId).partOf ?? askerId
    const approval: Approval = { id: newId(), ...question }
    return new Promise((resolve) => {
      const settle = (answer: Decided) => {
        const { outcome, feedback, granted } = answer
        const event: EventOf<'approval.answered'> = {
          type: 'approval.answered',
          approval,
          outcome,
          feedback,
          scope: granted?.scope,
        }
        // First, so that a request whose answer cannot be stored goes on waiting.
        this.#log.append(sessionId, event)
        this.#waiting.delete(approval.id)
        signal.removeEventListener('abort', withdraw)
        resolve(answer)
      }
      const withdraw = () => {
        resolve({ outcome: 'withdrawn' })
        // A host that shuts down leaves a question open, as one that is killed does, for the next to ask.
        if (signal.reason === 'interrupted' && isOpenQuestion(approval)) this.#waiting.delete(approval.id)
        else settle({ outcome: 'withdrawn' })
      }
      this.#waiting.set(approval.id, { settle, editable })
      signal.addEventListener('abort', withdraw)
      this.#log.append(sessionId, {
        type: 'approval.requested',
        approval: { ...approval, input: editable?.input },
      })
    })
  }

  answer(answer: Answer): Session {
    const session = this.#log.get(answer.id)
    const approval = answer.approvalId
      ? session.chat.approvals.find(({ id }) => id === answer.approvalId)
      : session.chat.approvals[0]
    const waiting = approval && this.#waiting.get(approval.id)
    if (!waiting) {
      const message = answer.approvalId
        ? 'That request has already been answered.'
        : 'This session is not waiting for an approval.'
      throw new CoppiceError('no-approval', message)
    }
    const feedback = answer.feedback?.trim() || undefined
    if (!answer.allow) {
      waiting.settle({ outcome: 'denied', feedback })
      return this.#log.get(session.id)
    }
    const input =
      approval.request.kind === 'form'
        ? answersTo(approval.request, answer.input)
        : editedInput(answer, waiting)
    const granted = grantedBy(answer, approval)
    if (input && granted) throw invalidInput('Changed arguments can be allowed only once.')
    waiting.settle({ outcome: 'allowed', feedback, granted, input })
    if (granted) {
      const owner = { session: session.id, repository: session.workspace.repositoryId, always: '' }[
        granted.scope
      ]
      this.#grants.add(granted.scope, owner, granted.permits)
    }
    return this.#log.get(session.id)
  }
}

function editedInput({ input }: Answer, { editable }: Waiting): Answer['input'] {
  if (!input) return undefined
  if (!editable) throw invalidInput('This request has no arguments to change.')
  const fault = editable.check(input)
  if (fault) throw invalidInput(fault)
  return isDeepStrictEqual(input, editable.input) ? undefined : input
}

function grantedBy(answer: Answer, approval: Approval): Decided['granted'] {
  const { scope = usualScope(approval), offer = 0 } = answer
  if (scope === 'once' && approval.request.kind === 'opening')
    throw invalidInput(
      'The sandbox keeps this access until it restarts, so allow it for the session, for the repository or always.',
    )
  if (scope === 'once') return undefined
  const permits = approval.offers?.[offer]
  if (permits) return { scope, permits }
  throw invalidInput(
    approval.offers?.length ? 'This request has no such offer.' : 'This request can be allowed only once.',
  )
}
