import { globSync } from 'node:fs'
import { join } from 'node:path'
import { parse } from 'jsonc-parser'
import { isConfined } from '#shared/target.ts'
import { platform } from '../../../base/platform/index.ts'
import { inFolder } from '../../../workspace/ecosystems/locations.ts'
import { type HomePlan, linksTo, type Recipe, readIfThere } from '../recipe.ts'
import { cloudHosts } from './claude-cloud.ts'

const ownFolder = () => inFolder('CLAUDE_CONFIG_DIR', '.claude')

const SETTINGS = 'settings.json agents commands skills hooks scripts plugins rules output-styles'.split(' ')

const OTHER_LOGINS = /ANTHROPIC_(API_KEY|AUTH_TOKEN|BASE_URL)|CLAUDE_CODE_(OAUTH_TOKEN|USE_)|apiKeyHelper/

/** The user's MCP servers and preferences, without their account or what it remembers of their other projects. */
function stateFile(): string | undefined {
  const text = readIfThere(join(inFolder('CLAUDE_CONFIG_DIR', ''), '.claude.json'))
  if (!text) return undefined
  const { projects: _projects, oauthAccount: _account, primaryApiKey: _key, ...state } = parse(text) ?? {}
  return JSON.stringify(state)
}

/**
 * On macOS it prefers the Keychain, which a sandbox or a container cannot share. Told that its item is not there
 * (status 44), it uses the file. It writes the item with `security -i`.
 */
const NO_KEYCHAIN = `#!/bin/sh
case "$*" in -i | *'Claude Code'*) exit 44 ;; esac
exec /usr/bin/security "$@"
`

/** Its login and the lock that it takes to renew it lie in `store`. */
const pointedAt = (folder: string, store: string): Pick<HomePlan, 'env' | 'programs'> => ({
  programs: platform.hasSecurityProgram ? { security: NO_KEYCHAIN } : undefined,
  env: {
    CLAUDE_CONFIG_DIR: folder,
    CLAUDE_SECURESTORAGE_CONFIG_DIR: store,
    // Or it would use and renew the Console logins in ~/.config/anthropic.
    ANTHROPIC_CONFIG_DIR: join(folder, 'anthropic'),
  },
})

export const claude: Recipe = {
  name: 'Claude',
  package: { name: '@agentclientprotocol/claude-agent-acp', version: '0.101.0' },
  command: ['claude-agent-acp'],
  reportsCost: true,
  login: {
    args: ['--cli', 'auth', 'login'],
    variable: 'ANTHROPIC_API_KEY',
    home: (folder) => ({
      links: {},
      texts: { 'settings.json': readIfThere(join(ownFolder(), 'settings.json')) },
      ...pointedAt(folder, folder),
    }),
    files: ['.credentials.json'],
    renewal: { lock: '.oauth_refresh.lock' },
    hasAlternative: (variables) =>
      OTHER_LOGINS.test([...variables, readIfThere(join(ownFolder(), 'settings.json'))].join('\n')),
  },
  hosts: ['api.anthropic.com', 'console.anthropic.com', 'platform.claude.com', 'claude.ai'],
  variables:
    /^(ANTHROPIC_\w+|CLAUDE_CODE_(OAUTH_TOKEN|USE_\w+|MAX_\w+|SKIP_\w+_AUTH)|MAX_THINKING_TOKENS|AWS_(BEARER_TOKEN_BEDROCK|(DEFAULT_)?REGION|PROFILE)|CLOUD_ML_REGION|VERTEX_REGION_\w+|GOOGLE_APPLICATION_CREDENTIALS)$/,
  cloudHosts,
  env: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1', DISABLE_AUTOUPDATER: '1' },
  home: (folder, _containment, store) => ({
    links: linksTo(ownFolder(), [...SETTINGS, 'CLAUDE.md', ...globSync('*.md', { cwd: ownFolder() })]),
    texts: { '.claude.json': stateFile(), '.credentials.json': undefined },
    ...pointedAt(folder, store),
  }),
  history: () => linksTo(ownFolder(), ['projects']),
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
