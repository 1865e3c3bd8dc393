import { draftPullRequest, generateWording, plainWording } from '../../delivery/drafts.ts'
import { addressComments } from '../../delivery/landing/feedback.ts'
import { bringInOthers } from '../../delivery/others-commits.ts'
import { saveToken } from '../../delivery/save-token.ts'
import { answerThread, assign, placedThreads } from '../../delivery/threads.ts'
import { api } from './implementer.ts'

const { wording, draft, generate, submit, refresh, mergePullRequest, merge, apply } = api.delivery

export const delivery = {
  wording: wording.handler(({ context, input }) => plainWording(context, input.id)),
  draft: draft.handler(({ context, input }) => draftPullRequest(context, input)),
  generate: generate.handler(({ context, input }) => generateWording(context, input.id, input.acceptedOnly)),
  submit: submit.handler(({ context, input }) => context.delivery.submit(input)),
  saveToken: api.delivery.saveToken.handler(({ context, input }) => saveToken(context, input)),
  refresh: refresh.handler(({ context, input }) => context.pullRequests.refresh(input.id)),
  mergePullRequest: mergePullRequest.handler(({ context, input }) =>
    context.stacks.withoutRebasing(input.id, () =>
      context.pullRequests.merge(input.id, input.method ?? 'merge', input),
    ),
  ),
  cancelMerge: api.delivery.cancelMerge.handler(({ context, input }) =>
    context.pullRequests.change(input.id, (forge, number) => forge.cancelMerge(number)),
  ),
  markReady: api.delivery.markReady.handler(({ context, input }) =>
    context.pullRequests.change(input.id, (forge, number) => forge.markReady(number)),
  ),
  assignable: api.delivery.assignable.handler(({ context, input }) =>
    context.pullRequests.on(input.id, (forge) => forge.assignable()),
  ),
  assign: api.delivery.assign.handler(({ context, input: { id, ...wanted } }) => assign(context, id, wanted)),
  threads: api.delivery.threads.handler(({ context, input }) => placedThreads(context, input.id)),
  answerThread: api.delivery.answerThread.handler(({ context, input }) => answerThread(context, input)),
  seeThrough: api.delivery.seeThrough.handler(({ context, input }) =>
    context.seeingThrough.set(input.id, input.choices),
  ),
  preview: api.delivery.preview.handler(({ context, input }) => context.delivery.preview(input)),
  bringIn: api.delivery.bringIn.handler(async ({ context, input: { id } }) => {
    const conflicts = await context.delivery.alone([id], () => bringInOthers(context, id))
    await context.pullRequests.refresh(id)
    return conflicts
  }),
  addressComments: api.delivery.addressComments.handler(({ context, input }) =>
    addressComments(context, input.id),
  ),
  merge: merge.handler(async ({ context, input }) => ({ commit: await context.delivery.merge(input) })),
  apply: apply.handler(({ context, input }) => context.delivery.apply(input)),
}
