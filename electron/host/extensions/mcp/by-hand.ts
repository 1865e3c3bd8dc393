// Servers that the user starts and tries on the Customize page. Their questions wait there.
import type { Approval } from '#shared/events.ts'
import { answersTo, type FormValues } from '#shared/form.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { Checkout } from '../../base/settings/settings.ts'
import { newId } from '../../base/store/ids.ts'
import type { RuleBook } from '../../runtime/policy/rule-book.ts'
import type { ServerDefinition } from '../customizations/servers.ts'
import type { McpServers } from './servers.ts'
import { idOf, type Use } from './use.ts'

type Answer = Awaited<ReturnType<Use['ask']>>

export class ByHand {
  readonly #servers: McpServers
  readonly #rules: RuleBook
  readonly #waiting = new Set<{ server: string; question: Approval; settle(answer: Answer): void }>()

  constructor(servers: McpServers, rules: RuleBook) {
    this.#servers = servers
    this.#rules = rules
  }

  /** With `quiet`, whatever would need an answer fails. */
  use(
    server: ServerDefinition,
    checkout: Checkout,
    signal = new AbortController().signal,
    quiet = false,
  ): Use {
    const ask: Use['ask'] = (request, reason, isNeeded) =>
      new Promise((resolve) => {
        const isMoot = () => quiet || signal.aborted || !isNeeded()
        if (isMoot()) return resolve({ outcome: 'withdrawn' })
        const reconsider = () => isMoot() && settle({ outcome: 'withdrawn' })
        const settle = (answer: Answer) => {
          this.#waiting.delete(waiting)
          this.#rules.off('changed', reconsider)
          signal.removeEventListener('abort', reconsider)
          this.#servers.emit('changed')
          resolve(answer)
        }
        const waiting = { server: idOf(server), question: { id: newId(), request, reason }, settle }
        this.#waiting.add(waiting)
        this.#rules.on('changed', reconsider)
        signal.addEventListener('abort', reconsider)
        this.#servers.emit('changed')
      })
    return { checkout, root: checkout.path, signal, ask }
  }

  questionOf(server: ServerDefinition): Approval | undefined {
    return [...this.#waiting].find((one) => one.server === idOf(server))?.question
  }

  answer(questionId: string, allow: boolean, input?: FormValues): void {
    const waiting = [...this.#waiting].find(({ question }) => question.id === questionId)
    if (!waiting) throw new CoppiceError('no-approval', 'That request has already been answered.')
    const { request } = waiting.question
    waiting.settle(
      allow
        ? { outcome: 'allowed', input: request.kind === 'form' ? answersTo(request, input) : undefined }
        : { outcome: 'denied' },
    )
  }
}
