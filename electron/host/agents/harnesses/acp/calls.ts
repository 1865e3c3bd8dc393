import { isDeepStrictEqual } from 'node:util'
import type * as acp from '@agentclientprotocol/sdk/unstable'
import type { ToolSummary } from '#shared/events.ts'
import { describeBlocked } from '#shared/permission-wording.ts'
import type { Containment } from '#shared/target.ts'
import { shorten } from '#shared/words.ts'
import { maskSecrets } from '../../../base/secrets/mask.ts'
import type { RanCommand } from '../../../runtime/execution/blocked.ts'
import { withoutEscapes } from '../../../runtime/execution/terminals/plain-text.ts'
import { sensitivity } from '../../../runtime/policy/sensitive-files.ts'
import type { Turn } from '../harness.ts'
import { liveOutput, masked } from '../results.ts'
import type { TextBatcher } from '../text-batcher.ts'
import type { AgentOutput } from './agent-output.ts'
import { Call } from './call.ts'
import type { ProjectPaths } from './project-paths.ts'
import type { Steps } from './steps.ts'

interface Shown {
  summary: ToolSummary
  live: TextBatcher
}

interface CallHooks {
  onRan(command: RanCommand): void
  /** `feedback` is what the user said in denying a host. */
  onBlocked(note: string, feedback?: string): void
}

const UNASKED = {
  sandbox: 'The agent did not ask. It ran in the sandbox.',
  container: 'The agent did not ask. It ran in the Dev Container.',
  own: "The agent did not ask. It ran under the agent's own sandbox.",
  none: 'The agent did not ask, and there was no sandbox.',
}

/** Turns one turn's tool calls into events, audit entries and checkpoints. */
export class Calls {
  readonly #hooks: CallHooks
  readonly #turn: Turn
  readonly #output: AgentOutput
  readonly #steps: Steps
  readonly #project: ProjectPaths
  readonly #containment: Containment
  readonly #open = new Map<string, Call>()
  readonly #finished = new Set<string>()
  readonly #shown = new Map<Call, Shown>()

  constructor(
    turn: Turn,
    output: AgentOutput,
    steps: Steps,
    project: ProjectPaths,
    containment: Containment,
    hooks: CallHooks,
  ) {
    this.#hooks = hooks
    this.#project = project
    this.#turn = turn
    this.#output = output
    this.#steps = steps
    this.#containment = containment
  }

  get open(): Call[] {
    return [...this.#open.values()]
  }

  /** With `announced`, it is a new call even if an earlier one had the same id. */
  take(update: acp.ToolCallUpdate, announced = false): Call | undefined {
    const { toolCallId: id } = update
    if (announced) this.#finished.delete(id)
    if (this.#finished.has(id)) return undefined
    const call = this.#open.get(id) ?? new Call(id, this.#project)
    this.#open.set(id, call)
    const printed = call.take(update)
    if (call.isDescribed || printed) this.show(call)
    // Claude prints its words for the model as if the stopped command had.
    if (!this.#turn.signal.aborted) this.print(call, printed)
    if (call.over) this.finish(call)
    return call
  }

  show(call: Call): void {
    const { id: callId, summary } = call
    summary.subject = maskSecrets(summary.subject)
    const shown = this.#shown.get(call)
    if (!shown) {
      this.#output.close()
      this.#turn.emit({
        type: 'tool.started',
        callId,
        name: call.state.name ?? call.state.kind ?? 'other',
        summary,
      })
    } else if (!isDeepStrictEqual(shown.summary, summary)) {
      this.#turn.emit({ type: 'tool.edited', callId, summary })
    }
    this.#shown.set(call, { summary, live: shown?.live ?? liveOutput(callId, this.#turn) })
  }

  print(call: Call, text: string): void {
    if (!text) return
    call.printed = (call.printed + text).slice(-this.#resultLimit)
    this.#shown.get(call)?.live.add(text)
  }

  /** Those, other than `except`, that are under way and may be changing files. */
  writing(except?: Call): ToolSummary[] {
    return this.open
      .filter((call) => call !== except && (call.writes || call.kind === 'command'))
      .filter(({ asked, state }) => asked || state.status === 'in_progress')
      .map(({ summary }) => summary)
  }

  finish(call: Call): void {
    if (!this.#open.delete(call.id)) return
    this.show(call)
    this.#shown.get(call)?.live.flush()
    this.#shown.delete(call)
    this.#finished.add(call.id)
    // What an agent makes of being stopped is meant for its model.
    const wasStopped = this.#turn.signal.aborted && call.state.status === 'failed' && !call.refusal
    const result = wasStopped
      ? { ok: false, output: call.printed, note: 'Did not finish.' }
      : call.result(this.#containment !== 'none')
    const images = call.blocks.flatMap((block) => this.#output.save(block) ?? [])
    // The agent's own file tools are in the sandbox too, and Codex calls `cat` a read.
    const mayBeBlocked = call.kind === 'command' || (!result.ok && ['read', 'search'].includes(call.kind))
    const command = call.kind === 'command' ? call.command : call.paths.map((path) => `"${path}"`).join(' ')
    const isSandboxed = this.#containment === 'sandbox' && mayBeBlocked && !call.refusal
    const ran = isSandboxed ? { command, output: result.output } : undefined
    const blocked = ran || this.#open.size === 0 ? this.#turn.takeBlocked(ran) : []
    const note = describeBlocked(blocked)
    if (ran) this.#hooks.onRan(ran)
    if (note) this.#hooks.onBlocked(note, blocked.find(({ feedback }) => feedback)?.feedback)
    this.#turn.emit({
      type: 'tool.finished',
      callId: call.id,
      result: masked({
        ...result,
        output: shorten(withoutEscapes(result.output), this.#resultLimit),
        note: note ?? result.note,
        blocked: blocked[0] && blocked,
        images: images.length > 0 ? images : undefined,
      }),
    })
    if (call.refusal || !(call.writes || call.kind === 'command' || call.kind === 'other')) return
    if (!call.asked && call.kind !== 'other') this.#auditUnasked(call)
    this.#steps.after(call.summary, this.writing())
  }

  get #resultLimit(): number {
    return this.#turn.rules().settings.get('coppice.limits.toolResultBytes')
  }

  #auditUnasked(call: Call): void {
    const subject = shorten(maskSecrets(call.summary.subject), 2000)
    const reason = UNASKED[this.#containment]
    const tool = call.state.name ?? call.kind
    this.#turn.emit({
      type: 'access.decided',
      entry: { tool, subject, phase: 'request', allowed: true, by: 'rule', reason },
    })
    const rules = this.#turn.rules()
    const changed = call.writes && call.state.status === 'completed' && rules.level === 'default'
    if (changed && call.paths.some((path) => sensitivity({ path, named: path }, rules)))
      this.#turn.emit({
        type: 'turn.steered',
        text: `A sensitive file was changed without asking: ${subject}`,
      })
  }
}
