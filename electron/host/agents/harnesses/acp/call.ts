import type * as acp from '@agentclientprotocol/sdk/unstable'
import { z } from 'zod'
import type { ToolKind, ToolResult, ToolSummary } from '#shared/events.ts'
import { shellLine } from '#shared/words.ts'
import { summarizeEdit } from '../../tools/edit-summary.ts'
import type { ProjectPaths } from './project-paths.ts'

const KINDS: Partial<Record<acp.ToolKind, ToolKind>> = {
  read: 'read',
  edit: 'edit',
  move: 'edit',
  delete: 'delete',
  search: 'search',
  execute: 'command',
  fetch: 'fetch',
  switch_mode: 'question',
}

/** The protocol leaves a call's input and output to each agent. Whatever does not fit is passed over. */
const lenient = <Shape extends z.ZodRawShape>(shape: Shape) => {
  const fields = Object.entries(shape).map(([name, type]) => [name, z.catch(z.optional(type), undefined)])
  return z.object(Object.fromEntries(fields)).catch({}) as z.ZodType as z.ZodType<
    Partial<z.infer<z.ZodObject<Shape>>>
  >
}

const text = z.string()
const exit = z.number()
const input = lenient({
  command: z.union([text, z.array(text)]),
  url: text,
  pattern: text,
  description: text,
  plan: text,
})
const output = lenient({
  content: text,
  output: text,
  error: text,
  message: text,
  exit_code: exit,
  metadata: z.object({ exit }),
  contents: z.tuple([z.object({ exitCode: exit })], z.unknown()),
})
const terminalNews = lenient({
  terminal_output: z.object({ data: text }),
  terminal_exit: z.object({ exit_code: exit }),
})

/** One of an agent's tool calls, put together from its updates. */
export class Call {
  readonly id: string
  state: Omit<acp.ToolCallUpdate, 'toolCallId'> = {}
  /** What its command has printed so far. */
  printed = ''
  exitCode?: number
  /** Claude's request to start on a plan comes without the one that its call had. */
  plan?: string
  /** Whether it was put to Coppice before it ran, and if it was refused, why. */
  asked = false
  refusal?: string
  /** The user's no to its question, which is an answer though the agent reports a failure. */
  declined?: string
  startedAt = performance.now()
  readonly #project: ProjectPaths
  #diffs: acp.Diff[] = []

  constructor(id: string, project: ProjectPaths) {
    this.id = id
    this.#project = project
  }

  /** Returns what its command has newly printed. */
  take({ toolCallId: _id, _meta, ...change }: acp.ToolCallUpdate): string {
    // A request about a folder calls itself `other`, whatever the call that it is for.
    if (change.kind === 'other' && this.state.kind) change.kind = undefined
    Object.assign(this.state, Object.fromEntries(Object.entries(change).filter(([, value]) => value != null)))
    const diffs = change.content?.filter((part) => part.type === 'diff') ?? []
    if (diffs.length > 0) this.#diffs = diffs
    this.plan = this.input.plan ?? this.plan
    const news = terminalNews.parse(_meta)
    this.exitCode ??= news.terminal_exit?.exit_code
    const running = this.kind === 'command' && this.asked && !this.over && change.content
    const whole = running ? this.#contentText : ''
    return (
      news.terminal_output?.data ?? (whole.startsWith(this.printed) ? whole.slice(this.printed.length) : '')
    )
  }

  get kind(): ToolKind {
    const kind = KINDS[this.state.kind ?? 'other'] ?? 'other'
    const creates = this.#diffs.length > 0 && this.#diffs.every(({ oldText }) => !oldText)
    return kind === 'edit' && creates ? 'create' : kind
  }

  get over(): boolean {
    return this.state.status === 'completed' || this.state.status === 'failed'
  }

  get writes(): boolean {
    return this.kind === 'create' || this.kind === 'edit' || this.kind === 'delete'
  }

  get input() {
    return input.parse(this.state.rawInput)
  }

  get title(): string {
    return this.state.title ?? this.state.name ?? 'a tool'
  }

  get command(): string {
    const { command = this.title } = this.input
    return Array.isArray(command) ? shellLine(command) : command
  }

  /** Absolute. */
  get paths(): string[] {
    const named = [...this.#diffs, ...(this.state.locations ?? [])]
    return [...new Set(named.map(({ path }) => this.#project.onHost(path)))]
  }

  get terminalId(): string | undefined {
    return this.state.content?.find((part) => part.type === 'terminal')?.terminalId
  }

  /** Agents announce a call before its arguments have arrived. */
  get isDescribed(): boolean {
    const hasArguments =
      this.kind === 'command' ? this.input.command : this.paths.length > 0 || this.input.url
    return Boolean(hasArguments) || (this.state.status ?? 'pending') !== 'pending'
  }

  get summary(): ToolSummary {
    const { kind } = this
    if (kind === 'command') return { kind, subject: this.command }
    const paths = this.paths.map((path) => this.#project.shown(path))
    const { url, pattern } = this.input
    return {
      kind,
      subject: (this.writes || kind === 'read' ? paths.join(', ') : (url ?? pattern)) || this.title,
    }
  }

  get edit(): ToolResult['edit'] {
    const parts = this.#diffs.map(({ oldText, newText }) =>
      summarizeEdit([{ before: oldText ?? '', after: newText }]),
    )
    if (parts.length === 0) return undefined
    return parts.reduce((all, part) => ({
      added: all.added + part.added,
      removed: all.removed + part.removed,
      diff: `${all.diff}\n…\n${part.diff}`,
    }))
  }

  get blocks(): acp.ContentBlock[] {
    return this.state.content?.flatMap((part) => (part.type === 'content' ? part.content : [])) ?? []
  }

  result(sandboxed: boolean): ToolResult {
    if (this.refusal) return { ok: false, output: this.refusal }
    if (this.declined) return { ok: true, output: this.declined }
    const { rawOutput, status } = this.state
    const raw = output.parse(rawOutput)
    const rawText =
      typeof rawOutput === 'string' ? rawOutput : (raw.content ?? raw.output ?? raw.error ?? raw.message)
    const said = unwrapped(this.#contentText || rawText || '')
    const ok = status === 'completed'
    if (this.kind !== 'command') return { ok, output: said, edit: ok ? this.edit : undefined }
    const code = this.exitCode ?? raw.exit_code ?? raw.metadata?.exit ?? raw.contents?.[0].exitCode
    const ending = code ?? (!this.over ? 'background' : ok ? 'done' : 'failed')
    const durationMs = Math.round(performance.now() - this.startedAt)
    return {
      ok: ending === 0 || ending === 'done' || ending === 'background',
      output: this.terminalId ? this.printed || said : said || this.printed,
      command: { sandboxed, durationMs, ending },
    }
  }

  get #contentText(): string {
    return this.blocks.map(textOf).filter(Boolean).join('\n')
  }
}

/** Out of a code fence, and the tags that Claude puts around an error. */
const unwrapped = (said: string) =>
  said.replace(/^(`{3,})\w*\n(.*)\n\1$/s, '$2').replace(/^<tool_use_error>(.*)<\/tool_use_error>$/s, '$1')

export function textOf(block: acp.ContentBlock): string {
  if (block.type === 'text') return block.text
  if (block.type === 'resource_link') return `${block.title ?? block.name} (${block.uri})`
  if (block.type === 'resource') return 'text' in block.resource ? block.resource.text : block.resource.uri
  return block.type === 'audio' ? '(A sound, which Coppice does not play.)' : ''
}
