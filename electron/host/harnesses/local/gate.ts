import { getSystemErrorMessage, stripVTControlCharacters } from 'node:util'
import { z } from 'zod'
import type { ReplyPart, ToolResult, ToolSummary } from '#shared/events.ts'
import { CoppiceError, messageOf } from '#shared/problem.ts'
import { toolVerbs } from '#shared/wording.ts'
import { shorten } from '#shared/words.ts'
import type { Execution } from '../../execution/execution.ts'
import { decideEffect, type Effect } from '../../policy/decide.ts'
import { maskSecrets } from '../../secrets/mask.ts'
import type { Settings } from '../../settings/settings.ts'
import { type Tool, ToolError } from '../../tools/tool.ts'
import type { Turn } from '../harness.ts'
import { TextBatcher } from '../text-batcher.ts'

export type ToolCall = Extract<ReplyPart, { type: 'tool-call' }>

export interface GateContext {
  tools: Tool[]
  execution: Execution
  settings: Settings
  dataFolder: string
}

const LIVE_BATCH_CHARACTERS = 4000
const LIVE_TOTAL_CHARACTERS = 1_000_000

/** The one way that a tool call runs: validate, judge, ask, run, checkpoint. */
export async function passGate(call: ToolCall, turn: Turn, context: GateContext): Promise<void> {
  const { callId, name } = call
  const checked = validate(call, context.tools)
  const summary =
    'tool' in checked
      ? summarize(checked.tool, checked.input, turn)
      : { kind: 'other' as const, subject: name }
  turn.emit({ type: 'tool.started', callId, name, summary })
  const finish = (result: ToolResult) => turn.emit({ type: 'tool.finished', callId, result: masked(result) })
  if ('fault' in checked) return finish({ ok: false, output: checked.fault })

  const live = liveOutput(callId, turn)
  let ran: ToolResult['command']
  try {
    const prepared = await checked.tool.prepare(checked.input, {
      workspace: turn.workspace,
      execution: context.execution,
      signal: turn.signal,
      resultLimit: context.settings.get('coppice.limits.toolResultBytes'),
      onOutput: (text) => live.add(text),
    })
    await authorize(prepared.effect, turn, context.dataFolder)
    if (prepared.effect.kind !== 'read')
      await turn.beginStep(`${toolVerbs[summary.kind].done} ${shorten(summary.subject, 80)}`)
    const result = await prepared.run().finally(() => live.flush())
    ran = result.command
    finish(withBlockedHosts(result, turn.takeBlockedHosts()))
  } catch (error) {
    turn.signal.throwIfAborted()
    finish({ ok: false, output: describeFailure(error) })
    // Such as a sandbox that cannot start: the user has to act, and the model cannot.
    if (error instanceof CoppiceError) throw error
  }
  await turn.endStep(ran && { text: summary.subject, durationMs: ran.durationMs })
}

function validate(
  { name, input }: ToolCall,
  tools: Tool[],
): { tool: Tool; input: unknown } | { fault: string } {
  const tool = tools.find((known) => known.name === name)
  if (!tool)
    return {
      fault: `There is no tool named ${name}. The tools are: ${tools.map((known) => known.name).join(', ')}.`,
    }
  if (typeof input !== 'object' || input === null) {
    return { fault: `The arguments to ${name} were not a complete JSON object. Send the call again.` }
  }
  // Many models write null for an argument that they mean to leave out.
  const parsed = tool.input.safeParse(
    Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null)),
  )
  return parsed.success
    ? { tool, input: parsed.data }
    : { fault: `Invalid arguments to ${name}:\n${z.prettifyError(parsed.error)}` }
}

function summarize(tool: Tool, input: unknown, { workspace }: Turn): ToolSummary {
  const subject = tool.subject(input)
  const root = `${workspace.worktree.path}/`
  return {
    kind: tool.kind,
    subject: tool.kind !== 'command' && subject.startsWith(root) ? subject.slice(root.length) : subject,
  }
}

async function authorize(effect: Effect, turn: Turn, dataFolder: string): Promise<void> {
  const { worktree, folders } = turn.workspace
  const ruling = decideEffect(effect, {
    worktree: worktree.path,
    scratch: folders.scratch,
    output: folders.output,
    dataFolder,
  })
  if (ruling.decision === 'deny') throw new ToolError(`Not allowed. ${ruling.reason}`)
  if (ruling.decision === 'allow') return
  const { outcome, feedback } = await turn.ask(ruling.request, ruling.reason)
  if (outcome === 'allowed') return
  throw new ToolError(
    `The user denied this. ${feedback ? `They said: ${feedback}` : 'Do not try to get around that.'}`,
  )
}

/** The log takes only a sample of a flood. The whole of it is in the command's output file. */
function liveOutput(callId: string, turn: Turn): TextBatcher {
  let room = LIVE_TOTAL_CHARACTERS
  return new TextBatcher((batch) => {
    if (room <= 0) return
    const text = stripVTControlCharacters(batch.slice(-LIVE_BATCH_CHARACTERS))
    room -= text.length
    turn.emit({ type: 'tool.output', callId, text })
  })
}

function withBlockedHosts(result: ToolResult, hosts: string[]): ToolResult {
  if (hosts.length === 0) return result
  return { ...result, note: `${result.note ?? ''} The sandbox blocked: ${hosts.join('; ')}.`.trim() }
}

function masked(result: ToolResult): ToolResult {
  const { output, edit } = result
  return { ...result, output: maskSecrets(output), edit: edit && { ...edit, diff: maskSecrets(edit.diff) } }
}

function describeFailure(error: unknown): string {
  const { errno } = error as NodeJS.ErrnoException
  // Node's own message would name the internal path that the file was opened by.
  return errno ? `That failed: ${getSystemErrorMessage(errno)}.` : messageOf(error)
}
