import { maskedProblem } from '../../base/secrets/mask.ts'
import { listSettings } from '../../base/settings/catalog.ts'
import { api, checkoutOf } from './implementer.ts'

export const settings = {
  list: api.settings.list.handler(({ context, input }) =>
    listSettings(context.settings, checkoutOf(context, input)),
  ),
  set: api.settings.set.handler(({ context, input }) =>
    context.settings.set({ [input.key]: input.value }, checkoutOf(context, input)),
  ),
  ignored: api.settings.ignored.handler(({ context, input }) =>
    context.settings.problemsIn(checkoutOf(context, input), 'invalid', 'notice').map(maskedProblem),
  ),
  text: api.settings.text.handler(({ context }) => context.settings.text()),
  saveText: api.settings.saveText.handler(({ context, input }) =>
    context.settings.saveText(input.text, input.expected),
  ),
}
