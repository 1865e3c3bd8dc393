import { checkSettings, setCheckSettings } from '../../base/settings/check-settings.ts'
import { keepAttempt, patchesOf, startAttempts } from '../../delivery/landing/attempts.ts'
import { fixChecks, runChecks } from '../../delivery/landing/feedback.ts'
import { listForgeItems } from '../../delivery/landing/from-forge.ts'
import { suggestChecks } from '../../delivery/landing/suggest-checks.ts'
import { land, suggestOrder, tryTogether } from '../../delivery/landing/trial.ts'
import { updateFromBase } from '../../delivery/landing/update.ts'
import { api } from './implementer.ts'
import { gather } from './routing.ts'

export const checks = {
  settings: api.checks.settings.handler(async ({ context, input }) => {
    const repository = context.repositories.get(input.repositoryId)
    return { ...checkSettings(context.settings, repository), suggested: await suggestChecks(repository.path) }
  }),
  setSettings: api.checks.setSettings.handler(({ context, input }) =>
    setCheckSettings(context.settings, context.repositories.get(input.repositoryId), input),
  ),
  results: api.checks.results.handler(({ context: { log }, input }) =>
    log
      .eventsOfType(log.get(input.id).id, 'check.ran')
      .map(({ result, shown, at }) => ({ ...result, output: shown.output, at })),
  ),
  run: api.checks.run.handler(({ context, input }) => runChecks(context, input.id)),
  fix: api.checks.fix.handler(({ context, input }) => fixChecks(context, input.id)),
}

export const landing = {
  collisions: api.landing.collisions.handler(({ context, input }) => {
    const own = context.collisions.list(input.repositoryId)
    return input.repositoryId
      ? own
      : gather(context, own, (client, options) => client.landing.collisions({}, options))
  }),
  collisionSummaries: api.landing.collisionSummaries.handler(({ context }) =>
    gather(context, context.collisions.summarize(), (client, options) =>
      client.landing.collisionSummaries(undefined, options),
    ),
  ),
  collisionsOf: api.landing.collisionsOf.handler(({ context, input }) => {
    const { id, workspace } = context.log.get(input.id)
    return context.collisions.list(workspace.repositoryId, id)
  }),
  overlaps: api.landing.overlaps.handler(({ context, input: { id, other } }) =>
    context.collisions.describe(other ? [id, other] : [id]),
  ),
  update: api.landing.update.handler(({ context, input }) =>
    updateFromBase(context, input.id, input.resolve),
  ),
  suggestOrder: api.landing.suggestOrder.handler(({ context, input }) => suggestOrder(context, input.ids)),
  trial: api.landing.trial.handler(({ context, input, signal }) => tryTogether(context, input, signal)),
  land: api.landing.land.handler(({ context, input }) => land(context, input)),
  startAttempts: api.landing.startAttempts.handler(({ context, input }) => startAttempts(context, input)),
  keep: api.landing.keep.handler(({ context, input }) => keepAttempt(context, input.id)),
  patches: api.landing.patches.handler(({ context, input }) => patchesOf(context, input.id)),
  forgeItems: api.landing.forgeItems.handler(({ context, input }) =>
    listForgeItems(context, input.repositoryId),
  ),
}
