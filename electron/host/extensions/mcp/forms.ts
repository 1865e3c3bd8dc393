import type { ElicitRequestParams, ElicitResult } from '@modelcontextprotocol/client'
import { z } from 'zod'
import type { FormField } from '#shared/form.ts'
import type { Use } from './use.ts'

const titled = z.array(z.object({ const: z.string(), title: z.string() }))
const choices = z
  .object({ enum: z.array(z.string()), enumNames: z.array(z.string()), oneOf: titled, anyOf: titled })
  .partial()
const bound = z.number().optional()
const property = choices.extend({
  type: z.enum(['string', 'number', 'integer', 'boolean', 'array']),
  title: z.string().optional(),
  description: z.string().optional(),
  format: z.string().optional(),
  default: z.unknown().optional(),
  items: choices.optional(),
  ...{ minimum: bound, maximum: bound, minLength: bound, maxLength: bound, minItems: bound, maxItems: bound },
})

function fieldOf(name: string, schema: unknown, required: boolean): FormField {
  const { type, title = name, description, format, ...rest } = property.parse(schema)
  const { enum: plain, enumNames, oneOf, anyOf } = rest.items ?? rest
  return {
    name,
    title,
    description,
    type,
    format,
    required,
    default: rest.default,
    options:
      (oneOf ?? anyOf)?.map((one) => ({ value: one.const, title: one.title })) ??
      plain?.map((value, index) => ({ value, title: enumNames?.[index] ?? value })),
    min: rest.minimum ?? rest.minLength ?? rest.minItems,
    max: rest.maximum ?? rest.maxLength ?? rest.maxItems,
  }
}

/** Puts a server's question to the user. */
export async function elicit(
  server: string,
  params: ElicitRequestParams,
  use: Use,
  isNeeded: () => boolean,
): Promise<ElicitResult> {
  const { message } = params
  const { properties = {}, required = [] } = params.mode === 'url' ? {} : params.requestedSchema
  const fields = Object.entries(properties).map(([name, schema]) =>
    fieldOf(name, schema, required.includes(name)),
  )
  const url = params.mode === 'url' ? params.url : undefined
  if (url && !/^https?:\/\//.test(url)) return { action: 'decline' }
  const reason = url
    ? 'The server wants you to open this page. Check its address first.'
    : 'Your answers go to the server, not to the model. Give it no passwords here.'
  const { outcome, input } = await use.ask({ kind: 'form', server, message, fields, url }, reason, isNeeded)
  if (outcome !== 'allowed') return { action: outcome === 'denied' ? 'decline' : 'cancel' }
  return url ? { action: 'accept' } : { action: 'accept', content: input as ElicitResult['content'] }
}
