import { resolve } from 'node:path'
import type { HookEvent } from '#shared/customization.ts'
import type { Hook } from '../customizations/hooks.ts'
import type { NamedTool } from '../customizations/tool-names.ts'

export type Arguments = Record<string, unknown>

export interface HookTrigger {
  event: HookEvent
  prompt?: string
  call?: {
    tool: NamedTool
    id: string
    input: Arguments
    file?: string
    response?: { ok: boolean; text: string }
  }
  subagent?: { id: string; name: string }
  trigger?: 'auto' | 'manual'
  /** A stop hook has already kept the agent going. */
  stopHookActive?: boolean
}

const OTHER_NAMES: Record<string, [cli: string, ...claude: string[]]> = {
  run_in_terminal: ['bash', 'Bash'],
  read_file: ['view', 'Read'],
  create_file: ['create', 'Write'],
  replace_string_in_file: ['edit', 'Edit'],
  multi_replace_string_in_file: ['edit', 'Edit', 'MultiEdit'],
  apply_patch: ['edit', 'Edit', 'Write'],
  file_search: ['glob', 'Glob'],
  grep_search: ['grep', 'Grep'],
  fetch_webpage: ['web_fetch', 'WebFetch'],
  web_search: ['web_search', 'WebSearch'],
  runSubagent: ['task', 'Task', 'Agent'],
  vscode_askQuestions: ['ask_user', 'AskUserQuestion'],
  manage_todo_list: ['update_todo', 'TodoWrite'],
  skill: ['skill', 'Skill'],
}

const CLI_ARGUMENTS = { filePath: 'path', content: 'file_text', oldString: 'old_str', newString: 'new_str' }
const CLAUDE_ARGUMENTS = { filePath: 'file_path', oldString: 'old_string', newString: 'new_string' }

const claudeName = ({ name, source, reference, isMcp }: NamedTool) =>
  isMcp ? `mcp__${source}__${reference}` : (OTHER_NAMES[name]?.[1] ?? name)

export const spellingsFor = (hook: Hook, { isMcp }: NamedTool) =>
  Object.entries(isMcp ? {} : hook.cli ? CLI_ARGUMENTS : hook.claude ? CLAUDE_ARGUMENTS : {}) as [
    string,
    string,
  ][]

/** Hooks for Claude and the CLI expect one file in a call, so they run for each of an edit's. */
export function filesFor(hook: Hook, { call }: HookTrigger): (string | undefined)[] {
  if (call?.tool.source !== 'edit' || !(hook.cli || hook.claude)) return [undefined]
  const files = [...new Set(editsIn(call.input).map(({ filePath }) => filePath))]
  return files[0] ? files : [undefined]
}

interface Edit {
  filePath: string
  oldString: string
  newString: string
}

/** Those of a call that can change several files. */
function editsIn(input: Arguments): Edit[] {
  const { replacements, input: patch = '' } = input as { replacements?: Edit[]; input?: string }
  if (replacements) return replacements
  const [, ...parts] = patch.split(/^\*\*\* (?:\w+ File|Move to): *(.+?)\s*$/m)
  const lines = (text = '', mark: RegExp) => [...text.matchAll(mark)].map(([, line]) => line).join('\n')
  return parts.flatMap((filePath, at) =>
    at % 2
      ? []
      : {
          filePath,
          oldString: lines(parts[at + 1], /^-(.*)/gm),
          newString: lines(parts[at + 1], /^\+(.*)/gm),
        },
  )
}

/** All that such a call does to one file, as if it were one replacement, so that a guard sees the text. */
function asOneEdit(input: Arguments, file: string): Partial<Edit> {
  const edits = editsIn(input).filter(({ filePath }) => filePath === file)
  const joined = (key: keyof Edit) => edits.map((edit) => edit[key]).join('\n')
  return { oldString: joined('oldString'), newString: joined('newString') }
}

/** What a matcher is tried on. */
export function subjectsOf({ event, call, subagent, trigger }: HookTrigger): string[] {
  if (!call)
    return subagent
      ? [subagent.name]
      : trigger
        ? [trigger]
        : event === 'SessionStart'
          ? ['startup', 'new']
          : []
  const { name, source, reference, isMcp } = call.tool
  return [
    name,
    reference,
    ...(isMcp
      ? [claudeName(call.tool), `${source}-${reference}`, `${source}/${reference}`]
      : (OTHER_NAMES[name] ?? [])),
  ]
}

export function payloadFor(
  hook: Hook,
  occasion: HookTrigger,
  session: { id: string; cwd: string; transcript: string },
): object {
  const { event, prompt, call, subagent, trigger, stopHookActive } = occasion
  const { filePath = call?.file } = call?.input ?? {}
  // Both of the other programs give full paths.
  const ours: Arguments = {
    ...(call?.file && asOneEdit(call.input, call.file)),
    ...call?.input,
    filePath: typeof filePath === 'string' ? resolve(session.cwd, filePath) : undefined,
  }
  const input = call && {
    ...call.input,
    ...Object.fromEntries(
      spellingsFor(hook, call.tool).map(([name, theirs]) => [theirs, ours[name] ?? ours[theirs]]),
    ),
  }
  const source = event === 'SessionStart' ? 'new' : undefined
  if (!hook.cli)
    return {
      timestamp: new Date().toISOString(),
      hook_event_name: event,
      session_id: session.id,
      transcript_path: session.transcript,
      cwd: session.cwd,
      source,
      prompt: source ? undefined : prompt,
      tool_name: call && (hook.claude ? claudeName(call.tool) : call.tool.name),
      tool_input: input,
      tool_use_id: call?.id,
      tool_response: call?.response?.text,
      trigger,
      agent_id: subagent?.id,
      agent_type: subagent?.name,
      stop_hook_active: stopHookActive,
    }
  return {
    sessionId: session.id,
    timestamp: Date.now(),
    cwd: session.cwd,
    source,
    [source ? 'initialPrompt' : 'prompt']: prompt,
    toolName: call && (OTHER_NAMES[call.tool.name]?.[0] ?? call.tool.name),
    toolArgs: JSON.stringify(input),
    toolResult: call?.response && {
      resultType: call.response.ok ? 'success' : 'failure',
      textResultForLlm: call.response.text,
    },
    trigger,
    agentName: subagent?.name,
    ...(stopHookActive !== undefined && {
      transcriptPath: session.transcript,
      stopReason: 'end_turn',
      stop_hook_active: stopHookActive,
    }),
  }
}
