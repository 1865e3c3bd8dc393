import type { ReplyPart, ToolResult, ToolSummary } from '#shared/events.ts'
import { describeBlocked } from '#shared/permission-wording.ts'
import { CoppiceError } from '#shared/problem.ts'
import { toolVerbs } from '#shared/wording.ts'
import { shorten } from '#shared/words.ts'
import { maskSecrets } from '../../../base/secrets/mask.ts'
import { MemoryError } from '../../../extensions/memory/memory.ts'
import type { Caller as PolicyCaller } from '../../../runtime/policy/effect.ts'
import { isTraceable } from '../../../runtime/policy/shell/traceable.ts'
import type { FinishedCommand } from '../../../workspace/checkpoints/doubt.ts'
import type { Workspace } from '../../../workspace/checkpoints/workspace.ts'
import {
  describeFailure,
  type PreparedCall,
  type Tool,
  type ToolContext,
  ToolError,
} from '../../tools/tool.ts'
import { TurnHalted } from '../go-on.ts'
import { type PermissionRequest, Postponement, type Turn } from '../harness.ts'
import { liveOutput, masked } from '../results.ts'
import type { TextBatcher } from '../text-batcher.ts'
import { fireHooks, type HookVerdict } from './hooks.ts'
import { guidanceOn } from './path-guidance.ts'
import type { Caller } from './run.ts'
import { contextFor } from './tool-context.ts'
import { type Arguments, checkArguments, validate } from './validate.ts'

export type ToolCall = Extract<ReplyPart, { type: 'tool-call' }>

/** The one way that a tool call runs. It is prepared, executed and finished. */
export async function passGate({ callId, name, input }: ToolCall, by: Caller): Promise<ToolResult> {
  const { turn, shared } = by
  await turn.recorded()
  const report = (whole: ToolResult) => {
    const result = masked(whole)
    turn.emit({ type: 'tool.finished', callId, result })
    return result
  }
  const checked = validate(name, input, by.tools)
  if ('fault' in checked) {
    turn.emit({ type: 'tool.started', callId, name, summary: { kind: 'other', subject: name } })
    return report({ ok: false, output: checked.fault })
  }
  const call = new GatedCall(callId, checked.tool, checked.input, by)
  turn.emit({ type: 'tool.started', callId, name, summary: call.summary })
  try {
    const prepared = await call.prepare()
    const result = await call.execute(prepared)
    return report(await call.finish(prepared, result))
  } catch (error) {
    turn.signal.throwIfAborted()
    const result = report({ ok: false, output: describeFailure(error), note: call.noteAfter() })
    if (!endsTurn(error)) return result
    shared.ending ??= error
    throw error
  } finally {
    if (!turn.signal.aborted) await call.checkpoint()
  }
}

class GatedCall {
  readonly #id: string
  readonly #tool: Tool
  readonly #by: Caller
  readonly #output: TextBatcher
  readonly #context: ToolContext
  /** For the model, after the call's own output. */
  readonly #notes: string[] = []
  #input: Arguments
  #ran?: ToolResult['command']
  #leaveStep?: (command?: FinishedCommand) => Promise<void>

  constructor(id: string, tool: Tool, input: Arguments, by: Caller) {
    this.#id = id
    this.#tool = tool
    this.#input = input
    this.#by = by
    this.#output = liveOutput(id, by.turn)
    this.#context = contextFor(
      id,
      by,
      this.#output,
      async (effect) => void (await this.#authorize({ effect })),
    )
  }

  get summary(): ToolSummary {
    return summarize(this.#tool, this.#input, this.#by.turn)
  }

  /** Runs the hooks, judges the call's effects, and asks the user. Throws unless it may run. */
  async prepare(): Promise<PreparedCall> {
    const [tool, by] = [this.#tool, this.#by]
    const call = { tool, id: this.#id, input: this.#input }
    const before = await fireHooks(by, { event: 'PreToolUse', call }, (changed) => faultIn(tool, changed))
    if (before.context) this.#notes.push(`A hook adds: ${before.context}`)
    if (before.block) throw new ToolError(`A hook blocked this call:\n${before.block}`)
    if (before.input) this.#changeInput(before.input, 'A hook')
    if (tool.kind !== 'command')
      await by.context.execution.mountShared(by.turn.workspace, JSON.stringify(this.#input))

    const { permission, reason } = before
    const hook = permission && permission !== 'deny' ? { permission, reason } : undefined
    const prepared = await tool.prepare(this.#input, this.#context)
    const edited = await this.#authorizeAll(prepared, { editable: editable(tool, this.#input) }, hook)
    if (!edited) return prepared
    this.#changeInput(edited, 'The user')
    const preparedAgain = await tool.prepare(this.#input, this.#context)
    await this.#authorizeAll(preparedAgain, { authored: true })
    return preparedAgain
  }

  /** What it changes in the files from here until the checkpoint is the agent's. */
  async execute({ effect, run }: PreparedCall): Promise<ToolResult> {
    const { shared } = this.#by
    const { kind, subject } = this.summary
    if (effect.kind === 'write' || effect.kind === 'command' || effect.kind === 'mcp')
      this.#leaveStep = await shared.enterStep(
        `${toolVerbs[kind].done} ${shorten(subject, 80)}`,
        async () => effect.kind === 'write' || (effect.kind === 'command' && isTraceable(effect.command)),
      )
    const running = effect.kind === 'write' ? shared.writeAlone(run) : run()
    const result = await running.finally(() => this.#output.flush())
    this.#ran = result.command
    return result
  }

  /** Adds what the sandbox blocked, runs the hooks, and has the result reviewed. */
  async finish(prepared: PreparedCall, result: ToolResult): Promise<ToolResult> {
    const { turn, shared } = this.#by
    // What was blocked while another agent's command runs is for that agent to hear of.
    const inSandbox = this.#ran?.sandboxed
      ? { command: this.summary.subject, output: result.output }
      : undefined
    const blocked = prepared.effect.kind === 'command' || shared.idle ? turn.takeBlocked(inSandbox) : []
    this.#notes.push(describeBlocked(blocked) ?? '')
    const output = (result.ok || this.#ran ? await this.#hooksAfter(result) : undefined) ?? result.output
    const paths = [prepared, ...(prepared.more ?? [])].flatMap(({ effect }) =>
      'path' in effect && result.ok ? effect.path : [],
    )
    const guidance = [...(result.guidance ?? []), ...(await guidanceOn(paths, this.#by))]
    const effect = { kind: 'result', content: output } as const
    const review = {
      effect,
      caller: this.#caller(),
      beforeAsking: () => this.checkpoint().then(turn.recorded),
    }
    // A fetch has had each of its pages reviewed.
    const { refusal } = this.#tool.kind === 'fetch' ? {} : await turn.authorize(review)
    return {
      ...result,
      output: refusal?.text ?? output,
      images: refusal ? undefined : result.images,
      note: this.noteAfter(result.note),
      blocked: blocked[0] && blocked,
      guidance: guidance[0] && guidance,
    }
  }

  /** Does nothing for a call that never ran, or the second time. */
  async checkpoint(): Promise<void> {
    await this.#leaveStep?.(this.#ran && { text: this.summary.subject, durationMs: this.#ran.durationMs })
  }

  noteAfter(first?: string): string | undefined {
    return [first, ...this.#notes].filter(Boolean).join(' ') || undefined
  }

  /** Returns what a hook has put in place of the output. */
  async #hooksAfter({ ok, output }: ToolResult): Promise<string | undefined> {
    const response = { ok, text: maskSecrets(this.#tool.forHooks?.(output) ?? output) }
    const call = { tool: this.#tool, id: this.#id, input: this.#input, response }
    const after = await fireHooks(this.#by, { event: 'PostToolUse', call }).catch((error): HookVerdict => {
      if (!(error instanceof TurnHalted)) throw error
      // A hook that ends the run after the call does not undo it.
      this.#by.shared.ending ??= error
      return {}
    })
    if (after.block)
      this.#notes.push(
        `The call was made, but a hook then found a problem. Fix it before you go on:\n${after.block}`,
      )
    if (after.context) this.#notes.push(`A hook adds: ${after.context}`)
    return after.result
  }

  #changeInput(changed: Arguments, who: string): void {
    this.#input = (checkArguments(this.#tool, changed) as { input: Arguments }).input
    this.#by.turn.emit({ type: 'tool.edited', callId: this.#id, summary: this.summary })
    this.#notes.push(`${who} changed the arguments to ${shorten(JSON.stringify(this.#input), 4000)}.`)
  }

  #caller(hook?: PolicyCaller['hook']): PolicyCaller {
    const { name, source, reference } = this.#tool
    return { name, source, reference, subject: this.summary.subject, hook }
  }

  async #authorize(
    { effect: asked, ...rest }: Omit<PermissionRequest, 'caller'>,
    hook?: PolicyCaller['hook'],
  ) {
    const effect = asked.kind === 'command' && this.#by.readOnly ? { ...asked, supervised: true } : asked
    const { refusal, input } = await this.#by.turn.authorize({ ...rest, effect, caller: this.#caller(hook) })
    if (refusal) throw new ToolError(refusal.text)
    return input
  }

  /** Stops at the first question that the user answers with arguments of their own, and returns those. */
  async #authorizeAll(
    { more = [], ...first }: PreparedCall,
    terms: Partial<PermissionRequest>,
    hook?: PolicyCaller['hook'],
  ) {
    for (const part of [first, ...more]) {
      const edited = await this.#authorize({ ...part, ...terms }, hook)
      if (edited) return edited
    }
    return undefined
  }
}

/** Such as a sandbox that cannot start: the user has to act, and the model cannot. */
function endsTurn(error: unknown): boolean {
  return (
    (error instanceof CoppiceError && !(error instanceof MemoryError)) ||
    error instanceof TurnHalted ||
    error instanceof Postponement
  )
}

function faultIn(tool: Tool, input: object): string | undefined {
  const checked = checkArguments(tool, input)
  return 'fault' in checked ? checked.fault : undefined
}

function editable(tool: Tool, input: Arguments): PermissionRequest['editable'] {
  // What is granted there is the opening that was judged, not the arguments.
  return tool.kind === 'ask' ? undefined : { input, check: (edited) => faultIn(tool, edited) }
}

function summarize(tool: Tool, input: unknown, { workspace, parts }: Turn): ToolSummary {
  const subject = tool.subject(input)
  return {
    kind: tool.kindOf?.(input) ?? tool.kind,
    subject: tool.kind === 'command' ? subject : shortPaths(subject, workspace, parts),
  }
}

const shortPaths = (text: string, workspace: Workspace, parts: Workspace[]) =>
  parts.reduce(
    (rest, { worktree }) => rest.replaceAll(`${worktree.path}/`, () => `${worktree.repository.name}: `),
    text.replaceAll(`${workspace.worktree.path}/`, ''),
  ) || '.'
