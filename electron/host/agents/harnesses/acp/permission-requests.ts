import type * as acp from '@agentclientprotocol/sdk/unstable'
import { isConfined } from '#shared/target.ts'
import { contains, followLinks } from '../../../base/paths.ts'
import type { Caller, Effect } from '../../../runtime/policy/effect.ts'
import { portOf } from '../../../runtime/policy/urls.ts'
import { builtInTools } from '../../tools/index.ts'
import type { PermissionRequest, Refusal, Turn } from '../harness.ts'
import type { Agent } from './agent.ts'
import type { Call } from './call.ts'
import type { Calls } from './calls.ts'
import { isOwnTool } from './insights.ts'
import type { Steps } from './steps.ts'

/** Rules about one of Coppice's tools hold for an agent's tool that does the same. */
const LIKE: Partial<Record<Effect['kind'], string>> = {
  command: 'run_in_terminal',
  write: 'create_file',
  read: 'read_file',
  url: 'fetch_webpage',
}

function callerFor({ kind }: Effect, subject: string): Caller | undefined {
  const tool = builtInTools.find(({ name }) => name === LIKE[kind])
  return tool && { name: tool.name, source: tool.source, reference: tool.reference, subject }
}

/** Puts an agent's permission requests through policy. It is only ever told "once", so that it goes on asking. */
export class PermissionRequests {
  readonly #onRefusal: (refusal: Refusal) => void
  readonly #turn: Turn
  readonly #calls: Calls
  readonly #steps: Steps
  readonly #agent: Agent
  readonly #approved = new Set<string>()

  constructor(turn: Turn, calls: Calls, steps: Steps, agent: Agent, onRefusal: (refusal: Refusal) => void) {
    this.#onRefusal = onRefusal
    this.#turn = turn
    this.#calls = calls
    this.#steps = steps
    this.#agent = agent
  }

  async answer({ toolCall, options }: acp.RequestPermissionRequest): Promise<acp.RequestPermissionResponse> {
    const call = this.#calls.take({ ...toolCall, status: undefined }, true) as Call
    this.#calls.show(call)
    const option =
      call.state.kind === 'switch_mode'
        ? await this.#askAboutMode(call, options)
        : await this.#judge(call, options)
    if (this.#turn.signal.aborted || !option) return { outcome: { outcome: 'cancelled' } }
    return { outcome: { outcome: 'selected', optionId: option.optionId } }
  }

  /** For what the agent has Coppice do. What the user has just allowed the agent is not put to them again. */
  async require(permissionRequest: Omit<PermissionRequest, 'caller'>, subject: string): Promise<void> {
    const { effect } = permissionRequest
    if (this.#approved.delete(keyOf(effect))) return
    const { refusal } = await this.#turn.authorize({
      ...permissionRequest,
      caller: callerFor(effect, subject) as Caller,
    })
    if (refusal) throw new Error(refusal.text)
  }

  async #judge(call: Call, options: acp.PermissionOption[]): Promise<acp.PermissionOption | undefined> {
    const { subject } = call.summary
    const own = {
      name: `${this.#agent.target.id}:${call.state.name ?? call.title}`,
      source: this.#agent.target.id,
      subject,
    }
    // A command's title is the model's to choose.
    const passed =
      call.kind === 'command' || call.writes
        ? undefined
        : this.#agent.gateway?.recognize([call.state.name, call.title], call.state.rawInput)
    const effects = passed
      ? [passed.permissionRequest?.effect ?? { kind: 'none' as const }]
      : this.#effectsOf(call)
    for (const effect of effects) {
      const preview = async () => call.edit?.diff ?? ''
      const { refusal } = await this.#turn.authorize({
        effect,
        caller: passed?.permissionRequest?.caller ?? callerFor(effect, subject) ?? own,
        preview,
      })
      if (!refusal) continue
      call.refusal = refusal.text
      this.#calls.finish(call)
      this.#onRefusal({ ...refusal, text: `${subject}: ${refusal.text}` })
      return pick(options, 'reject_once')
    }
    for (const effect of effects) {
      // A read was left to the sandbox to decide, which says nothing of one that the host would make.
      if (effect.kind === 'write' || effect.kind === 'command') this.#approved.add(keyOf(effect))
      if (effect.kind === 'url')
        this.#turn.hosts.allowOnce({ host: effect.url.hostname, port: portOf(effect.url) })
    }
    passed?.allow()
    if (call.writes || call.kind === 'command')
      await this.#steps.before(call.summary, this.#calls.writing(call))
    call.asked = true
    call.startedAt = performance.now()
    return pick(options, 'allow_once') ?? pick(options, 'allow_always')
  }

  #effectsOf(call: Call): Effect[] {
    const confined = isConfined(this.#agent.containment)
    const { planning } = this.#agent
    const { url, description: explanation } = call.input
    if (call.kind === 'command')
      return [{ kind: 'command', command: call.command, sandboxed: confined, explanation, planning }]
    const address = call.kind === 'fetch' && URL.parse(url ?? '')
    if (address) return [{ kind: 'url', url: address }]
    const kind = call.writes ? 'write' : call.kind === 'read' || call.kind === 'search' ? 'read' : undefined
    if (!kind && [call.state.name, call.title].some(isOwnTool)) return [{ kind: 'none' }]
    if (!kind || call.paths.length === 0) return [{ kind: 'call' }]
    // In a container, any other path is the container's own.
    const isShared = (path: string) =>
      this.#agent.containment !== 'container' || contains(this.#turn.workspace.worktree.path, path)
    return call.paths
      .filter(isShared)
      .map((named) => ({ kind, path: followLinks(named), named, confined, planning }))
  }

  /** Such as whether to start on a plan. That is the user's to say, and no permission. */
  async #askAboutMode(
    call: Call,
    options: acp.PermissionOption[],
  ): Promise<acp.PermissionOption | undefined> {
    const text =
      call.blocks.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n\n') || call.plan
    if (text) this.#turn.emit({ type: 'plan.updated', plan: { steps: [], text } })
    const [yes, no] = [
      pick(options, 'allow_once') ?? pick(options, 'allow_always'),
      pick(options, 'reject_once'),
    ]
    const { outcome, feedback } = await this.#turn.ask(
      {
        kind: 'question',
        question: call.title,
        options: [yes, no].flatMap((option) => option?.name ?? []),
        yesOrNo: true,
      },
      'The agent waits for your answer.',
    )
    if (outcome === 'withdrawn' || (outcome === 'allowed' && (!feedback || feedback === yes?.name)))
      return yes
    if (feedback && feedback !== no?.name)
      this.#onRefusal({ by: 'user', feedback, text: `${call.title}: The user answered: ${feedback}` })
    call.declined = feedback || no?.name
    return no
  }
}

const pick = (options: acp.PermissionOption[], wanted: acp.PermissionOptionKind) =>
  options.find(({ kind }) => kind === wanted)

function keyOf(effect: Effect): string {
  if (effect.kind === 'command') return `command ${effect.sandboxed} ${effect.command}`
  return 'path' in effect ? `${effect.kind} ${effect.path}` : ''
}
