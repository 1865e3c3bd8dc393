import type { ReplyPart, ToolResult, ToolSummary } from '#shared/events.ts'
import { CoppiceError } from '#shared/problem.ts'
import { toolVerbs } from '#shared/wording.ts'
import { shorten } from '#shared/words.ts'
import type { FinishedCommand } from '../../checkpoints/doubt.ts'
import { MemoryError } from '../../memory/memory.ts'
import { describeFailure, type PreparedCall, type Tool, ToolError } from '../../tools/tool.ts'
import { type Petition, Postponement, type Turn } from '../harness.ts'
import { liveOutput, masked } from '../results.ts'
import { type Caller, Halt } from './run.ts'
import { contextFor } from './tool-context.ts'
import { type Arguments, checkArguments, validate } from './validate.ts'

export type ToolCall = Extract<ReplyPart, { type: 'tool-call' }>

/** The one way that a tool call runs: validate, judge, ask, run, review the result, checkpoint. */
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
  const authorize = async ({ effect: asked, ...petition }: Omit<Petition, 'caller'>) => {
    const effect = asked.kind === 'command' && by.readOnly ? { ...asked, supervised: true } : asked
    const { refusal, input } = await turn.authorize({ ...petition, effect, caller: caller() })
    if (refusal) throw new ToolError(refusal)
    return input
  }
  /** Stops at the first question that the user answers with arguments of their own. */
  const authorizeAll = async ({ more = [], ...first }: PreparedCall, terms: Partial<Petition>) => {
    for (const part of [first, ...more]) {
      const edited = await authorize({ ...part, ...terms })
      if (edited) return edited
    }
    return undefined
  }
  const live = liveOutput(callId, turn)
  const context = contextFor(callId, by, live, async (effect) => void (await authorize({ effect })))
  const notes: string[] = []
  let ran: ToolResult['command']
  let leaveStep: ((command?: FinishedCommand) => Promise<void>) | undefined
  const endStep = async () => leaveStep?.(ran && { text: summary.subject, durationMs: ran.durationMs })
  try {
    let prepared = await tool.prepare(checked.input, context)
    const edited = await authorizeAll(prepared, { editable: editable(tool, checked.input) })
    if (edited) {
      const { input } = checkArguments(tool, edited) as { input: Arguments }
      summary = summarize(tool, input, turn)
      turn.emit({ type: 'tool.edited', callId, summary })
      notes.push(`The user changed the arguments to ${shorten(JSON.stringify(input), 4000)}.`)
      prepared = await tool.prepare(input, context)
      await authorizeAll(prepared, { authored: true })
    }
    const { kind } = prepared.effect
    if (kind === 'write' || kind === 'command')
      leaveStep = await shared.enterStep(`${toolVerbs[summary.kind].done} ${shorten(summary.subject, 80)}`)
    const result = await (kind === 'write' ? shared.writeAlone(prepared.run) : prepared.run()).finally(() =>
      live.flush(),
    )
    ran = result.command
    // What was blocked while another agent's command runs is for that agent to hear of.
    const hosts = kind === 'command' || shared.idle ? turn.hosts.takeBlocked() : []
    if (hosts.length > 0) notes.push(`The sandbox blocked: ${hosts.join('; ')}.`)
    // A fetch has had each of its pages reviewed.
    const effect = { kind: 'result', content: result.output } as const
    const { refusal } =
      tool.kind === 'fetch' ? {} : await turn.authorize({ effect, caller: caller(), beforeAsking: endStep })
    const note = [result.note, ...notes].filter(Boolean).join(' ') || undefined
    return finish({ ...result, output: refusal ?? result.output, note })
  } catch (error) {
    turn.signal.throwIfAborted()
    const result = finish({ ok: false, output: describeFailure(error), note: notes[0] })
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

function editable(tool: Tool, input: Arguments): Petition['editable'] {
  // What is granted there is the opening that was judged, not the arguments.
  if (tool.kind === 'ask') return undefined
  return {
    input,
    check(edited) {
      const checked = checkArguments(tool, edited)
      return 'fault' in checked ? checked.fault : undefined
    },
  }
}

function summarize(tool: Tool, input: unknown, { workspace }: Turn): ToolSummary {
  const subject = tool.subject(input)
  return {
    kind: tool.kindOf?.(input) ?? tool.kind,
    subject: tool.kind === 'command' ? subject : subject.replaceAll(`${workspace.worktree.path}/`, '') || '.',
  }
}
