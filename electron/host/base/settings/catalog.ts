import { z } from 'zod'
import type { SettingEntry } from '#shared/settings.ts'
import { merges } from './layers.ts'
import { repositoryShape, type SettingKey, settingsSchema } from './schema.ts'
import type { Checkout, Settings } from './settings.ts'

/** These have pages of their own, or mean something only in a policy. */
const UNLISTED = [
  'coppice.providers',
  'coppice.repositories',
  'coppice.remotes',
  'chat.tools.global.autoApprove',
]

/** Every setting, or those that one repository may have of its own. */
export function listSettings(settings: Settings, checkout?: Checkout): SettingEntry[] {
  const layers = settings.layers(checkout)
  return (Object.entries(settingsSchema.shape) as [SettingKey, z.ZodType][])
    .filter(([key]) => (checkout ? key in repositoryShape : !UNLISTED.includes(key) || layers.isLocked(key)))
    .map(([key, schema]) => ({
      key,
      description: schema.description ?? '',
      form: formOf(schema),
      value: layers.get(key),
      source: layers.sourceOf(key),
      own: layers.valueIn(checkout ? 'repository' : 'user', key),
      merges: merges(key),
    }))
}

function formOf(schema: z.ZodType): SettingEntry['form'] {
  const whole = z.toJSONSchema(schema, { io: 'input' })
  // Later members of a union are other spellings.
  const { type, enum: choices } = whole.anyOf?.[0] ?? whole
  const forms = {
    boolean: 'boolean',
    integer: 'number',
    number: 'number',
    string: 'text',
    array: 'lines',
  } as const
  return (choices as string[] | undefined) ?? forms[type as keyof typeof forms] ?? 'json'
}
