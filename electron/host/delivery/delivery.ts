import type { MergeRequest, PreviewRequest, Selection, Sent, Submission } from '#shared/contract/delivery.ts'
import type { DeliveryPlan } from '#shared/delivery.ts'
import { CoppiceError } from '#shared/problem.ts'
import { withParts } from '#shared/session.ts'
import type { Scheduler } from '../sessions/turns/scheduler.ts'
import { requireAtRest } from '../workspace/checkpoints/preconditions.ts'
import { applyToCheckout, CHECKOUT } from './apply.ts'
import { requireLocalBase } from './base-branch.ts'
import { type DraftContext, gitOf } from './drafts.ts'
import { linkPullRequests } from './linked-pull-requests.ts'
import { type LocalMerge, mergeLocally } from './local-merge.ts'
import { planDelivery } from './plan.ts'
import { forgeDestination } from './pushable.ts'
import { requireWorktree } from './readiness.ts'
import { findRoute } from './route.ts'
import { baseOnRemote, unstack } from './stacks/parents.ts'
import { submit } from './submit.ts'
import type { TryOuts } from './try-out.ts'

/** Takes a session's work from its worktree to a pull request, or to the local base branch. */
export class Delivery {
  readonly #context: DraftContext
  readonly #scheduler: Scheduler
  readonly #tryOuts: TryOuts
  /** By session. A promise marks work that the user did not ask for, which theirs waits for. */
  readonly #underWay = new Map<string, Promise<unknown> | undefined>()

  constructor(context: DraftContext, scheduler: Scheduler, tryOuts: TryOuts) {
    this.#tryOuts = tryOuts
    this.#scheduler = scheduler
    this.#context = context
  }

  get busy(): boolean {
    return this.#underWay.size > 0
  }

  isDelivering(id: string): boolean {
    return this.#underWay.has(id)
  }

  submit(submission: Submission, isUnasked = false): Promise<Sent> {
    const send = async () => {
      const sent = await submit(this.#context, submission)
      if (sent.number) await linkPullRequests(this.#context, submission.id)
      return sent
    }
    return this.alone([submission.id], send, isUnasked)
  }

  merge({ method = 'merge', skipHooks, ...selection }: MergeRequest): Promise<string> {
    return this.mergeAll({ sessions: [selection], method, skipHooks })
  }

  mergeAll(merge: LocalMerge): Promise<string> {
    return this.alone(
      merge.sessions.map(({ id }) => id),
      async () => {
        for (const { id } of merge.sessions) await this.#tryOuts.putBack(id)
        return mergeLocally(this.#context, merge)
      },
    )
  }

  apply(selection: Selection): Promise<string[]> {
    return this.alone([selection.id], async () => {
      await this.#tryOuts.putBack(selection.id)
      return applyToCheckout(this.#context, selection)
    })
  }

  async preview(request: PreviewRequest): Promise<DeliveryPlan> {
    const context = this.#context
    unstack(context)
    const session = context.log.get(request.id)
    requireAtRest(session)
    requireWorktree(session)
    const git = gitOf(context, session)
    const destinations = {
      apply: () => CHECKOUT,
      merge: async () => ({
        kind: 'branch' as const,
        ...(await requireLocalBase(git, session.workspace.baseRef)),
      }),
      async 'pull-request'() {
        const route = await findRoute(context.forges, git, session.workspace, request.remote)
        return forgeDestination(git, session, route, request.base || baseOnRemote(context, session, route))
      },
    }
    return (await planDelivery(context, request, await destinations[request.route]())).shown
  }

  /** One delivery at a time for each session. A message that arrives meanwhile waits for its end. */
  async alone<Result>(
    idsOrPrefixes: string[],
    work: () => Promise<Result>,
    isUnasked = false,
  ): Promise<Result> {
    for (const id of idsOrPrefixes) await this.#underWay.get(this.#context.log.get(id).id)
    unstack(this.#context)
    const sessions = idsOrPrefixes.map((id) => this.#context.log.get(id))
    const ids = sessions.map(({ id }) => id)
    if (ids.some((id) => this.#underWay.has(id)))
      throw new CoppiceError('delivery-under-way', "This session's work is already being delivered.")
    const wholes = [
      ...new Set(sessions.flatMap((one) => [one, ...withParts(this.#context.log, one).slice(0, 1)])),
    ]
    wholes.forEach(requireAtRest)
    sessions.forEach(requireWorktree)
    const ended = Promise.withResolvers<void>()
    for (const id of ids) this.#underWay.set(id, isUnasked ? ended.promise : undefined)
    try {
      return await this.#scheduler.whilePaused(
        wholes.map(({ id }) => id),
        work,
      )
    } finally {
      for (const id of ids) this.#underWay.delete(id)
      ended.resolve()
    }
  }
}
