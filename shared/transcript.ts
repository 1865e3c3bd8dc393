import type { Reference } from './attachments.ts'
import { replyText } from './chat.ts'
import type { HookEnding, HookRun } from './customization.ts'
import type {
  Approval,
  ApprovalOutcome,
  LoggedEvent,
  PullRequest,
  ReplyPart,
  ToolResult,
  ToolSummary,
  TurnOutcome,
} from './events.ts'
import { AGENT, modelId } from './local-agent.ts'
import { levelWords } from './permission-wording.ts'
import type { Blocked, Scope } from './permissions.ts'
import type { Problem } from './problem.ts'
import { splitReasoning } from './reasoning.ts'
import { addSpent, type Spent, type Usage } from './spending.ts'
import type { PastMessage, Plan } from './target.ts'

export interface ToolItem {
  kind: 'tool'
  key: number
  callId: string
  summary: ToolSummary
  liveOutput: string
  terminalId?: string
  /** One of the repository's checks, which Coppice ran. */
  check?: true
  result?: ToolResult
  /** By the user. Its result is then only what the model was told of that. */
  denied?: true
  /** A subagent's own transcript, and what it and its own subagents used. */
  nested?: TranscriptItem[]
  spent?: Spent
}

export type TranscriptItem =
  | { kind: 'user'; key: number; text: string; images?: string[]; checkpointId: string; agent?: string }
  | { kind: 'references'; key: number; references: Reference[] }
  | { kind: 'summary'; key: number; text: string; tokensBefore: number; tokensAfter: number }
  | { kind: 'text' | 'reasoning'; key: number; text: string; complete: boolean }
  | ToolItem
  | { kind: 'hook'; key: number; hook: HookRun; ending?: HookEnding }
  | {
      kind: 'approval'
      key: number
      approval: Approval
      outcome: ApprovalOutcome
      feedback?: string
      scope?: Scope
    }
  | { kind: 'ending'; key: number; outcome: Exclude<TurnOutcome, 'completed'>; problem?: Problem }
  | { kind: 'pull-request'; key: number; pullRequest: PullRequest }
  | { kind: 'milestone'; key: number; text: string; mayRepeat?: true }
  | { kind: 'blocked'; key: number; from: string; blocked: Blocked[] }
  | { kind: 'plan'; key: number; plan: Plan }
  | { kind: 'image'; key: number; image: string }
  | { kind: 'history'; key: number; from: string; messages: PastMessage[] }

const LIVE_OUTPUT_CHARACTERS = 20_000

/** Folds events from `currentEvents` into the transcript. Unchanged items keep their identity. */
export function extendTranscript(transcript: TranscriptItem[], events: LoggedEvent[]): TranscriptItem[] {
  const items = [...transcript]
  for (const event of events) fold(items, event)
  return items
}

function fold(items: TranscriptItem[], event: LoggedEvent): void {
  const key = event.seq
  switch (event.type) {
    case 'message.sent': {
      const { text, images, agent } = event.message
      const last = items.findLast((item) => item.kind === 'user' && item.agent)
      const takesOver = agent !== ((last?.kind === 'user' && last.agent) || AGENT)
      items.push({
        kind: 'user',
        key,
        text,
        images,
        agent: takesOver ? agent : undefined,
        checkpointId: event.checkpointId,
      })
      break
    }
    case 'context.attached':
      addReferences(items, key, event.references)
      break
    case 'conversation.compacted': {
      const { summary: text, cutTo, tokensBefore, tokensAfter } = event
      const isNew = text !== (items.findLast((item) => item.kind === 'summary')?.text ?? '')
      if (isNew || !cutTo) items.push({ kind: 'summary', key, text, tokensBefore, tokensAfter })
      if (cutTo)
        items.push({
          kind: 'milestone',
          key: key + 0.5,
          text: 'Long results were shortened to fit the context',
        })
      break
    }
    case 'model.picked':
      items.push({ kind: 'milestone', key, text: `Auto picked ${modelId(event.model)}: ${event.reason}` })
      break
    case 'subagent.stepped':
      updateTool(items, event.callId, ({ nested = [] }) => ({
        nested: extendTranscript(nested, [{ ...event.event, seq: key, at: event.at }]),
      }))
      break
    case 'model.exchanged': {
      const { within = [], model, usage } = event.exchange
      if (usage) charge(items, within, model, usage)
      break
    }
    case 'text.streamed':
      stream(items, 'text', key, event.text)
      break
    case 'reasoning.streamed':
      stream(items, 'reasoning', key, event.text)
      break
    case 'model.replied':
      if (event.revised) revise(items, key, event.parts)
      completeStream(items)
      break
    case 'tool.started':
      items.push({ kind: 'tool', key, callId: event.callId, summary: event.summary, liveOutput: '' })
      break
    case 'hook.started': {
      // One that comes before a call reads best above it.
      const call =
        event.hook.event === 'PreToolUse'
          ? items.findLastIndex((item) => item.kind === 'tool' && !item.result)
          : -1
      items.splice(call === -1 ? items.length : call, 0, { kind: 'hook', key, hook: event.hook })
      break
    }
    case 'hook.finished': {
      const index = items.findLastIndex((item) => item.kind === 'hook' && item.hook.id === event.hookId)
      const run = items[index]
      if (run?.kind === 'hook') items[index] = { ...run, ending: event.ending }
      break
    }
    case 'check.started': {
      const summary = { kind: 'command', subject: event.command } as const
      items.push({ kind: 'tool', key, callId: event.callId, summary, liveOutput: '', check: true })
      break
    }
    case 'check.ran':
      updateTool(items, event.callId, () => ({ result: event.shown, liveOutput: '' }))
      break
    case 'session.merged':
      interject(items, key, `Merged into ${event.merged.into}`)
      break
    case 'base.changed':
      interject(items, key, `Now based on ${event.baseRef}`)
      break
    case 'see-through.changed':
      if (event.text) interject(items, key, event.text)
      break
    case 'branch.shared':
      interject(items, key, `Pushed to ${event.pushed.remote}`)
      break
    case 'base.fetched':
      if (event.text) items.push({ kind: 'milestone', key, text: event.text })
      break
    case 'worktree.wanted':
      items.push({ kind: 'milestone', key, text: `Goes on in a worktree, from ${event.baseRef}` })
      break
    case 'chat.switched':
      items.push({ kind: 'milestone', key, text: event.name })
      break
    case 'base.merged': {
      // A stacked session follows each of its parent's turns.
      const [last, text] = [items.at(-1), `Updated from ${event.from}`]
      if (last?.kind !== 'milestone' || last.text !== text) items.push({ kind: 'milestone', key, text })
      break
    }
    case 'tool.edited':
      updateTool(items, event.callId, () => ({ summary: event.summary }))
      break
    case 'terminal.opened':
      updateTool(items, event.callId, () => ({ terminalId: event.terminalId, liveOutput: '' }))
      break
    case 'tool.output':
      updateTool(items, event.callId, ({ liveOutput }) => ({
        liveOutput: (liveOutput + event.text).slice(-LIVE_OUTPUT_CHARACTERS),
      }))
      break
    case 'tool.finished':
      updateTool(items, event.callId, () => ({ result: event.result, liveOutput: '' }))
      if (event.result.guidance) addReferences(items, key, event.result.guidance)
      break
    case 'approval.answered': {
      const { approval, outcome, feedback, scope } = event
      // The answer reads best above the call that it let through or held back.
      const call = items.findLastIndex((item) => item.kind === 'tool' && !item.result)
      const held = items[call]
      if (
        held?.kind === 'tool' &&
        outcome === 'denied' &&
        !['question', 'form', 'network'].includes(approval.request.kind)
      )
        items[call] = { ...held, denied: true }
      items.splice(call === -1 || approval.request.kind === 'question' ? items.length : call, 0, {
        kind: 'approval',
        key,
        approval,
        outcome,
        feedback,
        scope,
      })
      break
    }
    case 'turn.ended':
      completeStream(items)
      if (event.outcome === 'completed') break
      abandonRunningTools(items)
      items.push({ kind: 'ending', key, outcome: event.outcome, problem: event.problem })
      break
    case 'turn.steered':
      completeStream(items)
      items.push({ kind: 'milestone', key, text: event.text, mayRepeat: true })
      break
    case 'permissions.changed':
      interject(items, key, `Switched to ${levelWords[event.level].name}`)
      break
    case 'sandbox.blocked':
      completeStream(items)
      items.push({ kind: 'blocked', key, from: event.from, blocked: event.blocked })
      break
    case 'sandbox.waived':
      interject(items, key, event.waived ? 'Going on without the sandbox' : 'Back in the sandbox')
      break
    case 'conversation.cleared':
      items.push({ kind: 'milestone', key, text: 'The agent starts afresh from here' })
      break
    case 'target.changed':
      items.push({ kind: 'milestone', key, text: `Handed off to ${event.name}` })
      break
    case 'turn.postponed':
      completeStream(items)
      abandonRunningTools(items)
      items.push({ kind: 'milestone', key, text: event.headline ?? 'Usage limit reached', mayRepeat: true })
      break
    case 'plan.updated':
      updatePlan(items, key, event.plan)
      break
    case 'image.shown':
      completeStream(items)
      items.push({ kind: 'image', key, image: event.image })
      break
    case 'history.imported':
      items.push({ kind: 'history', key, from: event.from, messages: event.messages })
      break
    case 'session.recovered':
      completeStream(items)
      abandonRunningTools(items)
      items.push({
        kind: 'milestone',
        key,
        text: 'Messages up to here were lost with the database. The files were kept',
      })
      break
    case 'checkpoints.restarted':
      items.push({ kind: 'milestone', key, text: 'Earlier checkpoints were lost, and new ones start here' })
      break
    case 'session.forked':
      items.push({ kind: 'milestone', key, text: `Forked from “${event.title}”` })
      break
    case 'checkpoint.restored':
      items.push({ kind: 'milestone', key, text: 'Files restored to a checkpoint' })
      break
    case 'pull-request.saved':
      if (items.at(-1)?.kind === 'pull-request') items.pop()
      items.push({ kind: 'pull-request', key, pullRequest: event.pullRequest })
      break
  }
}

/** Goes above a reply that is still arriving, which would otherwise be cut in two. */
function interject(items: TranscriptItem[], key: number, text: string): void {
  const last = items.at(-1)
  const streaming = last && 'complete' in last && !last.complete
  items.splice(streaming ? -1 : items.length, 0, { kind: 'milestone', key, text })
}

function addReferences(items: TranscriptItem[], key: number, references: Reference[]): void {
  const last = items.at(-1)
  if (last?.kind === 'references')
    items[items.length - 1] = { ...last, references: [...last.references, ...references] }
  else items.push({ kind: 'references', key, references })
}

function charge(items: TranscriptItem[], [callId, ...inner]: string[], model: string, usage: Usage): void {
  if (callId === undefined) return
  updateTool(items, callId, (tool) => {
    const nested = [...(tool.nested ?? [])]
    charge(nested, inner, model, usage)
    return { nested, spent: addSpent(tool.spent, model, usage) }
  })
}

/** Each turn shows its plan once, as it last stood. */
function updatePlan(items: TranscriptItem[], key: number, plan: Plan): void {
  const index = items.findLastIndex(({ kind }) => kind === 'plan' || kind === 'user')
  const shown = items[index]
  if (shown?.kind === 'plan') {
    items[index] = { ...shown, plan }
  } else {
    completeStream(items)
    items.push({ kind: 'plan', key, plan })
  }
}

function stream(items: TranscriptItem[], kind: 'text' | 'reasoning', key: number, text: string): void {
  const last = items.at(-1)
  if (last?.kind === kind && !last.complete) {
    items[items.length - 1] = { ...last, text: last.text + text }
  } else {
    completeStream(items)
    items.push({ kind, key, text, complete: false })
  }
}

function revise(items: TranscriptItem[], key: number, parts: ReplyPart[]): void {
  const streamed = items.at(-1)
  if (streamed?.kind !== 'text' || streamed.complete) return
  items.pop()
  const { reasoning } = splitReasoning(streamed.text)
  if (reasoning) stream(items, 'reasoning', streamed.key, reasoning)
  if (replyText(parts)) stream(items, 'text', key, replyText(parts))
}

function completeStream(items: TranscriptItem[]): void {
  const last = items.at(-1)
  if (last?.kind === 'text' || last?.kind === 'reasoning')
    items[items.length - 1] = { ...last, complete: true }
}

function updateTool(
  items: TranscriptItem[],
  callId: string,
  change: (tool: ToolItem) => Partial<ToolItem>,
): void {
  const index = items.findLastIndex((item) => item.kind === 'tool' && item.callId === callId)
  const tool = items[index]
  if (tool?.kind === 'tool') items[index] = { ...tool, ...change(tool) }
}

function abandonRunningTools(items: TranscriptItem[]): void {
  items.forEach((item, index) => {
    if (item.kind === 'hook' && !item.ending)
      items[index] = {
        ...item,
        ending: { outcome: 'failed', message: 'It did not finish.', output: '', durationMs: 0 },
      }
    if (item.kind === 'tool' && !item.result) {
      const nested = item.nested && [...item.nested]
      if (nested) abandonRunningTools(nested)
      items[index] = {
        ...item,
        nested,
        result: { ok: false, output: item.liveOutput, note: 'Did not finish.' },
      }
    }
  })
}
