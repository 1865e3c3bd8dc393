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
import { describeFailure, type PreparedCall, type Tool, ToolError } from '../../tools/tool.ts'
import { type Petition, Postponement, type Turn } from '../harness.ts'
import { liveOutput, masked } from '../results.ts'
import { fireHooks, type HookVerdict } from './hooks.ts'
import { guidanceOn } from './path-guidance.ts'
import { type Caller, Halt } from './run.ts'
import { contextFor } from './tool-context.ts'
import { type Arguments, checkArguments, validate } from './validate.ts'

export type ToolCall = Extract<ReplyPart, { type: 'tool-call' }>

/** The one way that a tool call runs: validate, hooks, judge, ask, run, review the result, checkpoint. */
export async function passGate(call: ToolCall, by: Caller): Promise<ToolResult> {
  const { callId, name } = call
  const { turn, shared } = by
  const checked = validate(name, call.input, by.tools)
  let summary =
    'tool' in checked
      ? summarize(checked.tool, checked.input, turn)
      : { kind: 'other' as const, subject: name }
  turn.emit({ type: 'tool.started', callId, name, summary })
  const finish = (whole: ToolResult) => {
    const result = masked(whole)
    turn.emit({ type: 'tool.finished', callId, result })
    return result
  }
  if ('fault' in checked) return finish({ ok: false, output: checked.fault })

  const { tool } = checked
  const caller = () => ({ name, source: tool.source, reference: tool.reference, subject: summary.subject })
  const authorize = async (
    { effect: asked, ...petition }: Omit<Petition, 'caller'>,
    hook?: PolicyCaller['hook'],
  ) => {
    const effect = asked.kind === 'command' && by.readOnly ? { ...asked, supervised: true } : asked
    const { refusal, input } = await turn.authorize({ ...petition, effect, caller: { ...caller(), hook } })
    if (refusal) throw new ToolError(refusal)
    return input
  }
  /** Stops at the first question that the user answers with arguments of their own. */
  const authorizeAll = async (
    { more = [], ...first }: PreparedCall,
    terms: Partial<Petition>,
    hook?: PolicyCaller['hook'],
  ) => {
    for (const part of [first, ...more]) {
      const edited = await authorize({ ...part, ...terms }, hook)
      if (edited) return edited
    }
    return undefined
  }
  const live = liveOutput(callId, turn)
  const context = contextFor(callId, by, live, async (effect) => void (await authorize({ effect })))
  const notes: string[] = []
  let { input } = checked
  const change = (changed: Arguments, who: string) => {
    ;({ input } = checkArguments(tool, changed) as { input: Arguments })
    summary = summarize(tool, input, turn)
    turn.emit({ type: 'tool.edited', callId, summary })
    notes.push(`${who} changed the arguments to ${shorten(JSON.stringify(input), 4000)}.`)
  }
  let ran: ToolResult['command']
  /** A hook that ends the run after the call does not undo it. */
  const keepingResult = (error: unknown): HookVerdict => {
    if (!(error instanceof Halt)) throw error
    shared.ending ??= error
    return {}
  }
  let leaveStep: ((command?: FinishedCommand) => Promise<void>) | undefined
  const endStep = async () => leaveStep?.(ran && { text: summary.subject, durationMs: ran.durationMs })
  try {
    const before = await fireHooks(
      by,
      { event: 'PreToolUse', call: { tool, id: callId, input } },
      (changed) => faultIn(tool, changed),
    )
    if (before.context) notes.push(`A hook adds: ${before.context}`)
    if (before.block) throw new ToolError(`A hook blocked this call:\n${before.block}`)
    if (before.input) change(before.input, 'A hook')
    const { permission, reason } = before
    if (tool.kind !== 'command') await context.execution.mountShared(turn.workspace, JSON.stringify(input))
    let prepared = await tool.prepare(input, context)
    const edited = await authorizeAll(
      prepared,
      { editable: editable(tool, input) },
      permission && permission !== 'deny' ? { permission, reason } : undefined,
    )
    if (edited) {
      change(edited, 'The user')
      prepared = await tool.prepare(input, context)
      await authorizeAll(prepared, { authored: true })
    }
    const { kind } = prepared.effect
    if (kind === 'write' || kind === 'command' || kind === 'mcp')
      leaveStep = await shared.enterStep(
        `${toolVerbs[summary.kind].done} ${shorten(summary.subject, 80)}`,
        kind === 'write' ||
          (prepared.effect.kind === 'command' && (await isTraceable(prepared.effect.command))),
      )
    const result = await (kind === 'write' ? shared.writeAlone(prepared.run) : prepared.run()).finally(() =>
      live.flush(),
    )
    ran = result.command
    // What was blocked while another agent's command runs is for that agent to hear of.
    const inSandbox = ran?.sandboxed ? { command: summary.subject, output: result.output } : undefined
    const blocked = kind === 'command' || shared.idle ? turn.takeBlocked(inSandbox) : []
    notes.push(describeBlocked(blocked) ?? '')
    const response = { ok: result.ok, text: maskSecrets(result.output) }
    const after =
      result.ok || ran
        ? await fireHooks(by, { event: 'PostToolUse', call: { tool, id: callId, input, response } }).catch(
            keepingResult,
          )
        : {}
    if (after.block)
      notes.push(
        `The call was made, but a hook then found a problem. Mend it before you go on:\n${after.block}`,
      )
    if (after.context) notes.push(`A hook adds: ${after.context}`)
    const output = after.result ?? result.output
    const paths = [prepared, ...(prepared.more ?? [])].flatMap((part) =>
      'path' in part.effect && result.ok ? part.effect.path : [],
    )
    const guidance = [...(result.guidance ?? []), ...(await guidanceOn(paths, by))]
    // A fetch has had each of its pages reviewed.
    const effect = { kind: 'result', content: output } as const
    const { refusal } =
      tool.kind === 'fetch' ? {} : await turn.authorize({ effect, caller: caller(), beforeAsking: endStep })
    const note = [result.note, ...notes].filter(Boolean).join(' ') || undefined
    return finish({
      ...result,
      output: refusal ?? output,
      images: refusal ? undefined : result.images,
      note,
      blocked: blocked[0] && blocked,
      guidance: guidance[0] && guidance,
    })
  } catch (error) {
    turn.signal.throwIfAborted()
    const result = finish({
      ok: false,
      output: describeFailure(error),
      note: notes.filter(Boolean).join(' ') || undefined,
    })
    if (!endsTurn(error)) return result
    shared.ending ??= error
    throw error
  } finally {
    if (!turn.signal.aborted) await endStep()
  }
}

/** Such as a sandbox that cannot start: the user has to act, and the model cannot. */
function endsTurn(error: unknown): boolean {
  return (
    (error instanceof CoppiceError && !(error instanceof MemoryError)) ||
    error instanceof Halt ||
    error instanceof Postponement
  )
}

function faultIn(tool: Tool, input: object): string | undefined {
  const checked = checkArguments(tool, input)
  return 'fault' in checked ? checked.fault : undefined
}

function editable(tool: Tool, input: Arguments): Petition['editable'] {
  // What is granted there is the opening that was judged, not the arguments.
  return tool.kind === 'ask' ? undefined : { input, check: (edited) => faultIn(tool, edited) }
}

function summarize(tool: Tool, input: unknown, { workspace }: Turn): ToolSummary {
  const subject = tool.subject(input)
  return {
    kind: tool.kindOf?.(input) ?? tool.kind,
    subject: tool.kind === 'command' ? subject : subject.replaceAll(`${workspace.worktree.path}/`, '') || '.',
  }
}
