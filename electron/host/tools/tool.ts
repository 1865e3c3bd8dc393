import type { z } from 'zod'
import type { ToolKind, ToolResult } from '#shared/events.ts'
import type { Workspace } from '../checkpoints/workspace.ts'
import type { Execution } from '../execution/execution.ts'
import type { Effect } from '../policy/decide.ts'

export interface ToolContext {
  workspace: Workspace
  execution: Execution
  signal: AbortSignal
  /** The most that a result may hold, in bytes. */
  resultLimit: number
  onOutput(text: string): void
}

/** What is judged is what runs: `run` uses the very paths that `effect` names. */
export interface PreparedCall {
  effect: Effect
  run(): Promise<ToolResult>
}

export interface Tool<Input = unknown> {
  name: string
  description: string
  kind: ToolKind
  input: z.ZodType<Input>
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
