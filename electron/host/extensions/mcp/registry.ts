// Searches an MCP registry, and turns what it lists into definitions for mcp.json.

import { z } from 'zod'
import { asWord } from '#shared/customization.ts'
import type { RegistryEntry } from '#shared/mcp.ts'
import { CoppiceError } from '#shared/problem.ts'
import { networkAdvice } from '../../base/network/proxy.ts'

const TIMEOUT_MS = 15_000

const word = z.string().optional()
const flag = z.boolean().optional()
const input = z.object({
  name: word,
  description: word,
  value: word,
  valueHint: word,
  default: word,
  isRequired: flag,
  isSecret: flag,
  choices: z.array(z.string()).nullish(),
})
const variables = z.record(z.string(), input).nullish()
const values = z.array(input.extend({ type: word, variables })).nullish()

const listing = z.object({
  name: z.string(),
  title: word,
  description: z.string().default(''),
  version: z.string().default(''),
  packages: z
    .array(
      z.object({
        registryType: z.string(),
        identifier: z.string(),
        version: word,
        transport: z.object({ type: z.string() }),
        runtimeArguments: values,
        packageArguments: values,
        environmentVariables: values,
      }),
    )
    .nullish(),
  remotes: z.array(z.object({ type: z.string(), url: z.string(), headers: values, variables })).nullish(),
})

type Values = z.infer<typeof values>
type Way = RegistryEntry['ways'][number]

/** Fills in values. One that the user has to give becomes an input, and one that is optional is left out. */
function filler(server: string) {
  const inputs: Way['inputs'] = []
  const asked = (name: string, one: z.infer<typeof input>) => {
    const id = asWord(`${server}-${name.replace(/^-+/, '')}`)
    const kind = one.choices?.length
      ? { type: 'pickString', options: one.choices }
      : { type: 'promptString', password: one.isSecret }
    if (!inputs.some((known) => known.id === id))
      inputs.push({ id, description: one.description ?? name, default: one.default, ...kind })
    return `\${input:${id}}`
  }
  const fill = (text: string, known: z.infer<typeof variables>) =>
    text.replace(/\{([\w-]+)\}/g, (whole, name) =>
      known?.[name] ? (known[name].value ?? asked(name, known[name])) : whole,
    )
  const settle = (one: NonNullable<Values>[number]) =>
    one.value !== undefined
      ? fill(one.value, one.variables)
      : one.isRequired
        ? asked(one.name ?? one.valueHint ?? 'value', one)
        : one.default
  const map = (list: Values) => {
    const entries = (list ?? [])
      .map((one) => [one.name, settle(one)])
      .filter(([, value]) => value !== undefined)
    return entries.length > 0 ? (Object.fromEntries(entries) as Record<string, string>) : undefined
  }
  const words = (list: Values) =>
    (list ?? []).flatMap((one) => {
      const value = settle(one)
      return value === undefined ? [] : one.type === 'named' && one.name ? [one.name, value] : [value]
    })
  return { inputs, fill, map, words }
}

function waysOf(name: string, { packages, remotes }: z.infer<typeof listing>): Way[] {
  const hosted = (remotes ?? []).map((remote) => {
    const { inputs, fill, map } = filler(name)
    return {
      label: 'Hosted',
      server: {
        type: remote.type === 'sse' ? 'sse' : 'http',
        url: fill(remote.url, remote.variables),
        headers: map(remote.headers),
      },
      inputs,
    }
  })
  const local = (packages ?? []).flatMap(({ registryType, identifier, version, transport, ...given }) => {
    const { inputs, map, words } = filler(name)
    const [env, before, after] = [
      map(given.environmentVariables),
      words(given.runtimeArguments),
      words(given.packageArguments),
    ]
    const pinned = version ? `${identifier}@${version}` : identifier
    const [command, ...args] =
      {
        npm: ['npx', ...(before.includes('-y') ? [] : ['-y']), ...before, pinned],
        pypi: ['uvx', ...before, pinned],
        oci: [
          'docker',
          'run',
          '-i',
          '--rm',
          ...before,
          ...Object.keys(env ?? {}).flatMap((one) => ['-e', one]),
          version && !/:[^/]+$/.test(identifier) ? `${identifier}:${version}` : identifier,
        ],
        nuget: ['dnx', ...before, pinned, '--yes', ...(after[0] ? ['--'] : [])],
      }[registryType] ?? []
    return command && transport.type === 'stdio'
      ? { label: command, server: { type: 'stdio', command, args: [...args, ...after], env }, inputs }
      : []
  })
  return [...hosted, ...local]
}

export async function searchRegistry(base: string, query: string): Promise<RegistryEntry[]> {
  const url = new URL(`${base.replace(/(\/v0(\.1)?(\/servers)?)?\/?$/, '')}/v0.1/servers`)
  url.search = new URLSearchParams({
    ...(query && { search: query }),
    version: 'latest',
    limit: '30',
  }).toString()
  const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) }).catch((error) => {
    const fix = networkAdvice(url, error) ?? 'Its address is chat.mcp.gallery.serviceUrl.'
    throw new CoppiceError('registry-failed', `The MCP registry at ${url.host} could not be reached. ${fix}`)
  })
  const page = z
    .object({ servers: z.array(z.object({ server: z.unknown() })).nullable() })
    .safeParse(await response.json().catch(() => undefined))
  if (!page.success)
    throw new CoppiceError(
      'registry-failed',
      `The MCP registry at ${url.host} gave no list of servers (${response.status}). Its address is chat.mcp.gallery.serviceUrl.`,
    )
  return (page.data.servers ?? []).flatMap(({ server }) => {
    const { data } = listing.safeParse(server)
    if (!data) return []
    const [owner = '', last = owner] = data.name.split('/')
    // Many are called only "mcp".
    const name = asWord(/^(mcp|server|mcp-server)$/.test(last) ? (owner.split('.').at(-1) ?? last) : last)
    return {
      name,
      title: data.title ? `${data.title} (${data.name})` : data.name,
      description: data.description,
      version: data.version,
      ways: waysOf(name, data),
    }
  })
}
