import { join } from 'node:path'
import { folderFrom, linksTo, type Recipe } from '../recipe.ts'

const configFolder = () => join(folderFrom('XDG_CONFIG_HOME', '.config'), 'opencode')
const dataRoot = () => folderFrom('XDG_DATA_HOME', '.local/share')

const SETTINGS = [
  ...['opencode.json', 'opencode.jsonc', 'config.json', 'AGENTS.md'],
  ...['agent', 'command', 'plugin', 'skill', 'tool'].flatMap((name) => [name, `${name}s`]),
]

/** Its commands inherit XDG_DATA_HOME, and these toolchains look for themselves there. */
const TOOLCHAINS = ['fnm', 'mise', 'pipx', 'pnpm', 'uv/python', 'uv/tools']

export const opencode: Recipe = {
  name: 'opencode',
  package: { name: 'opencode-ai', version: '1.19.5', needsScripts: true },
  command: ['opencode', 'acp'],
  signIn: { args: ['auth', 'login'], variable: 'OPENCODE_API_KEY' },
  hosts: [
    ...['opencode.ai', '*.opencode.ai', 'models.dev', 'openrouter.ai', 'generativelanguage.googleapis.com'],
    ...['api.anthropic.com', 'api.openai.com', 'auth.openai.com', 'chatgpt.com', '*.githubcopilot.com'],
  ],
  variables: /^(OPENCODE_(API_KEY|CONFIG_CONTENT|DISABLE_\w+)|(ANTHROPIC|OPENAI|OPENROUTER|GEMINI)_API_KEY)$/,
  env: {
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    // Left to itself, it never asks.
    OPENCODE_PERMISSION: JSON.stringify({ edit: 'ask', bash: 'ask', webfetch: 'ask' }),
  },
  ownFolders: () => [configFolder(), join(dataRoot(), 'opencode')],
  home: (folder, containment) => ({
    links: {
      ...linksTo(configFolder(), SETTINGS, 'config/opencode'),
      ...linksTo(dataRoot(), containment === 'container' ? [] : TOOLCHAINS, 'data'),
    },
    login: { name: 'data/opencode/auth.json', file: join(dataRoot(), 'opencode/auth.json') },
    env: Object.fromEntries(
      ['config', 'data', 'state', 'cache'].map((name) => [
        `XDG_${name.toUpperCase()}_HOME`,
        join(folder, name),
      ]),
    ),
  }),
  stopsWhenDenied: true,
}
