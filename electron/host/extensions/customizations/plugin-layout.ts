// Finds what a plugin holds, in the layouts of Copilot, Claude and Agent Plugins.
import { existsSync, globSync } from 'node:fs'
import { basename, join, resolve } from 'node:path'
import { z } from 'zod'
import type { Kind, Plugin } from '#shared/customization.ts'
import { contains } from '../../base/paths.ts'
import { type Hook, loadHooks } from './hooks.ts'
import { type Found, filesAt, PATTERNS } from './locations.ts'
import { loadServers, type ServerDefinition } from './servers.ts'
import { type Origin, oneOrMore, type Source, text } from './source.ts'

const MANIFESTS = [
  'plugin.json',
  '.plugin/plugin.json',
  '.github/plugin/plugin.json',
  '.claude-plugin/plugin.json',
]
const COPILOT = 'com.github.copilot'

const PARTS: [Kind, key: string, pattern: string, usual: string[]][] = [
  ['agent', 'agents', '**/*.md', ['agents', `${COPILOT}/agents`]],
  ['skill', 'skills', `{SKILL.md,${PATTERNS.skill}}`, ['skills', 'SKILL.md']],
  ['prompt', 'commands', '**/*.md', ['commands', `${COPILOT}/commands`]],
  ['instructions', 'rules', '**/*.md', ['rules', `${COPILOT}/rules`]],
  ['hook', 'hooks', PATTERNS.hook, ['hooks.json', 'hooks/hooks.json', `${COPILOT}/hooks/hooks.json`]],
  ['mcp-server', 'mcpServers', '*.json', ['.mcp.json', 'mcp.json', '.github/mcp.json']],
]

export interface PluginContents {
  about: Omit<Plugin, 'source'>
  files: Found[]
  /** Those that the manifest itself defines. */
  inline: (Hook | ServerDefinition)[]
}

export function readPlugin(
  root: string,
  open: (path: string, origin: Origin) => Source,
  name = basename(root),
): PluginContents {
  const origin: Origin = {
    scope: 'plugin',
    plugin: name,
    root,
    claude: existsSync(join(root, '.claude-plugin')),
  }
  const path = MANIFESTS.map((one) => join(root, one)).find(existsSync)
  const manifest = path ? open(path, origin) : undefined
  const { invalid: _invalid, ...about } =
    manifest?.fields({ name: z.string().min(1), description: text, version: text }, [], 'all') ?? {}
  const contents: PluginContents = { about: { name, ...about }, files: [], inline: [] }
  for (const [kind, key, pattern, usual] of PARTS) {
    const given = manifest?.at([key])
    const named = oneOrMore.safeParse(given).data
    if (manifest && given && !named) {
      if (kind === 'hook')
        contents.inline.push(...loadHooks(manifest, manifest.at([key, key]) ? [key, key] : [key]))
      else if (kind === 'mcp-server') contents.inline.push(...loadServers(manifest, [key]))
      else manifest.report('error', [key], `${key} must be a path, or a list of paths.`)
    }
    for (const place of named ?? [])
      if (!contains(root, resolve(root, place)) || !existsSync(resolve(root, place)))
        manifest?.report('error', [key], `The plugin has no ${place}.`)
    const paths = [...(named ?? []), ...usual]
      .map((place) => resolve(root, place))
      .filter((place) => contains(root, place))
    contents.files.push(
      ...paths.flatMap((place) => filesAt(place, pattern)).map((file) => ({ kind, path: file, origin })),
    )
  }
  return contents
}

/** The plugins in a folder that holds several, as a marketplace does, by their paths in it. */
export function pluginsIn(root: string): string[] {
  const marks = [...MANIFESTS, 'agents', 'skills', 'commands']
  return globSync('{*,*/*}/', { cwd: root })
    .filter((folder) => marks.some((mark) => existsSync(join(root, folder, mark))))
    .sort()
}
