export const kindWords = {
  agent: 'Agents',
  instructions: 'Instructions',
  prompt: 'Prompts',
  skill: 'Skills',
  hook: 'Hooks',
  toolset: 'Tool sets',
  'mcp-server': 'MCP servers',
}

export type Kind = keyof typeof kindWords

export const kinds = Object.keys(kindWords) as [Kind, ...Kind[]]

export interface Provenance {
  scope: 'built-in' | 'repository' | 'user' | 'plugin'
  plugin?: string
}

/** One thing that a customization file defines. */
export interface Item extends Provenance {
  kind: Kind
  name: string
  path: string
  line: number
  description?: string
  /** Why it is not in use, if it is not. */
  off?: string
  /** What is worth knowing, and is no fault. */
  notes?: string[]
}

export interface Diagnostic {
  path: string
  line: number
  severity: 'error' | 'warning'
  message: string
}

export interface Plugin {
  name: string
  description?: string
  version?: string
  /** The folder or the git URL that it was installed from. */
  source: string
}

export interface Customized {
  items: Item[]
  diagnostics: Diagnostic[]
  plugins: Plugin[]
  /** Files of VS Code's profile that could be imported. */
  importable: string[]
}

/** The plugins of a source that holds several. */
export interface PluginChoices {
  choices: Plugin[]
}

export interface PluginPreview extends Pick<Customized, 'items' | 'diagnostics'> {
  /** Installs exactly what was inspected. */
  ticket: string
  plugin: Plugin
  replaces: boolean
  runs: { what: string; how: string }[]
}

export interface Handoff {
  label: string
  agent: string
  prompt: string
  send?: boolean
  model?: string
}

/** A tool as the picker shows it. `group` is its set, or its server. */
export interface ListedTool {
  name: string
  label: string
  description: string
  group: string
  tokens: number
}

export interface ToolChoices {
  tools: ListedTool[]
  /** `known` is false until the server has run once. */
  servers: { name: string; known: boolean }[]
  sets: { name: string; tools: string[] }[]
}

export const hookEvents = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PostToolUse',
  'PreCompact',
  'SubagentStart',
  'SubagentStop',
  'Stop',
] as const

export type HookEvent = (typeof hookEvents)[number]

// These two are stored in users' databases.
export interface HookRun {
  id: string
  event: HookEvent
  command: string
  path: string
}

export interface HookEnding {
  outcome: 'passed' | 'blocked' | 'failed' | 'stopped'
  /** What came of it, for the user. */
  message?: string
  output: string
  durationMs: number
}

/** A name as one word, to follow `/` or `#`. */
export const asWord = (name: string) => name.trim().replace(/[^\p{L}\p{N}_.-]+/gu, '-')

export const describeProvenance = ({ scope, plugin }: Provenance) =>
  ({ 'built-in': 'Built in', repository: 'Repository', user: 'Yours', plugin: `Plugin ${plugin}` })[scope]
