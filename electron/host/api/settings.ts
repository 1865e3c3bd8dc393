import { listSettings } from '../settings/catalog.ts'
import { type ApiContext, api } from './implementer.ts'

const checkoutOf = ({ repositories }: ApiContext, id?: string) => (id ? repositories.get(id) : undefined)

export const settings = {
  list: api.settings.list.handler(({ context, input }) =>
    listSettings(context.settings, checkoutOf(context, input.repositoryId)),
  ),
  set: api.settings.set.handler(({ context, input }) =>
    context.settings.set({ [input.key]: input.value }, checkoutOf(context, input.repositoryId)),
  ),
  text: api.settings.text.handler(({ context }) => context.settings.text()),
  saveText: api.settings.saveText.handler(({ context, input }) =>
    context.settings.saveText(input.text, input.expected),
  ),
}
