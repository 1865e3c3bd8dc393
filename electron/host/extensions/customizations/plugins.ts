// A plugin is kept as a copy, so that what the user was shown is what runs until they update it.

import { existsSync, globSync, readFileSync } from 'node:fs'
import { mkdir, realpath, rename, rm, writeFile } from 'node:fs/promises'
import { basename, join, resolve } from 'node:path'
import { asWord, type Plugin, type PluginChoices } from '#shared/customization.ts'
import { CoppiceError } from '#shared/problem.ts'
import { porcelain } from '../../base/git/porcelain.ts'
import { createGit } from '../../base/git/run.ts'
import { contains } from '../../base/paths.ts'
import { newId } from '../../base/store/ids.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import { inertConfig, requireFolder } from '../../workspace/worktrees/repositories.ts'
import type { Catalog } from './catalog.ts'
import { copyWithin } from './copying.ts'
import { pluginsIn, readPlugin } from './plugin-layout.ts'

const RECORD = '.coppice-plugin.json'
const CLONE_TIMEOUT_MS = 5 * 60_000

const recordIn = (folder: string): Plugin => JSON.parse(readFileSync(join(folder, RECORD), 'utf8'))

export function installedPlugins({ plugins }: DataLayout): { plugin: Plugin; folder: string }[] {
  return globSync(`*/${RECORD}`, { cwd: plugins })
    .sort()
    .map((record) => resolve(plugins, record, '..'))
    .map((folder) => ({ plugin: recordIn(folder), folder }))
}

/** Fetches a plugin and loads it into `catalog`. Nothing of it runs. A git URL may end in `#` and a folder. */
export async function stagePlugin(
  layout: DataLayout,
  source: string,
  catalog: Catalog,
): Promise<{ ticket: string; plugin: Plugin } | PluginChoices> {
  await rm(layout.stagedPlugins, { recursive: true, force: true })
  await mkdir(layout.stagedPlugins, { recursive: true })
  const ticket = newId()
  const staged = join(layout.stagedPlugins, ticket)
  const isRemote = /^(\w+:\/\/|[\w.-]+@[\w.-]+:)/.test(source)
  const folder = isRemote ? await clone(source, `${staged}.clone`) : await requireFolder(source)
  await copyWithin(folder, staged, folder)
  const fallback = basename(source.replace('#', '/')).replace(/\.git$/, '')
  const { about, files, inline } = readPlugin(staged, (path, origin) => catalog.open(path, origin), fallback)
  for (const found of files) catalog.load(found)
  for (const item of inline) catalog.add(item)
  if (catalog.items.length === 0) {
    const inner = pluginsIn(staged)
    const sourceOf = (path: string) =>
      !isRemote ? join(folder, path) : `${source}${source.includes('#') ? '/' : '#'}${path}`
    if (inner[0])
      return {
        choices: inner.map((path) => ({
          ...readPlugin(join(staged, path), (file, origin) => catalog.open(file, origin)).about,
          source: sourceOf(path),
        })),
      }
    const faults = catalog.diagnostics.map(
      ({ path, line, message }) => `${basename(path)}:${line}: ${message}`,
    )
    throw new CoppiceError(
      'not-a-plugin',
      `Nothing to install was found in ${source}. A plugin has agents/, skills/, commands/, hooks.json or .mcp.json.`,
      faults.join('\n') || undefined,
    )
  }
  const plugin = { ...about, name: asWord(about.name).replace(/^\.+/, '').slice(0, 64) || 'plugin', source }
  await writeFile(join(staged, RECORD), JSON.stringify(plugin))
  return { ticket, plugin }
}

async function clone(source: string, into: string): Promise<string> {
  const [url = '', part = ''] = source.split('#')
  const git = createGit({ cwd: resolve(into, '..'), config: inertConfig })
  await porcelain(
    git,
    { label: 'Cloning the plugin', signal: AbortSignal.timeout(CLONE_TIMEOUT_MS) },
    (client) => client.clone(url, into, ['--depth=1']),
  )
  const folder = await realpath(resolve(into, part)).catch(() => '/')
  if (contains(into, folder)) return folder
  throw new CoppiceError('not-a-plugin', `${url} has no folder ${part}.`)
}

export async function installStaged(layout: DataLayout, ticket: string): Promise<Plugin> {
  const staged = join(layout.stagedPlugins, basename(ticket))
  if (!existsSync(join(staged, RECORD)))
    throw new CoppiceError('plugin-not-found', 'That preview is out of date. Look at the plugin again.')
  const plugin = recordIn(staged)
  const folder = join(layout.plugins, plugin.name)
  if (existsSync(folder)) await rename(folder, `${staged}.old`)
  await rename(staged, folder)
  await rm(layout.stagedPlugins, { recursive: true, force: true })
  return plugin
}

export async function removePlugin(layout: DataLayout, name: string): Promise<void> {
  const installed = installedPlugins(layout).find(({ plugin }) => plugin.name === name)
  if (!installed) throw new CoppiceError('plugin-not-found', `No plugin is named “${name}”.`)
  // First, so that half of a plugin is never loaded.
  await rm(join(installed.folder, RECORD))
  await rm(installed.folder, { recursive: true })
}
