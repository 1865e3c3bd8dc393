import { isDeepStrictEqual } from 'node:util'
import pLimit, { type LimitFunction } from 'p-limit'
import { CoppiceError, messageOf } from '#shared/problem.ts'
import type { Settings } from '../../base/settings/settings.ts'
import { accessOf, noAccess, type SandboxAccess } from '../../runtime/execution/sandbox-access.ts'
import type { RuleBook } from '../../runtime/policy/rule-book.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import { installStamp } from '../../workspace/dependencies/shared-folders.ts'
import type { ServerRecipe } from './find-server.ts'
import type { LanguageServer } from './server.ts'

interface PoolContext {
  settings: Settings
  rules: RuleBook
  dataFolder: string
}

interface Member {
  sessionId: string
  access: SandboxAccess
  started: Promise<LanguageServer>
  greeted?: Promise<void>
  inTurn: LimitFunction
  idle?: NodeJS.Timeout
  /** It stays failed until it would have gone idle, so that it is not started again for each key. */
  failure?: CoppiceError
  /** Rejects the call that is under way. */
  interrupt?(error: CoppiceError): void
}

/** Starts servers on first use, and stops them when they are idle, too many, or under rules that have changed. */
export class ServerPool {
  readonly #context: PoolContext
  /** The one that was last used comes last. */
  readonly #members = new Map<string, Member>()

  constructor(context: PoolContext) {
    this.#context = context
    context.rules.on('changed', () => {
      for (const [key, { sessionId, access }] of this.#members)
        if (!isDeepStrictEqual(access, this.#accessOf(sessionId))) void this.#remove(key)
    })
  }

  async use<Result>(
    workspace: Workspace,
    recipe: ServerRecipe,
    work: (server: LanguageServer) => Promise<Result>,
    signal?: AbortSignal,
  ): Promise<Result> {
    const { settings } = this.#context
    // A server does not see what is installed in a shared folder after it has started.
    const key = JSON.stringify([workspace.sessionId, recipe, installStamp(workspace)])
    const member = this.#members.get(key) ?? this.#add(workspace, recipe)
    this.#members.delete(key)
    this.#members.set(key, member)
    const spare = [...this.#members].slice(0, -settings.get('coppice.limits.languageServers'))
    for (const [other, { inTurn }] of spare) if (inTurn.activeCount === 0) void this.#remove(other)
    return member.inTurn(async () => {
      if (member.failure) throw member.failure
      signal?.throwIfAborted()
      clearTimeout(member.idle)
      try {
        return await this.#call(member, recipe.name, work)
      } finally {
        const idleMs = 1000 * settings.get('coppice.limits.languageServerIdleSeconds')
        if (this.#members.get(key) === member)
          member.idle = setTimeout(() => this.#remove(key), idleMs).unref()
      }
    })
  }

  /** Of one session, or of all. */
  async close(sessionId?: string): Promise<void> {
    const closing = [...this.#members].filter(([, member]) => !sessionId || member.sessionId === sessionId)
    await Promise.all(closing.map(([key]) => this.#remove(key)))
  }

  async #call<Result>(member: Member, name: string, work: (server: LanguageServer) => Promise<Result>) {
    const server = await member.started
    if (member.failure) throw member.failure
    const seconds = this.#context.settings.get('coppice.limits.languageServerSeconds')
    const slow = `The ${name} language server gave no answer in ${seconds} s, the limit in coppice.limits.languageServerSeconds.`
    const timer = setTimeout(() => this.#end(member, failure(slow)), 1000 * seconds)
    const interrupted = new Promise<never>((_, reject) => Object.assign(member, { interrupt: reject }))
    member.greeted ??= server.greet()
    try {
      return await Promise.race([member.greeted.then(() => work(server)), interrupted])
    } catch (error) {
      throw error instanceof CoppiceError
        ? error
        : failure(`The ${name} language server failed: ${messageOf(error)}`)
    } finally {
      clearTimeout(timer)
    }
  }

  #add(workspace: Workspace, recipe: ServerRecipe): Member {
    const { sessionId } = workspace
    const access = this.#accessOf(sessionId)
    const started = import('./server.ts').then(({ LanguageServer }) =>
      LanguageServer.start({ ...this.#context, workspace, recipe, access }),
    )
    const member: Member = { sessionId, access, started, inTurn: pLimit(1) }
    started
      .then(({ process }) => process.ended)
      .then(
        (printed) => {
          const lastWords = printed.split('\n').at(-1)?.slice(0, 200)
          return this.#end(
            member,
            failure(`The ${recipe.name} language server has ended. ${lastWords}`.trim(), printed),
          )
        },
        (error) =>
          this.#end(member, failure(`Language servers run only in the sandbox. ${messageOf(error)}`)),
      )
    return member
  }

  async #remove(key: string): Promise<void> {
    const member = this.#members.get(key)
    this.#members.delete(key)
    clearTimeout(member?.idle)
    if (member)
      await this.#end(member, failure('The language server was stopped. It starts again when it is needed.'))
  }

  async #end(member: Member, reason: CoppiceError): Promise<void> {
    member.failure ??= reason
    member.interrupt?.(reason)
    await member.started.then(({ process }) => process.stop()).catch(() => {})
  }

  #accessOf(sessionId: string): SandboxAccess {
    const { allowRead, allowWrite, denyRead, ownSockets } = accessOf(
      this.#context.rules.forSession(sessionId),
    )
    return { ...noAccess, allowRead: [...allowRead, ...allowWrite], denyRead, ownSockets }
  }
}

const failure = (message: string, detail?: string) =>
  new CoppiceError('language-server-failed', message, detail)
