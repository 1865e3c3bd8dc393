// Where customization files are looked for.
import { globSync, lstatSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, isAbsolute, join, relative } from 'node:path'
import type { Kind } from '#shared/customization.ts'
import { appRoot } from '../../../discovery/installation.ts'
import { contains, fromSetting } from '../../base/paths.ts'
import type { Layers } from '../../base/settings/layers.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { Origin } from './source.ts'

export interface Found {
  kind: Kind
  path: string
  origin: Origin
  /** The name of an instructions file that always applies. */
  standing?: string
  /** The setting that has turned it off. */
  offBy?: string
  /** Any other reason why it is not in use. */
  off?: string
  /** It looks like one, but is not named or placed so that it would be read. */
  misplaced?: string
}

/** What a folder of each kind holds. */
export const PATTERNS: Record<Kind, string> = {
  agent: '*.md',
  instructions: '**/*.instructions.md',
  prompt: '*.prompt.md',
  skill: '*/SKILL.md',
  hook: '*.json',
  toolset: '*.toolsets.jsonc',
  'mcp-server': '',
}

const STRAYS: Partial<Record<Kind, [pattern: string, fix: string]>> = {
  instructions: ['**/*.md', 'its name does not end in .instructions.md'],
  prompt: ['*.md', 'its name does not end in .prompt.md'],
  skill: ['{*.md,*/[Ss]kill.md}', 'a skill is a file named SKILL.md in a folder of its own'],
  hook: ['*/hooks.json', 'it is in a subfolder. Move it up, or add its folder to chat.hookFilesLocations'],
}

const USUAL = [
  ['agent', 'chat.agentFilesLocations', '.github/agents .claude/agents ~/.copilot/agents ~/.claude/agents'],
  ['agent', 'chat.modeFilesLocations', '.github/chatmodes'],
  [
    'instructions',
    'chat.instructionsFilesLocations',
    '.github/instructions .claude/rules ~/.copilot/instructions ~/.claude/rules',
  ],
  ['prompt', 'chat.promptFilesLocations', '.github/prompts .claude/commands ~/.claude/commands'],
  [
    'skill',
    'chat.agentSkillsLocations',
    '.github/skills .agents/skills .claude/skills ~/.copilot/skills ~/.agents/skills ~/.claude/skills',
  ],
  [
    'hook',
    'chat.hookFilesLocations',
    '.github/hooks .github/copilot/settings.json .github/copilot/settings.local.json .claude/settings.json .claude/settings.local.json ~/.copilot/hooks ~/.copilot/settings.json ~/.claude/settings.json',
  ],
] as const

export const STANDING = {
  '.github/copilot-instructions.md': 'github.copilot.chat.codeGeneration.useInstructionFiles',
  'AGENTS.md': 'chat.useAgentsMdFile',
  'CLAUDE.md': 'chat.useClaudeMdFile',
  '.claude/CLAUDE.md': 'chat.useClaudeMdFile',
  'CLAUDE.local.md': 'chat.useClaudeMdFile',
  '~/.copilot/copilot-instructions.md': 'github.copilot.chat.codeGeneration.useInstructionFiles',
  '~/.claude/CLAUDE.md': 'chat.useClaudeMdFile',
} as const

/** For `a/b`, `a` and `a/b`. */
export const foldersDownTo = (folder?: string) =>
  folder?.split('/').map((_, depth, parts) => parts.slice(0, depth + 1).join('/')) ?? []

export const copilotHome = () => process.env.COPILOT_HOME || join(homedir(), '.copilot')

function exists(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined
  } catch {
    return false
  }
}

/** `place` is a file, or a folder to look in. */
export function filesAt(place: string, pattern: string): string[] {
  if (!exists(place)) return []
  if (/\.(md|jsonc?)$/.test(place)) return [place]
  return globSync(pattern, { cwd: place })
    .filter((name) => !/(^|\/)readme\.md$/i.test(name))
    .sort()
    .map((name) => join(place, name))
}

export const builtInAgents = (): Found[] => {
  const root = join(appRoot, 'assets/agents')
  return filesAt(root, PATTERNS.agent).map((path) => ({
    kind: 'agent',
    path,
    origin: { scope: 'built-in', root },
  }))
}

/** The repository's come first, and so win over the user's. With no checkout, there are only the user's. */
export function findFiles(
  settings: Layers,
  layout: DataLayout,
  checkout?: string,
  subfolder?: string,
): Found[] {
  const found: Found[] = []
  const look = (kind: Kind, written: string, pattern: string, more?: Partial<Found>) => {
    const isOwn = /^~\//.test(written) || isAbsolute(written)
    if (!isOwn && !checkout) return
    const place = fromSetting(written.replace(/^~\/\.copilot(?=\/)/, copilotHome), checkout ?? '/')
    const claude = /(^|\/)\.claude\//.test(written)
    const root = !isOwn && checkout && contains(checkout, place) ? checkout : undefined
    const origin: Origin = root
      ? { scope: 'repository', root, claude }
      : { scope: 'user', root: /\.\w+$/.test(place) ? dirname(place) : place, claude }
    const paths = filesAt(place, claude && pattern.endsWith('.md') && kind !== 'skill' ? '**/*.md' : pattern)
    found.push(...paths.map((path) => ({ kind, path, origin, ...more })))
    const [strays, misplaced] = (root && written.startsWith('.github/') && STRAYS[kind]) || []
    for (const path of strays ? filesAt(place, strays) : [])
      if (!paths.includes(path)) found.push({ kind, path, origin, misplaced })
  }
  for (const [name, key] of Object.entries(STANDING))
    look('instructions', name, '', { standing: name, offBy: settings.get(key) ? undefined : key })
  for (const [kind, key, usual] of USUAL) {
    const places = { ...Object.fromEntries(usual.split(' ').map((place) => [place, true])) }
    for (const [place, on] of Object.entries(settings.get(key))) places[place.replace(/^\.\/|\/$/g, '')] = on
    for (const place of Object.keys(places).filter((one) => places[one])) {
      const [, folder = place, glob] = /^(.*?)\/([^/]*[*?].*)$/.exec(place) ?? []
      const pattern = !glob ? PATTERNS[kind] : /\.\w+$/.test(glob) ? glob : `${glob}/${PATTERNS[kind]}`
      look(kind, folder, pattern, { offBy: switchedOff(kind, place, settings) })
    }
  }
  for (const folder of foldersDownTo(subfolder))
    for (const place of ['.github/instructions', '.claude/rules'])
      look('instructions', `${folder}/${place}`, PATTERNS.instructions)
  look('toolset', '.vscode/toolsets.jsonc', '')
  for (const place of ['.vscode/mcp.json', '.mcp.json', layout.userServers, '~/.copilot/mcp-config.json'])
    look('mcp-server', place, '')
  const inProfile = { ...PATTERNS, agent: '*.{agent,chatmode}.md' }
  for (const kind of ['agent', 'instructions', 'prompt', 'toolset'] as const)
    look(kind, layout.profile, inProfile[kind])
  const read = new Set(found.flatMap(({ path, misplaced }) => (misplaced ? [] : path)))
  return found
    .filter(({ path, misplaced }) => !(misplaced && read.has(path)))
    .sort((a, b) => Number(a.origin.scope === 'user') - Number(b.origin.scope === 'user'))
}

export function switchedOff(kind: Kind, place: string, settings: Layers): string | undefined {
  const claude = place.includes('.claude/') ? (['chat.useClaudeHooks'] as const) : []
  const keys =
    kind === 'skill'
      ? (['chat.useAgentSkills'] as const)
      : kind === 'hook'
        ? (['chat.useHooks', ...claude] as const)
        : []
  return keys.find((key) => !settings.get(key))
}

/** How a file is named to the user and to the model. */
export function shortPath({ path, scope, root }: Origin & { path: string }): string {
  if (scope === 'repository') return relative(root, path)
  return contains(homedir(), path) ? join('~', relative(homedir(), path)) : path
}
