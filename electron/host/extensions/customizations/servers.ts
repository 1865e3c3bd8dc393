import { z } from 'zod'
import { shellLine } from '#shared/words.ts'
import type { Location } from './document.ts'
import { type Loaded, list, type Source, text, variables } from './source.ts'
import { isBuiltInSet } from './tool-names.ts'

const names = z.array(z.string()).optional()

const sandbox = z.object({
  filesystem: z.object({ allowRead: names, allowWrite: names, denyRead: names, denyWrite: names }).optional(),
  network: z.object({ allowedDomains: names, deniedDomains: names }).optional(),
})

const shape = {
  type: z.enum(['stdio', 'local', 'http', 'streamable-http', 'remote', 'sse']),
  command: z.string().min(1),
  args: z.array(text),
  cwd: z.string(),
  env: variables,
  envFile: z.string(),
  url: z.string().min(1),
  headers: variables,
  oauth: z
    .object({
      clientId: z.string(),
      clientSecret: z.string(),
      clientMetadataUrl: z.string(),
      callbackPort: z.int().min(1).max(65_535),
    })
    .partial(),
  sandboxEnabled: z.boolean(),
  sandbox,
  tools: list,
}

const input = {
  id: z.string(),
  type: z.enum(['promptString', 'pickString', 'command']),
  description: text,
  default: text,
  password: z.boolean(),
  options: z.array(
    z.union([
      z.string().transform((value) => ({ value, label: value })),
      z.object({ value: z.string(), label: z.string().optional() }),
    ]),
  ),
}

export type ServerInput = Partial<z.output<z.ZodObject<typeof input>>> & { id: string }

/** All that decides what runs, and with which rights. Trust is given to exactly this. */
export type ServerConfig = Partial<Omit<z.output<z.ZodObject<typeof shape>>, 'type'>> & {
  type: 'stdio' | 'http' | 'sse'
}

export interface ServerDefinition extends Loaded<'mcp-server'> {
  config: ServerConfig
  inputs: ServerInput[]
  /** Only this agent has it. */
  agent?: string
}

export const commandLineOf = ({ command, args = [], url = '' }: ServerConfig) =>
  command ? shellLine([command, ...args]) : url

export function loadServerFile(source: Source): ServerDefinition[] {
  if (source.document.value === undefined) return []
  const keys = source.keys([])
  const lists = keys.filter((key) => key === 'servers' || key === 'mcpServers')
  if (lists.length > 0) return lists.flatMap((key) => loadServers(source, [key]))
  // Claude's plugins may leave the key out.
  if (source.origin.scope === 'plugin') return loadServers(source, [])
  if (keys.some((key) => key !== 'inputs'))
    source.report(
      'error',
      [],
      'The file has neither “servers” nor “mcpServers”. Put the servers under one of them.',
    )
  return []
}

/** The map of servers at `at`. In Claude's agents it is a list of such maps, and of names of servers defined elsewhere. */
export function loadServers(source: Source, at: Location): ServerDefinition[] {
  const value = source.at(at)
  if (Array.isArray(value) && source.path.endsWith('.md'))
    return value.flatMap((one, index) => (typeof one === 'string' ? [] : loadServers(source, [...at, index])))
  const servers = source.keys(at)
  if (servers.length === 0) return []
  const [declared, common] = [declaredInputs(source), commonRules(source)]
  return servers.flatMap((given) => {
    const place = [...at, given]
    const { invalid, type, ...fields } = source.fields(shape, place, [
      'gallery',
      'version',
      'dev',
      'description',
      'timeout',
      'auth',
      'disabled',
    ])
    const kind =
      type === 'sse'
        ? type
        : fields.command && !type?.endsWith('http')
          ? 'stdio'
          : type === 'stdio' || type === 'local'
            ? 'stdio'
            : 'http'
    const needed = kind === 'stdio' ? 'command' : 'url'
    if (invalid.length === 0 && !fields[needed])
      source.report(
        'error',
        place,
        `The server “${given}” needs ${type ? `a “${needed}”` : 'a “command” or a “url”'}.`,
      )
    if (invalid.length > 0 || !fields[needed]) return []
    if (kind !== 'stdio' && fields.sandboxEnabled)
      source.report(
        'warning',
        [...place, 'sandboxEnabled'],
        'Only a stdio server can be sandboxed, so the calls of this one ask.',
      )
    const name = isBuiltInSet(given) ? `${given}-mcp` : given
    if (name !== given)
      source.report(
        'warning',
        place,
        `“${given}” is the name of a built-in set of tools, so this server is called “${name}”.`,
      )
    const config: ServerConfig = { ...fields, type: kind, [kind === 'stdio' ? 'url' : 'command']: undefined }
    config.sandboxEnabled = (kind === 'stdio' && fields.sandboxEnabled) || undefined
    config.sandbox = config.sandboxEnabled && withDenials(fields.sandbox, common)
    const used = new Set(
      [...JSON.stringify(config).matchAll(/\$\{input:([^}]+)\}/g)].map(([, id = '']) => id),
    )
    const inputs = [...new Set([...declared.map(({ id }) => id).filter((id) => used.has(id)), ...used])].map(
      (id) => {
        const known = declared.find((one) => one.id === id)
        if (!known && !source.path.endsWith('.md'))
          source.report(
            'warning',
            place,
            `The input “${id}” is not declared under “inputs”, so it is asked for as a password.`,
          )
        if (known?.type === 'command')
          source.report(
            'warning',
            place,
            `The input “${id}” comes from a command of VS Code's, so here it is asked for.`,
          )
        return known && known.type !== 'command' ? known : { id, password: true }
      },
    )
    const off = source.at([...place, 'disabled']) ? 'Its definition says that it is disabled.' : undefined
    return {
      ...source.item('mcp-server', name, place),
      description: commandLineOf(config),
      config,
      inputs,
      off,
    }
  })
}

function declaredInputs(source: Source): ServerInput[] {
  const inputs = source.at(['inputs']) ?? []
  if (!Array.isArray(inputs)) source.report('error', ['inputs'], 'inputs must be a list.')
  return (Array.isArray(inputs) ? inputs : []).flatMap((_, index) => {
    const { invalid, id, ...rest } = source.fields(input, ['inputs', index], ['command', 'args'])
    if (!id && invalid.length === 0) source.report('error', ['inputs', index], 'This input has no id.')
    return id ? { id, ...rest, password: rest.password || invalid.includes('password') } : []
  })
}

type Rules = z.output<typeof sandbox> | undefined

function commonRules(source: Source): Rules {
  const rules = source.fields({ sandbox }, [], 'all').sandbox
  if (rules?.filesystem?.allowRead || rules?.filesystem?.allowWrite || rules?.network?.allowedDomains)
    source.report(
      'warning',
      ['sandbox'],
      "Only deny rules count here. Move the allow rules to each server's own “sandbox”.",
    )
  return rules
}

function withDenials(own: Rules, common: Rules): Rules {
  const both = (first: string[] = [], second: string[] = []) =>
    first[0] || second[0] ? [...first, ...second] : undefined
  return {
    filesystem: {
      ...own?.filesystem,
      denyRead: both(own?.filesystem?.denyRead, common?.filesystem?.denyRead),
      denyWrite: both(own?.filesystem?.denyWrite, common?.filesystem?.denyWrite),
    },
    network: {
      ...own?.network,
      deniedDomains: both(own?.network?.deniedDomains, common?.network?.deniedDomains),
    },
  }
}
