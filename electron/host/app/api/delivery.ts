import { draftPullRequest, generateWording, plainWording } from '../../delivery/drafts.ts'
import { addressComments } from '../../delivery/landing/feedback.ts'
import { bringInOthers } from '../../delivery/others-commits.ts'
import { api } from './implementer.ts'

const { wording, draft, generate, submit, saveToken, refresh, mergePullRequest, merge, apply } = api.delivery

export const delivery = {
  wording: wording.handler(({ context, input }) => plainWording(context, input.id)),
  draft: draft.handler(({ context, input }) => draftPullRequest(context, input)),
  generate: generate.handler(({ context, input }) => generateWording(context, input.id, input.acceptedOnly)),
  submit: submit.handler(({ context, input }) => context.delivery.submit(input)),
  saveToken: saveToken.handler(({ context, input }) => context.delivery.saveToken(input.id, input.token)),
  refresh: refresh.handler(({ context, input }) => context.pullRequests.refresh(input.id)),
  mergePullRequest: mergePullRequest.handler(({ context, input }) =>
    context.pullRequests.merge(input.id, input.method ?? 'merge', input.allow),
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
