import type { z } from 'zod'
import type { ToolKind, ToolResult } from '#shared/events.ts'
import type { Workspace } from '../checkpoints/workspace.ts'
import type { Execution } from '../execution/execution.ts'
import type { Effect } from '../policy/decide.ts'
import type { Rules } from '../policy/rules.ts'

export interface ToolContext {
  workspace: Workspace
  execution: Execution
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
}

/** What is judged is what runs: `run` uses the very paths that `effect` names. */
export interface PreparedCall {
  effect: Effect
  /** The diff to show the user, if they are asked about a write. */
  preview?(): Promise<string>
  run(): Promise<ToolResult>
}

export interface Tool<Input = unknown> {
  name: string
  /** The set that it belongs to, and its name in that set, as VS Code spells them. */
  source: string
  reference: string
  description: string
  kind: ToolKind
  input: z.ZodType<Input>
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

/** A mistake that the model can mend. Its message goes back as the result of the call. */
export class ToolError extends Error {}
