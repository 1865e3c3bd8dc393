import { z } from 'zod'
import { httpUrl } from '#shared/contract/models.ts'
import { flag } from './fields.ts'

const places = (what: string) =>
  z
    .record(z.string(), z.boolean())
    .default({})
    .describe(`More places to look for ${what}, each set to true. false drops a usual one.`)

/** These keep VS Code's names, and a repository may set them too. */
export const customizationShape = {
  'github.copilot.chat.codeGeneration.useInstructionFiles': flag(
    true,
    'Give the Local agent .github/copilot-instructions.md.',
  ),
  'chat.useAgentsMdFile': flag(true, 'Give the Local agent AGENTS.md.'),
  'chat.useNestedAgentsMdFiles': flag(false, 'Tell the Local agent of the AGENTS.md files in subfolders.'),
  'chat.useClaudeMdFile': flag(true, 'Give the Local agent CLAUDE.md.'),
  'chat.includeApplyingInstructions': flag(
    true,
    'Add the instructions whose applyTo matches a file in context.',
  ),
  'chat.includeReferencedInstructions': flag(
    false,
    'Add the Markdown files that instructions and agents link to.',
  ),
  'chat.useAgentSkills': flag(true, 'Use skills.'),
  'chat.useHooks': flag(true, 'Run hooks.'),
  'chat.useClaudeHooks': flag(false, "Also run the hooks in Claude's settings files."),
  'chat.agentFilesLocations': places('agents'),
  'chat.modeFilesLocations': places('legacy chat modes'),
  'chat.instructionsFilesLocations': places('instructions'),
  'chat.promptFilesLocations': places('prompts'),
  'chat.agentSkillsLocations': places('skills'),
  'chat.hookFilesLocations': places('hooks'),
  'github.copilot.chat.virtualTools.threshold': z
    .int()
    .min(0)
    .default(128)
    .describe('Past this many tools they are grouped, and the model opens groups. At most 128; 0 means 128.'),
}

/** Only the user and the administrator set these. */
export const mcpShape = {
  'chat.mcp.access': z
    .enum(['all', 'registry', 'none'])
    .default('all')
    .describe('Anything but all turns every MCP server off.'),
  'coppice.mcp.requireSandbox': flag(false, 'Refuse to start a stdio MCP server that lacks sandboxEnabled.'),
  'chat.mcp.gallery.serviceUrl': httpUrl
    .default('https://registry.modelcontextprotocol.io')
    .describe('The MCP registry to search.'),
}
