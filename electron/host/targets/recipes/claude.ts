import { globSync } from 'node:fs'
import { join } from 'node:path'
import { parse } from 'jsonc-parser'
import { isConfined } from '#shared/target.ts'
import { folderFrom, linksTo, type Recipe, readIfThere } from '../recipe.ts'

const ownFolder = () => folderFrom('CLAUDE_CONFIG_DIR', '.claude')

const SETTINGS = 'settings.json agents commands skills hooks scripts plugins rules output-styles'.split(' ')

/** The account and the MCP servers, without what it remembers of the user's other projects. */
function accountFile(): string | undefined {
  const text = readIfThere(join(folderFrom('CLAUDE_CONFIG_DIR', ''), '.claude.json'))
  return text && JSON.stringify({ ...parse(text), projects: undefined })
}

export const claude: Recipe = {
  name: 'Claude',
  package: { name: '@agentclientprotocol/claude-agent-acp', version: '0.101.0' },
  command: ['claude-agent-acp'],
  signIn: { args: ['--cli', 'auth', 'login'], variable: 'ANTHROPIC_API_KEY' },
  hosts: ['api.anthropic.com', 'console.anthropic.com', 'platform.claude.com', 'claude.ai'],
  variables: /^(ANTHROPIC_\w+|CLAUDE_CODE_(OAUTH_TOKEN|USE_\w+|MAX_\w+)|MAX_THINKING_TOKENS)$/,
  env: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1', DISABLE_AUTOUPDATER: '1' },
  ownFolders: () => [ownFolder()],
  home: (folder) => ({
    links: linksTo(ownFolder(), [...SETTINGS, 'CLAUDE.md', ...globSync('*.md', { cwd: ownFolder() })]),
    texts: { '.claude.json': accountFile() },
    login: {
      name: '.credentials.json',
      file: join(ownFolder(), '.credentials.json'),
      keychainService: process.platform === 'darwin' ? 'Claude Code-credentials' : undefined,
    },
    env: { CLAUDE_CONFIG_DIR: folder },
  }),
  meta: (containment) => ({
    claudeCode: {
      options: {
        // Each would be one more request on the user's subscription, for something that is never shown.
        promptSuggestions: false,
        settings: {
          // These win over any `allow` rule, such as one that the agent has written into the worktree.
          permissions: { ask: ['Bash', 'Edit', 'Write', 'NotebookEdit', 'WebFetch'] },
          ...(isConfined(containment) && { sandbox: { enabled: false } }),
        },
      },
    },
  }),
}
