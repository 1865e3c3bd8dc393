import { isAbsolute } from 'node:path'
import type { AgentReach, Containment } from '#shared/target.ts'
import type { Environment } from '../../base/git/run.ts'
import { rememberSecret } from '../../base/secrets/mask.ts'
import { expandHome } from '../../base/settings/locate.ts'
import { openStore } from './login-store.ts'
import { filesOf } from './programs.ts'
import { type HomePlan, readIfThere } from './recipe.ts'
import { linkedFrom, namedScripts } from './references.ts'
import type { KnownTarget } from './targets.ts'

/** All that an agent program is given beyond what any command has. */
export interface LaunchConfig {
  home: HomePlan
  env: Environment
  reach: AgentReach
}

// How the agents' settings and variables name a gateway, and the variable that holds its key.
const BASE_URL = /base_?url["']?\s*[:=]\s*["']?(https?:\/\/[^\s"']+)/gi
const SECRET_FIELD = /(?:token|secret|password|api_?key)["']?\s*[:=]\s*["']([^\s"'{$]+)["']/gi
const KEY_VARIABLE = /(?:env_key\s*=\s*["']|\{env:)(\w+)/g

export async function launchConfigFor(
  target: KnownTarget,
  folder: string,
  containment: Containment,
): Promise<LaunchConfig> {
  const { recipe, setting, argv = [] } = target
  const store = recipe && (await openStore(target.loginStore, recipe.login))
  const home = store ? await recipe.home(folder, containment, store) : { links: {}, env: {} }
  const stores = store ? [store] : []
  const linked = Object.values(home.links)
  const configuration = [
    ...linked.filter((file) => /\.(jsonc?|env)$/.test(file)).map(readIfThere),
    ...Object.values(home.texts ?? {}),
  ].join('\n')
  const notes = linked.filter((file) => file.endsWith('.md')).map(readIfThere)
  for (const secret of captures(configuration, SECRET_FIELD)) rememberSecret(secret)
  const named = [...(setting.variables ?? []), ...captures(configuration, KEY_VARIABLE)]
  const inherited = Object.entries(process.env).filter(
    ([name]) => named.includes(name) || recipe?.variables.test(name),
  )
  const set = Object.entries(setting.env ?? {}).map(([name, value]) => [
    name,
    value.replaceAll('{home}', folder),
  ])
  const env: Environment = { ...recipe?.env, ...Object.fromEntries([...inherited, ...set]), ...home.env }
  for (const [name, value = ''] of Object.entries(env))
    if (named.includes(name) || /KEY|TOKEN$|BEARER|SECRET/.test(name)) rememberSecret(value)

  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`)
  const gateways = captures([configuration, ...variables].join('\n'), BASE_URL).flatMap(
    (url) => URL.parse(url)?.host ?? [],
  )
  const absolute = (paths: string[] = []) => paths.map(expandHome).filter((path) => isAbsolute(path))
  const variable = (name: string) =>
    env[name] || new RegExp(`"${name}"\\s*:\\s*"?([^\\s",}]+)`).exec(configuration)?.[1]
  const cloud = recipe?.cloudHosts?.(variable, absolute(setting.readable)) ?? []
  const hosts = [...new Set([...(recipe?.hosts ?? []), ...cloud, ...(setting.hosts ?? []), ...gateways])]
  return {
    home,
    env,
    reach: {
      home: folder,
      readable: [
        ...filesOf(argv),
        ...linked,
        ...linkedFrom(linked),
        ...namedScripts([configuration, ...notes].join('\n')),
        ...absolute(setting.readable),
        ...(recipe?.login.renewal ? [] : stores),
      ],
      writable: [...absolute(setting.writable), ...(recipe?.login.renewal ? stores : [])],
      hosts,
      ports: hosts.flatMap(
        (host) => Number(/^(?:localhost|127\.0\.0\.1|\[::1\]):(\d+)$/.exec(host)?.[1]) || [],
      ),
    },
  }
}

const captures = (text: string, pattern: RegExp) =>
  [...text.matchAll(pattern)].flatMap(([, found]) => found ?? [])
