import { hash } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import type { Attribution } from '#shared/author.ts'
import type { Chat } from '#shared/chat.ts'
import { chatNameOf, chatsOf } from '#shared/chats.ts'
import type { Hunk, LinesHunk } from '#shared/review.ts'
import type { ComparedFile } from '../checkpoints/comparisons.ts'
import {
  authorOf,
  type FileState,
  type FileStep,
  fileHistory,
  readTransitions,
  type Transition,
} from '../checkpoints/history.ts'
import { isWhole } from './hunks.ts'
import type { ReviewState } from './state.ts'
import { linesOfStep } from './step-lines.ts'

/** A line of a hunk, or the gap before a line where it removed some, followed back through the file's versions. */
interface Trace {
  line: number
  /** For a gap, how many removed lines are still unaccounted for. */
  removed?: number
  /** The gap lies beside the hunk's own new lines, so only an outright removal there belongs to it. */
  beside?: boolean
  makers: Set<FileStep>
}

/** Following a file back takes time for each of its edits, and the same diff is asked for again and again. */
const followed = new LRUCache<string, FileStep[][]>({ max: 200 })

/** Tells who made each of a file's hunks, and in which turn. */
export function attributor(state: ReviewState, moments: FileState[]) {
  const own = state.log.get(state.trees.sessionId)
  const chats = chatsOf(state.log.get(own.partOf ?? own.id))
  const history = hash('sha1', JSON.stringify([own.id, moments.length, moments.at(-1)]))
  let transitions: Transition[] | undefined
  async function follow(file: ComparedFile, hunks: Hunk[]) {
    transitions ??= await readTransitions(state.trees.store, moments, 'canonicalTree')
    return findMakers(state, transitions, file, hunks)
  }
  return async (file: ComparedFile, hunks: Hunk[]): Promise<Attribution[][]> => {
    const key = hash('sha1', JSON.stringify([history, file, hunks]))
    const makers = followed.get(key) ?? (await follow(file, hunks))
    followed.set(key, makers)
    return makers.map((found) => {
      const authors = summarize(found, chats)
      return authors.length > 0 ? authors : [{ author: 'unknown', turn: 0 }]
    })
  }
}

async function findMakers(
  state: ReviewState,
  transitions: Transition[],
  file: ComparedFile,
  hunks: Hunk[],
): Promise<FileStep[][]> {
  const steps = [...fileHistory(transitions, file)]
  const makers = hunks.map((hunk) => new Set(hunk.kind === 'file' ? makersOfFileHunk(file, steps) : []))
  let traces = hunks.flatMap((hunk, index) =>
    hunk.kind === 'lines' ? tracesOf(hunk, makers[index] as Set<FileStep>) : [],
  )
  for (const [index, step] of steps.entries()) {
    if (traces.length === 0) break
    const lines = await linesOfStep(state, steps, index)
    if (!lines) for (const trace of traces) trace.makers.add(step)
    traces = lines ? stepBack(traces, lines, step) : []
  }
  // Two diffs can place the same removal a line apart. The file's latest author is then the best that is known.
  const latest = steps.filter(authorOf).slice(0, 1)
  return makers.map((found) => (found.size > 0 ? [...found] : latest))
}

function makersOfFileHunk(file: ComparedFile, steps: FileStep[]): FileStep[] {
  if (!file.after) return steps.slice(0, 1)
  if (isWhole(file)) return steps
  return steps.filter(([, { before, after }]) => before?.path !== after?.path || before?.mode !== after?.mode)
}

function tracesOf({ before, after }: LinesHunk, makers: Set<FileStep>): Trace[] {
  const lines = Array.from({ length: after.count }, (_, offset) => ({ line: after.start + offset, makers }))
  if (before.count === 0) return lines
  const gap = (line: number) => ({ line, removed: before.count, beside: after.count > 0, makers })
  return after.count === 0 ? [gap(after.start)] : [gap(after.start), ...lines, gap(after.start + after.count)]
}

/** Credits `step` with the traces that its hunks explain, and renumbers the rest as they were before it. */
function stepBack(traces: Trace[], hunks: LinesHunk[], step: FileStep): Trace[] {
  const remaining: Trace[] = []
  let [next, shift] = [0, 0]
  for (const trace of traces.sort((a, b) => a.line - b.line || Number(!a.removed) - Number(!b.removed))) {
    // A gap at a hunk's end still touches it; a line there does not.
    const isPassed = ({ after }: LinesHunk) =>
      after.start + after.count + (trace.removed ? 1 : 0) <= trace.line
    for (let passed = hunks[next]; passed && isPassed(passed); passed = hunks[++next])
      shift += passed.before.count - passed.after.count
    const hunk = hunks[next]
    if (!hunk || hunk.after.start > trace.line) {
      trace.line += shift
      remaining.push(trace)
    } else if (!trace.removed) trace.makers.add(step)
    else {
      const explained = trace.beside && hunk.after.count > 0 ? 0 : hunk.before.count
      if (explained > 0) trace.makers.add(step)
      const line = hunk.before.start + (trace.line > hunk.after.start ? hunk.before.count : 0)
      if (trace.removed > explained) remaining.push({ ...trace, line, removed: trace.removed - explained })
    }
  }
  return remaining
}

function summarize(steps: FileStep[], chats: Chat[]): Attribution[] {
  const found = new Map<string, Attribution>()
  for (const step of steps) {
    const [author, { turn, chat: id }] = [authorOf(step), step[0].moment]
    const chat = author === 'agent' && chats[1] && chatNameOf(chats.find((one) => one.id === id) ?? {})
    if (author) found.set(`${author} ${turn}`, { author, turn, ...(chat && { chat }) })
  }
  return [...found.values()].sort((a, b) => a.turn - b.turn || a.author.localeCompare(b.author))
}
