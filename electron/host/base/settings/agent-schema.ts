import { z } from 'zod'
import { httpUrl, modelProfile, variableName } from '#shared/contract/models.ts'
import { flag } from './fields.ts'

const model = (description: string) =>
  z.string().default('').describe(`${description} PROVIDER/ID or a model's name; by default the session's.`)
const cap = (description: string) => z.number().positive().optional().describe(description)

/** These keep VS Code's names, and a repository may set them too. */
export const agentShape = {
  'chat.planAgent.defaultModel': model('The model that Plan uses.'),
  'github.copilot.chat.implementAgent.model': model('The model that implements a plan.'),
  'github.copilot.chat.planAgent.additionalTools': z
    .array(z.string())
    .default([])
    .describe('More tools for Plan. It never gets one that edits, and each of its commands asks.'),
  'chat.subagents.allowInvocationsFromSubagents': z
    .boolean()
    .default(false)
    .describe('Let subagents run subagents, at most 5 deep.'),
  'github.copilot.chat.tools.memory.enabled': flag(true, 'Give agents memory files and repository insights.'),
}

const webSearch = z
  .object({
    kind: z.enum(['searxng', 'brave', 'tavily']),
    baseUrl: httpUrl.optional(),
    apiKeyEnv: variableName.optional().describe('By default BRAVE_API_KEY or TAVILY_API_KEY.'),
  })
  .refine(({ kind, baseUrl }) => kind !== 'searxng' || baseUrl, { error: 'SearXNG needs a "baseUrl".' })

export type WebSearchSetting = z.infer<typeof webSearch>

/** Only the user and the administrator set these. */
export const modelShape = {
  'coppice.models': z
    .record(z.string(), modelProfile)
    .default({})
    .describe(
      'Your own prices and context sizes by PROVIDER/ID, which win over the catalogue. Auto picks among these, and prefers the first.',
    ),
  'coppice.localModelServers': z
    .array(httpUrl)
    .default([11434, 8080, 1234, 8000].map((port) => `http://127.0.0.1:${port}/v1`))
    .describe(
      'Where "Look for local servers" asks. By default, the ports of Ollama, llama.cpp, LM Studio and vLLM.',
    ),
  'coppice.embeddingModel': z
    .string()
    .optional()
    .describe('Adds search by meaning to #codebase, as PROVIDER/ID. The code is sent to that provider.'),
  'coppice.webSearch': webSearch
    .optional()
    .describe(
      'The provider of web search: { "kind": "searxng", "brave" or "tavily", "baseUrl", "apiKeyEnv" }.',
    ),
  'coppice.limits.sessionDollars': cap('A spending cap. A session that has spent this much pauses.'),
  'coppice.limits.dailyDollars': cap(
    'A spending cap. Sessions pause once they have spent this much in a day.',
  ),
}
