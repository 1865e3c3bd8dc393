import { oc, type } from '@orpc/contract'
import { z } from 'zod'
import { providerKinds } from '../providers.ts'

export const providerName = z
  .string()
  .regex(/^[\w.-]+$/, 'A name has only letters, digits, dots, dashes and underscores.')

export const httpUrl = z.url({ protocol: /^https?$/, error: 'An address starts with http:// or https://.' })

export const variableName = z
  .string()
  .regex(/^[A-Za-z_]\w*$/, 'Give the name of an environment variable, such as MY_API_KEY, and not its value.')

export const secretValue = z
  .string()
  .trim()
  .regex(/^[!-~]+$/, 'A key or token has no spaces or accented letters. Copy it again.')

const connection = z.object({
  name: providerName,
  kind: z.enum(providerKinds),
  baseUrl: httpUrl.optional(),
  /** Goes to the system keychain, and is never sent back. */
  apiKey: secretValue.optional(),
  apiKeyEnv: variableName.optional(),
})

export type ProviderConnection = z.infer<typeof connection>

export const models = {
  /** Tries the provider, saves it only if it answers, and returns its model ids. */
  connect: oc.input(connection).output(type<string[]>()),
  disconnect: oc.input(z.object({ name: providerName })).output(type<void>()),
  list: oc.input(z.object({ name: providerName })).output(type<string[]>()),
  setDefault: oc.input(z.object({ model: z.string() })).output(type<void>()),
}
