import { join, resolve } from 'node:path'
import { parse } from 'jsonc-parser'
import { inFolder } from '../../../workspace/ecosystems/locations.ts'
import { linksToStore } from '../login-store.ts'
import { linksTo, type Recipe, readIfThere } from '../recipe.ts'

const configFolder = () => join(inFolder('XDG_CONFIG_HOME', '.config'), 'opencode')
const dataRoot = () => inFolder('XDG_DATA_HOME', '.local/share')

const SETTINGS = [
  'AGENTS.md',
  ...['agent', 'command', 'plugin', 'skill', 'tool'].flatMap((name) => [name, `${name}s`]),
]

const LOGIN = 'data/opencode/auth.json'

/** Its commands inherit XDG_DATA_HOME, and these toolchains look for themselves there. */
const TOOLCHAINS = ['fnm', 'mise', 'pipx', 'pnpm', 'uv/python', 'uv/tools']

/** In the order that it reads them. */
const CONFIG_FILES = ['config.json', 'opencode.json', 'opencode.jsonc']
const ASKED = ['edit', 'bash', 'webfetch']

/** Left to itself it never asks. In this copy of the user's settings it does, and what they deny stays denied. */
function askingConfig(name: string): string | undefined {
  const config = parse(readIfThere(join(configFolder(), name)) ?? '')
  if (name !== CONFIG_FILES[0] && !config) return undefined
  const asking = (rule: unknown): unknown =>
    rule && typeof rule === 'object'
      ? Object.fromEntries(
          Object.entries({ '*': 'ask', ...rule }).map(([pattern, one]) => [pattern, asking(one)]),
        )
      : rule === 'allow'
        ? 'ask'
        : rule
  const defaults = name === CONFIG_FILES[0] && Object.fromEntries(ASKED.map((tool) => [tool, 'ask']))
  return JSON.stringify(
    { ...config, permission: config?.permission ?? (defaults || undefined) },
    (key, value) => {
      if (key !== 'permission' || !value) return value
      const rules = typeof value === 'string' ? { '*': value } : value
      const asked = ASKED.map((tool) => [
        tool,
        asking(rules[tool] ?? rules['*']) ?? (defaults ? 'ask' : undefined),
      ])
      return { ...rules, ...Object.fromEntries(asked) }
    },
  )
}

export const opencode: Recipe = {
  name: 'opencode',
  package: { name: 'opencode-ai', version: '1.19.5', needsScripts: true },
  command: ['opencode', 'acp'],
  login: {
    args: ['auth', 'login'],
    variable: 'OPENCODE_API_KEY',
    // It reads the user's own settings, whose plugins can add providers.
    home: (folder) => ({
      links: {},
      env: { XDG_DATA_HOME: join(folder, 'data'), OPENCODE_DB: undefined, OPENCODE_AUTH_CONTENT: undefined },
    }),
    files: [LOGIN],
    renewal: 'unlocked',
    byProvider: true,
    // All that it says of a model whose provider it has no login for.
    lacking: /^OpenCode service failure$/,
  },
  hosts: [
    ...['opencode.ai', '*.opencode.ai', 'models.dev', 'openrouter.ai', 'generativelanguage.googleapis.com'],
    ...['api.anthropic.com', 'api.openai.com', 'auth.openai.com', 'chatgpt.com', '*.githubcopilot.com'],
  ],
  variables: /^(OPENCODE_(API_KEY|CONFIG_CONTENT|DISABLE_\w+)|(ANTHROPIC|OPENAI|OPENROUTER|GEMINI)_API_KEY)$/,
  env: { OPENCODE_DISABLE_AUTOUPDATE: '1' },
  home: (folder, containment, store) => ({
    links: {
      ...linksTo(configFolder(), SETTINGS, 'config/opencode'),
      ...linksTo(dataRoot(), containment === 'container' ? [] : TOOLCHAINS, 'data'),
    },
    texts: Object.fromEntries(CONFIG_FILES.map((name) => [`config/opencode/${name}`, askingConfig(name)])),
    shared: linksToStore(store, [LOGIN]),
    env: Object.fromEntries(
      ['config', 'data', 'state', 'cache'].map((name) => [
        `XDG_${name.toUpperCase()}_HOME`,
        join(folder, name),
      ]),
    ),
  }),
  async history(folder, checkout) {
    const { copyConversations } = await import('./opencode-history.ts')
    const database = resolve(dataRoot(), 'opencode', process.env.OPENCODE_DB || 'opencode.db')
    await copyConversations(database, join(folder, 'data/opencode/opencode.db'), checkout)
    return {}
  },
  stopsWhenDenied: true,
}
