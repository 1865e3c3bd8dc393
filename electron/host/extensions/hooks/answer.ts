// What a hook may answer, in VS Code's dialect and in the Copilot CLI's.

import { z } from 'zod'
import type { HookEvent } from '#shared/customization.ts'
import type { Hook } from '../customizations/hooks.ts'
import { type Arguments, type HookTrigger, spellingsFor } from './dialects.ts'

export interface Answer {
  permission?: 'allow' | 'ask' | 'deny'
  /** The reason of a block, or of `permission`. */
  reason?: string
  blocks?: boolean
  input?: Arguments
  context?: string
  result?: string
  /** It ends the run. */
  stop?: string
  warning?: string
}

const text = z.string().optional().catch(undefined)
const object = z.record(z.string(), z.unknown()).optional().catch(undefined)
const decisions = z.object({
  hookEventName: text,
  permissionDecision: z.enum(['allow', 'ask', 'deny']).optional().catch(undefined),
  permissionDecisionReason: text,
  updatedInput: object,
  modifiedArgs: object,
  modifiedResult: z.object({ textResultForLlm: z.string() }).optional().catch(undefined),
  additionalContext: text,
  decision: text,
  reason: text,
})
const output = decisions.extend({
  hookSpecificOutput: decisions.optional().catch(undefined),
  continue: z.unknown().optional(),
  stopReason: text,
  systemMessage: text,
})

function parseOutput(stdout: string): z.infer<typeof output> | undefined {
  try {
    return output.parse(JSON.parse(stdout))
  } catch {
    return undefined
  }
}

const BLOCKABLE: HookEvent[] = ['UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'Stop', 'SubagentStop']

/** Undefined if the hook failed, which decides nothing. */
export function answerOf(
  hook: Hook,
  occasion: HookTrigger,
  ran: { status: number; stdout: string; stderr: string },
): Answer | undefined {
  const { event, call } = occasion
  if (ran.status !== 0) {
    const blocks = hook.cli ? event === 'PreToolUse' : ran.status === 2 && BLOCKABLE.includes(event)
    // Compilers print their errors on standard output.
    const printed = [parseOutput(ran.stdout)?.permissionDecisionReason ?? ran.stdout, ran.stderr]
      .map((part) => part.trim())
      .filter(Boolean)
    return blocks
      ? { blocks, reason: printed.join('\n') || `It ended with status ${ran.status}.` }
      : undefined
  }
  const whole = parseOutput(ran.stdout)
  if (!whole)
    return hook.claude && (event === 'SessionStart' || event === 'UserPromptSubmit')
      ? { context: ran.stdout.trim() || undefined }
      : {}
  const { hookSpecificOutput: own } = whole
  const said = {
    ...whole,
    ...((own?.hookEventName ?? event) === event && JSON.parse(JSON.stringify(own ?? {}))),
  } as typeof whole
  const permission = event === 'PreToolUse' ? said.permissionDecision : undefined
  const changed = event === 'PreToolUse' ? (said.updatedInput ?? said.modifiedArgs) : undefined
  return {
    permission,
    blocks: permission === 'deny' || (said.decision === 'block' && BLOCKABLE.includes(event)),
    reason: said.permissionDecisionReason ?? said.reason,
    input: changed && call && inOurSpelling(changed, call.input, spellingsFor(hook, call.tool)),
    context: said.additionalContext,
    result: said.modifiedResult?.textResultForLlm,
    stop: whole.continue === false ? (whole.stopReason ?? '') : undefined,
    warning: whole.systemMessage,
  }
}

function inOurSpelling(changed: Arguments, before: Arguments, spellings: [string, string][]): Arguments {
  const renamed = spellings.filter(
    ([ours, theirs]) =>
      ours in before && theirs in changed && (changed[ours] ?? before[ours]) === before[ours],
  )
  return { ...changed, ...Object.fromEntries(renamed.map(([ours, theirs]) => [ours, changed[theirs]])) }
}
