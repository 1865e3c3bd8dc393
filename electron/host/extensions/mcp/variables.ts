// Turns a definition into what is started, by filling in its variables.

import { existsSync, readFileSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, resolve, sep } from 'node:path'
import { parseEnv } from 'node:util'
import { CoppiceError } from '#shared/problem.ts'
import { fromSetting } from '../../base/paths.ts'
import { rememberSecret } from '../../base/secrets/mask.ts'
import { expandHome } from '../../base/settings/locate.ts'
import type { ServerConfig, ServerDefinition } from '../customizations/servers.ts'
import type { Use } from './use.ts'

export type ResolvedConfig = ServerConfig & { cwd: string }

/** In `env` and `headers`, null leaves the name out. */
export const withoutNulls = (values: ServerConfig['env'] = {}) =>
  Object.fromEntries(Object.entries(values).filter((entry): entry is [string, string] => entry[1] !== null))

// `${{ name }}`, as GitHub's agents have it; `${name:-default}`; and `$NAME`, which counts only in an agent's file.
const VARIABLE = /\$\{\{\s*([\w.]+)\s*\}\}|\$\{([^{}]+?)(?::-([^{}]*))?\}|\$([A-Z][A-Z\d_]*)/g

/** The workspace is the checkout, so that no code of the agent's runs. A sandboxed server's data comes from the worktree. */
export function resolveConfig(
  server: ServerDefinition,
  use: Use,
  inputs: Record<string, string>,
): ResolvedConfig {
  const { config } = server
  const checkout = use.checkout.path
  const own = server.scope === 'plugin' ? server.root : undefined
  const fromEnvironment = (name: string) => {
    const value = process.env[name]
    return value && /KEY|TOKEN|SECRET|PASS|AUTH/i.test(name) ? rememberSecret(value) : value
  }
  const valueFor = (name: string, workspace: string): string | undefined => {
    if (name.startsWith('input:')) return inputs[name.slice(6)]
    if (name.startsWith('env:')) return fromEnvironment(name.slice(4)) || undefined
    if (/^(workspace(Folder|Root)(:.*)?|github\.workspace|CLAUDE_PROJECT_DIR|cwd)$/.test(name))
      return workspace
    if (/^((CLAUDE|COPILOT)_)?PLUGIN_ROOT$/.test(name)) return own
    const fixed = {
      userHome: homedir(),
      workspaceFolderBasename: basename(checkout),
      pathSeparator: sep,
      '/': sep,
    }
    return Object.hasOwn(fixed, name)
      ? fixed[name as keyof typeof fixed]
      : fromEnvironment(name.replace(/^(secrets|vars?)\./, ''))
  }
  const expand = (text: string, workspace = checkout) =>
    text.replace(VARIABLE, (whole, github, braced, fallback, bare) => {
      if (bare && !server.agent) return whole
      const value =
        valueFor(github ?? braced ?? bare, workspace) ??
        fallback ??
        (bare ? whole : braced?.startsWith('env:') ? '' : undefined)
      if (value !== undefined) return value
      throw new CoppiceError(
        'mcp-failed',
        `${server.name} uses ${whole}, which is not set. Set it, or give it a default, in ${server.path}.`,
      )
    })
  const aimed = (text: string) => {
    const inCheckout = expand(text)
    const isProgram =
      existsSync(inCheckout) &&
      statSync(inCheckout).isFile() &&
      /\.([cm]?[jt]s|py|rb|sh|jar|dll|php)$/.test(inCheckout)
    return config.sandboxEnabled && !isProgram ? expand(text, use.root) : inCheckout
  }
  const expandAll = (values: ServerConfig['env'] = {}, how = aimed) =>
    Object.fromEntries(
      Object.entries(values).map(([name, value]) => [name, value === null ? null : how(value)]),
    )
  const base = own ?? checkout
  const cwd = fromSetting(expand(config.cwd ?? '.'), base)
  const command = config.command && expand(config.command)
  const envFile = config.envFile && fromSetting(expand(config.envFile), base)
  for (const [what, path] of Object.entries({ 'working folder': command && cwd, envFile }))
    if (path && !existsSync(path))
      throw new CoppiceError('mcp-failed', `The ${what} of ${server.name}, ${path}, is not there.`)
  const fromFile = envFile ? parseEnv(new TextDecoder().decode(readFileSync(envFile))) : {}
  const paths = (list: string[] = []) => list.map((path) => fromSetting(expand(path, use.root), use.root))
  const { filesystem = {}, network } = config.sandbox ?? {}
  return {
    ...config,
    cwd,
    command: command?.includes('/') ? resolve(cwd, expandHome(command)) : command,
    args: config.args?.map(aimed),
    env: { ...(fromFile as Record<string, string>), ...expandAll(config.env) },
    url: config.url && expand(config.url),
    headers: expandAll(config.headers, expand),
    oauth: {
      ...config.oauth,
      clientId: config.oauth?.clientId && expand(config.oauth.clientId),
      clientSecret: config.oauth?.clientSecret && expand(config.oauth.clientSecret),
    },
    sandbox: {
      network,
      filesystem: Object.fromEntries(Object.entries(filesystem).map(([key, list]) => [key, paths(list)])),
    },
  }
}
