import { eventIterator, type } from '@orpc/contract'
import { z } from 'zod'
import { providerKinds } from '../providers.ts'
import type { ModelFacts, Spent } from '../spending.ts'
import { onPicked } from './routes.ts'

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

export const cloudPlace = {
  region: z
    .string()
    .regex(/^[a-z\d-]+$/, 'A region is a name such as us-east-1.')
    .optional()
    .describe('For Bedrock and Vertex.'),
  project: z
    .string()
    .regex(/^[\w.:-]+$/, "Give the project's id, which has no spaces.")
    .optional()
    .describe('For Vertex.'),
}

const connection = z.object({
  name: providerName,
  kind: z.enum(providerKinds),
  baseUrl: httpUrl.optional(),
  ...cloudPlace,
  /** Goes to the system keychain, and is never sent back. */
  apiKey: secretValue.optional(),
  apiKeyEnv: variableName.optional(),
})

export type ProviderConnection = z.infer<typeof connection>

export interface FoundProvider {
  title: string
  connection: ProviderConnection
}

const perMillion = z.number('A price is a number of dollars.').min(0, 'A price cannot be negative.')

export const modelProfile = z.object({
  price: z
    .object({
      input: perMillion,
      output: perMillion,
      cacheRead: perMillion.optional(),
      cacheWrite: perMillion.optional(),
    })
    .optional()
    .describe('US dollars for a million tokens.'),
  contextTokens: z
    .int('The context is a whole number of tokens.')
    .min(1000, 'The context is at least 1,000 tokens.')
    .optional()
    .describe('The size of its context. By default, what its provider or the catalogue says.'),
  auto: z.boolean().optional().describe('false keeps Auto from picking it.'),
})

export const models = {
  /** With no profile, the model's entry is removed. */
  setProfile: onPicked
    .input(z.object({ model: z.string(), profile: modelProfile.optional() }))
    .output(type<void>()),
  facts: onPicked.input(z.object({ model: z.string() })).output(type<ModelFacts>()),
  /** The last 31 days on which anything was used, newest first, and again whenever that changes. */
  spending: onPicked.output(eventIterator(type<{ day: string; spent: Spent }[]>())),
  /** Providers whose usual variable holds a key. */
  findKeys: onPicked.output(type<FoundProvider[]>()),
  /** Those of `coppice.localModelServers` that answer with a list of models. */
  findServers: onPicked.output(type<FoundProvider[]>()),
  /** Tries the provider, saves it only if it answers, and returns its model ids. */
  connect: onPicked.input(connection).output(type<string[]>()),
  undoDisconnect: onPicked.input(z.object({ name: providerName })).output(type<void>()),
  disconnect: onPicked.input(z.object({ name: providerName })).output(type<void>()),
  list: onPicked.input(z.object({ name: providerName })).output(type<string[]>()),
  setDefault: onPicked.input(z.object({ model: z.string() })).output(type<void>()),
}
