import { getSystemErrorMessage } from 'node:util'
import type { ReplyPart, ToolResult, ToolSummary } from '#shared/events.ts'
import { CoppiceError, messageOf } from '#shared/problem.ts'
import { toolVerbs } from '#shared/wording.ts'
import { shorten } from '#shared/words.ts'
import type { Execution } from '../../execution/execution.ts'
import type { Caller } from '../../policy/decide.ts'
import type { Settings } from '../../settings/settings.ts'
import { type Tool, type ToolContext, ToolError } from '../../tools/tool.ts'
import type { Petition, Turn } from '../harness.ts'
import { liveOutput, masked } from '../results.ts'
import type { TextBatcher } from '../text-batcher.ts'
import { type Arguments, checkArguments, validate } from './validate.ts'

export type ToolCall = Extract<ReplyPart, { type: 'tool-call' }>

export interface GateContext {
  tools: Tool[]
  execution: Execution
  settings: Settings
}

/** The one way that a tool call runs: validate, judge, ask, run, review the result, checkpoint. */
export async function passGate(call: ToolCall, turn: Turn, context: GateContext): Promise<void> {
  const { callId, name } = call
  const checked = validate(name, call.input, context.tools)
  let summary =
    'tool' in checked
      ? summarize(checked.tool, checked.input, turn)
      : { kind: 'other' as const, subject: name }
  turn.emit({ type: 'tool.started', callId, name, summary })
  const finish = (result: ToolResult) => turn.emit({ type: 'tool.finished', callId, result: masked(result) })
  if ('fault' in checked) return finish({ ok: false, output: checked.fault })

  const { tool } = checked
  const caller = (): Caller => ({
    name,
    source: tool.source,
    reference: tool.reference,
    subject: summary.subject,
  })
  const authorize = async (petition: Omit<Petition, 'caller'>) => {
    const { refusal, input } = await turn.authorize({ ...petition, caller: caller() })
    if (refusal) throw new ToolError(refusal)
    return input
  }
  const live = liveOutput(callId, turn)
  const toolContext = contextFor(callId, turn, context, live, authorize)
  const notes: string[] = []
  let ran: ToolResult['command']
  const endStep = () => turn.endStep(ran && { text: summary.subject, durationMs: ran.durationMs })
  try {
    let prepared = await tool.prepare(checked.input, toolContext)
    const edited = await authorize({ ...prepared, editable: editable(tool, checked.input) })
    if (edited) {
      const { input } = checkArguments(tool, edited) as { input: Arguments }
      summary = summarize(tool, input, turn)
      turn.emit({ type: 'tool.edited', callId, summary })
      notes.push(`The user changed the arguments to ${shorten(JSON.stringify(input), 4000)}.`)
      prepared = await tool.prepare(input, toolContext)
      await authorize({ effect: prepared.effect, authored: true })
    }
    if (prepared.effect.kind === 'write' || prepared.effect.kind === 'command')
      await turn.beginStep(`${toolVerbs[summary.kind].done} ${shorten(summary.subject, 80)}`)
    const result = await prepared.run().finally(() => live.flush())
    ran = result.command
    const hosts = turn.hosts.takeBlocked()
    if (hosts.length > 0) notes.push(`The sandbox blocked: ${hosts.join('; ')}.`)
    // A fetch has had each of its pages reviewed.
    const effect = { kind: 'result', content: result.output } as const
    const { refusal } =
      tool.kind === 'fetch' ? {} : await turn.authorize({ effect, caller: caller(), beforeAsking: endStep })
    const note = [result.note, ...notes].filter(Boolean).join(' ') || undefined
    finish({ ...result, output: refusal ?? result.output, note })
  } catch (error) {
    turn.signal.throwIfAborted()
    finish({ ok: false, output: describeFailure(error), note: notes[0] })
    // Such as a sandbox that cannot start: the user has to act, and the model cannot.
    if (error instanceof CoppiceError) throw error
  }
  await endStep()
}

function contextFor(
  callId: string,
  turn: Turn,
  { execution, settings }: GateContext,
  live: TextBatcher,
  authorize: (petition: Pick<Petition, 'effect'>) => Promise<unknown>,
): ToolContext {
  return {
    workspace: turn.workspace,
    execution,
    signal: turn.signal,
    resultLimit: settings.get('coppice.limits.toolResultBytes'),
    rules: turn.rules,
    onOutput: (text) => live.add(text),
    onTerminal(terminal) {
      live.flush()
      turn.emit({ type: 'terminal.opened', callId, ...terminal })
    },
    authorize: async (effect) => void (await authorize({ effect })),
    async askUser(question, options) {
      const { outcome, feedback } = await turn.ask(
        { kind: 'question', question, options },
        'The agent waits for your answer.',
      )
      turn.signal.throwIfAborted()
      if (outcome === 'withdrawn')
        return 'The user is away, and Autopilot is on. Make the most sensible choice, and say which you made.'
      return feedback ? `The user answered: ${feedback}` : 'The user left this to you.'
    },
  }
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
  const root = `${workspace.worktree.path}/`
  return {
    kind: tool.kind,
    subject: tool.kind !== 'command' && subject.startsWith(root) ? subject.slice(root.length) : subject,
  }
}

function describeFailure(error: unknown): string {
  const { errno } = error as NodeJS.ErrnoException
  // Node's own message would name the internal path that the file was opened by.
  return errno ? `That failed: ${getSystemErrorMessage(errno)}.` : messageOf(error)
}
