import type { MergeRequest, Submission } from '#shared/contract/delivery.ts'
import type { PullRequest } from '#shared/events.ts'
import { CoppiceError } from '#shared/problem.ts'
import { keychain } from '../secrets/keychain.ts'
import { rememberSecret } from '../secrets/mask.ts'
import { type DraftContext, gitOf, plainWording } from './drafts.ts'
import { tokenAccount } from './forges/credentials.ts'
import { type LocalMerge, mergeLocally } from './local-merge.ts'
import { findRemote } from './remote.ts'
import { submit } from './submit.ts'

/** Takes a session's work from its worktree to a pull request, or to the local base branch. */
export class Delivery {
  readonly #context: DraftContext
  readonly #underWay = new Set<string>()

  constructor(context: DraftContext) {
    this.#context = context
  }

  get busy(): boolean {
    return this.#underWay.size > 0
  }

  async saveToken(id: string, token: string): Promise<void> {
    const session = this.#context.log.get(id)
    const { remote } = await findRemote(gitOf(this.#context, session), session.baseRef)
    await keychain.write(tokenAccount(remote), rememberSecret(token))
  }

  submit(submission: Submission): Promise<PullRequest> {
    return this.alone([submission.id], () => submit(this.#context, submission))
  }

  merge({ id, message, method = 'merge', acceptedOnly, skipHooks }: MergeRequest): Promise<string> {
    return this.mergeAll([id], { method, acceptedOnly, skipHooks }, message)
  }

  mergeAll(ids: string[], how: Omit<LocalMerge, 'sessions'>, message?: string): Promise<string> {
    return this.alone(ids, async () => {
      const sessions = await Promise.all(
        ids.map(async (id) => ({ id, message: message ?? (await plainWording(this.#context, id)).message })),
      )
      return mergeLocally(this.#context, { ...how, sessions })
    })
  }

  /** One delivery at a time for each session. */
  async alone<Result>(idsOrPrefixes: string[], work: () => Promise<Result>): Promise<Result> {
    const ids = idsOrPrefixes.map((id) => this.#context.log.get(id).id)
    if (ids.some((id) => this.#underWay.has(id)))
      throw new CoppiceError('delivery-under-way', "This session's work is already being delivered.")
    for (const id of ids) this.#underWay.add(id)
    try {
      return await work()
    } finally {
      for (const id of ids) this.#underWay.delete(id)
    }
  }
}
