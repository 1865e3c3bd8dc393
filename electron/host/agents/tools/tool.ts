import { getSystemErrorMessage } from 'node:util'
import type { z } from 'zod'
import type { Note, SessionEvent, ToolKind, ToolResult } from '#shared/events.ts'
import { messageOf } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import type { TasksRequest } from '#shared/split.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { InsightTable } from '../../base/store/insight-table.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Browsers } from '../../extensions/browser/browsers.ts'
import type { Embedder } from '../../extensions/codebase/search.ts'
import type { Catalog } from '../../extensions/customizations/catalog.ts'
import type { Languages } from '../../extensions/language/languages.ts'
import type { McpServers } from '../../extensions/mcp/servers.ts'
import type { Use } from '../../extensions/mcp/use.ts'
import type { Memory } from '../../extensions/memory/memory.ts'
import type { Execution } from '../../runtime/execution/execution.ts'
import type { Effect } from '../../runtime/policy/effect.ts'
import type { Rules } from '../../runtime/policy/rules.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'

export interface Delegation {
  prompt: string
  agentName?: string
  /** It carries out this skill, which no list of permitted agents bars. */
  skill?: string
}

export interface ToolContext {
  log: SessionLog
  settings: Settings
  layout: DataLayout
  insights: InsightTable
  execution: Execution
  mcp: McpServers
  memory: Memory
  languages: Languages
  browsers: Browsers
  session: Session
  workspace: Workspace
  /** Those of the session's further repositories. */
  parts: Workspace[]
  tasks(request: TasksRequest): Promise<string>
  catalog: Catalog
  tools: Tool[]
  inSubagent: boolean
  /** On whose behalf an MCP server is used. */
  use: Use
  embedder?: Embedder
  signal: AbortSignal
  /** The most that a result may hold, in bytes. */
  resultLimit: number
  rules(): Rules
  onOutput(text: string): void
  onTerminal(terminal: { terminalId: string; command: string; sandboxed: boolean }): void
  /** For an effect that comes to light while the call runs, such as a redirect. Throws if it is not allowed. */
  authorize(effect: Effect): Promise<void>
  /** Resolves to what the agent is to be told. */
  askUser(question: string, options: string[]): Promise<string>
  emit(event: SessionEvent): void
  /** Leaves the agent a note, also after its turn has ended. */
  tell(note: Note): void
  /** The hash of a file as this agent last read it, if it has. */
  seen(path: string): string | undefined
  /** Runs a subagent, and resolves to its answer. */
  delegate(task: Delegation): Promise<string>
}

/** What is judged is what runs: `run` uses the very paths that `effect` names. */
export interface PreparedCall {
  effect: Effect
  /** The diff to show the user, if they are asked about a write. */
  preview?(): Promise<string>
  /** The other files of a call that changes several. It runs only if all are allowed. */
  more?: Pick<PreparedCall, 'effect' | 'preview'>[]
  run(): Promise<ToolResult>
}

export interface Tool<Input = unknown> {
  name: string
  /** The set that it belongs to, and its name in that set, as VS Code spells them. */
  source: string
  reference: string
  description: string
  /** A few words for where only its name is listed. */
  hint?: string
  kind: ToolKind
  /** For a tool whose calls differ in kind. */
  kindOf?(input: Input): ToolKind
  input: z.ZodType<Input>
  /** An MCP server's own, which the model is given in place of `input`. The server checks it. */
  schema?: object
  isMcp?: boolean
  /** Its output without what is added only for the model. */
  forHooks?(output: string): string
  /** Whether the model is told of it. Always, when left out. */
  isOffered?(rules: Rules): boolean
  /** The path, pattern or command line to show for a call. */
  subject(input: Input): string
  /** Must change nothing, and reveal nothing about what is on disk. */
  prepare(input: Input, context: ToolContext): Promise<PreparedCall>
}

export function defineTool<Input>(tool: Tool<Input>): Tool {
  return tool as Tool
}

/** A mistake that the model can fix. Its message goes back as the result of the call. */
export class ToolError extends Error {}

export function describeFailure(error: unknown): string {
  const { errno } = error as NodeJS.ErrnoException
  // Node's own message would name the internal path that the file was opened by.
  return errno ? `That failed: ${getSystemErrorMessage(errno)}.` : messageOf(error)
}
