import { existsSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { delimiter, join } from 'node:path'
import { CoppiceError, messageOf } from '#shared/problem.ts'
import { isConfined } from '#shared/target.ts'
import { inFolder } from '../../../workspace/ecosystems/locations.ts'
import { inStore, linksToStore } from '../login-store.ts'
import { linksTo, type Recipe, readIfThere } from '../recipe.ts'

const ownFolder = () => inFolder('CODEX_HOME', '.codex')

const SETTINGS = ['AGENTS.md', 'prompts', 'skills', 'hooks.json', 'rules/default.rules']
const LOGIN = 'auth.json'
const SHELL_WORDS = ['cd', 'eval', 'exec', 'export', 'source', '.', 'command']

/**
 * Codex's sandbox cannot start inside Coppice's, and its full-access mode never asks. A profile that forbids
 * nothing needs no sandbox, and still asks.
 */
const NESTED = {
  sandbox_mode: undefined,
  approval_policy: 'on-request',
  approvals_reviewer: 'user',
  default_permissions: 'coppice',
  permissions: { coppice: { filesystem: { ':root': 'write' }, network: { enabled: true } } },
}

/** The user's settings, with these changes. */
async function configWith(changes: Record<string, unknown>): Promise<string> {
  const { parse, stringify } = await import('smol-toml')
  const file = join(ownFolder(), 'config.toml')
  try {
    const own = parse(readIfThere(file) ?? '')
    // Its folder starts with no plugins, and its download of their catalogue would be taken for a command's.
    return stringify({ ...own, features: { ...(own.features as object), plugins: false }, ...changes })
  } catch (error) {
    throw new CoppiceError(
      'agent-settings',
      `${file} is not valid TOML. Correct it, then retry.`,
      messageOf(error),
    )
  }
}

/** Its rules have no wildcard, so this one names every program. */
async function askingRule(): Promise<string> {
  const folders = (process.env.PATH ?? '').split(delimiter)
  const names = (await Promise.all(folders.map((folder) => readdir(folder).catch(() => [])))).flat()
  const shells = ['/bin', '/usr/bin'].flatMap((folder) =>
    ['sh', 'bash', 'zsh'].map((name) => `${folder}/${name}`),
  )
  const programs = [...new Set([...names, ...SHELL_WORDS, ...shells, process.env.SHELL ?? ''])]
  const plain = programs.filter((name) => /^[\w./+-]+$/.test(name))
  return `prefix_rule(pattern=[${JSON.stringify(plain)}], decision="prompt")\n`
}

export const codex: Recipe = {
  name: 'Codex',
  package: { name: '@agentclientprotocol/codex-acp', version: '2.13.0' },
  command: ['codex-acp'],
  login: {
    args: ['cli', 'login'],
    variable: 'OPENAI_API_KEY',
    argsWithoutBrowser: ['--device-auth'],
    home: async (folder) => ({
      links: {},
      texts: { 'config.toml': await configWith({ cli_auth_credentials_store: 'file' }) },
      env: { CODEX_HOME: folder },
    }),
    files: [LOGIN],
    renewal: 'unlocked',
  },
  hosts: ['api.openai.com', 'auth.openai.com', 'chatgpt.com'],
  variables: /^(OPENAI_\w+|CODEX_API_KEY)$/,
  telemetryHosts: ['ab.chatgpt.com'],
  async home(folder, containment, store) {
    const nested = isConfined(containment)
    const hasKey = process.env.CODEX_API_KEY || process.env.OPENAI_API_KEY
    const usesKey = hasKey && !existsSync(inStore(store, LOGIN))
    return {
      links: linksTo(ownFolder(), SETTINGS),
      texts: {
        'config.toml': await configWith({
          ...(nested && NESTED),
          // It would save the key as its login, and go on using it after the variable has changed.
          cli_auth_credentials_store: usesKey ? 'ephemeral' : 'file',
        }),
        'rules/coppice.rules': nested ? await askingRule() : undefined,
      },
      // It follows the link, both to replace the file and to lock it.
      shared: linksToStore(store, [LOGIN]),
      env: { CODEX_HOME: folder, ...(usesKey && { DEFAULT_AUTH_REQUEST: '{"methodId":"api-key"}' }) },
    }
  },
  history: () => linksTo(ownFolder(), ['sessions', 'session_index.jsonl']),
  hasSandbox: true,
  fixedMode: (containment) => (isConfined(containment) ? 'permission-profile:coppice' : 'workspace-write'),
  stopsWhenDenied: true,
}
