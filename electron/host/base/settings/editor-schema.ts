import { z } from 'zod'
import { limit } from './fields.ts'

const languageServer = z.object({
  command: z
    .tuple([z.string().min(1)], z.string())
    .describe('The program and its arguments. It must speak LSP on its standard streams.'),
  languages: z
    .record(z.string().min(1), z.string().min(1))
    .describe('The language id for each ending of a file name, such as ".go": "go".'),
  initializationOptions: z.unknown().optional(),
  settings: z.record(z.string(), z.unknown()).optional().describe('Its configuration, by section.'),
})

export type LanguageServerSetting = z.infer<typeof languageServer>

const model = (description: string) => z.string().min(1).optional().describe(description)

export const editorShape = {
  'coppice.languageServers': z
    .record(z.string(), z.union([languageServer, z.literal(false)]))
    .default({})
    .describe(
      'Language servers by name. Naming typescript or python replaces that one, and false turns it off.',
    ),
  'coppice.checkEdits': z
    .boolean()
    .default(true)
    .describe('Give the Local agent the new errors that each of its edits causes.'),
  'inlineChat.defaultModel': model("The model of inline chat and smart actions. By default the session's."),
  'coppice.suggestions.model': model(
    'The model of inline suggestions, as PROVIDER/ID. With none, they are off.',
  ),
  'coppice.suggestions.nextEditModel': model(
    'The model of next edit suggestions, as PROVIDER/ID. With none, they are off.',
  ),
  'workbench.browser.enableChatTools': z
    .boolean()
    .default(true)
    .describe('Give the Local agent browser tools, if Chrome or Chromium is installed.'),
  'coppice.browser.program': z
    .string()
    .min(1)
    .optional()
    .describe("The Chrome or Chromium of the agent's browser tools. By default the one that is found."),
  'coppice.limits.languageServers': limit(8, 'Language servers that run at once. The least used is stopped.'),
  'coppice.limits.languageServerIdleSeconds': limit(
    300,
    'How long a language server runs without being used.',
  ),
  'coppice.limits.languageServerSeconds': limit(120, 'How long a language server may take to answer.'),
  'coppice.limits.editCheckSeconds': limit(10, "How long an edit's result waits for its new errors."),
}
