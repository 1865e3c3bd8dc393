import { z } from 'zod'
import { cloudPlace, httpUrl, providerName, variableName } from '#shared/contract/models.ts'
import { targetId } from '#shared/contract/targets.ts'
import { needsAddress, providerKinds } from '#shared/providers.ts'
import { agentShape, modelShape } from './agent-schema.ts'
import { attentionShape } from './attention-schema.ts'
import { customizationShape, mcpShape } from './customization-schema.ts'
import { editorShape } from './editor-schema.ts'
import { limit } from './fields.ts'
import { forgeKinds } from './forge-kinds.ts'
import { limitShape } from './limit-schema.ts'
import { permissionShape } from './permission-schema.ts'
import { remoteShape } from './remote-schema.ts'
import { worktreeShape } from './worktree-schema.ts'

const provider = z
  .object({
    kind: z.enum(providerKinds),
    baseUrl: httpUrl.optional().describe('The API root, such as http://127.0.0.1:8080/v1.'),
    ...cloudPlace,
    apiKeyEnv: variableName.optional().describe('The environment variable that holds the key.'),
    keychain: z.boolean().optional().describe('The key is in the system keychain.'),
    apiKey: z.never('Keys do not belong in this file. Name a variable with "apiKeyEnv" instead.').optional(),
  })
  .refine(({ kind, baseUrl }) => !needsAddress(kind) || baseUrl, {
    error: ({ input }) => `An ${Object(input).kind} provider needs a "baseUrl".`,
  })

const forge = z.object({
  kind: z.enum(forgeKinds).optional(),
  apiUrl: httpUrl.optional().describe('The API root, such as https://git.example.com/api/v1.'),
  tokenEnv: variableName.optional().describe('The environment variable that holds the token.'),
})

/** What may be set for one repository, by the user or in its own .vscode/settings.json. No key has a default. */
export const repositoryShape: Record<string, z.ZodType> = {
  ...Object.fromEntries(
    Object.entries({ ...worktreeShape, ...permissionShape, ...agentShape, ...customizationShape }).map(
      ([key, schema]) => [key, schema.unwrap().optional()],
    ),
  ),
}

const program = z.tuple([z.string().min(1)], z.string()).optional()

const paths = z.array(z.string().min(1)).optional()

const target = z.object({
  command: program.describe('The program and its arguments.'),
  name: z.string().min(1).optional(),
  env: z
    .record(variableName, z.string())
    .optional()
    .describe(
      'Variables to set for it. {home} stands for a folder of its own that lasts as long as the session.',
    ),
  variables: z
    .array(variableName)
    .optional()
    .describe('Your own variables that it may see, such as its key.'),
  hosts: z.array(z.string().min(1)).optional().describe('The hosts of its API, which it reaches unasked.'),
  readable: paths.describe('Its settings and other files that it may read but not change.'),
  writable: paths.describe('Files and folders that it must be able to change, such as its login.'),
  sandbox: z
    .enum(['coppice', 'own'])
    .optional()
    .describe("own runs it outside Coppice's sandbox, for an agent whose own sandbox cannot nest in that."),
})

/** Unknown keys are let through, so that a file shared with VS Code or a newer Coppice still loads. */
export const settingsSchema = z.object({
  'coppice.providers': z.record(providerName, provider).default({}).describe('Model providers by name.'),
  'coppice.defaultModel': z
    .string()
    .optional()
    .describe('The model, as PROVIDER/ID or auto, when none is chosen.'),
  ...modelShape,
  ...agentShape,
  ...customizationShape,
  ...mcpShape,
  ...attentionShape,
  ...remoteShape,
  ...editorShape,
  'coppice.targets': z
    .record(targetId, target)
    .default({})
    .describe(
      'Agent programs by name: your own, or additions to claude, codex, copilot, gemini and opencode.',
    ),
  'coppice.containers.program': z
    .string()
    .min(1)
    .optional()
    .describe('What runs Dev Containers. By default docker if it answers, and otherwise podman.'),
  'coppice.forges': z
    .record(z.string(), forge)
    .default({})
    .describe("Forges by the host in the remote's URL, for those that Coppice cannot detect."),
  'coppice.pullRequests.pollSeconds': limit(
    60,
    'How often open pull requests are asked about while a window is open.',
  ),
  'coppice.cloud.pollSeconds': limit(10, 'How often GitHub is asked about a cloud session that is working.'),
  ...worktreeShape,
  'coppice.repositories': z
    .record(z.string(), z.object(repositoryShape))
    .default({})
    .describe("Worktree and permission settings by the repository's folder."),
  'coppice.openWith': z
    .object({ editor: program, terminal: program, files: program })
    .default({})
    .describe('Programs that open a worktree, each as a list of arguments. {path} stands for its folder.'),
  ...permissionShape,
  'chat.tools.global.autoApprove': z
    .boolean()
    .optional()
    .describe(
      "false in an administrator's policy forbids Bypass Approvals and Autopilot. It does nothing elsewhere.",
    ),
  'coppice.worktrees.prepareAhead': z
    .boolean()
    .default(true)
    .describe('Keep a spare checkout of each large repository, so that its next session starts sooner.'),
  ...limitShape,
})

export type SettingValues = z.infer<typeof settingsSchema>
export type ProviderSetting = z.infer<typeof provider>
export type TargetSetting = z.infer<typeof target>
export type SettingKey = keyof SettingValues
