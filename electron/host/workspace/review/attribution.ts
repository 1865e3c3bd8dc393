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

/** Adjacent lines of a hunk, or the gap before a line where it removed some, followed back through the file's versions. */
interface Trace {
  line: number
  /** 0 for a gap. */
  count: number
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
  const lines = { line: after.start, count: after.count, makers }
  if (before.count === 0) return [lines]
  const gap = (line: number) => ({ line, count: 0, removed: before.count, beside: after.count > 0, makers })
  return after.count === 0 ? [gap(after.start)] : [gap(after.start), lines, gap(after.start + after.count)]
}

/** Credits `step` with the traces that its hunks explain, and renumbers the rest as they were before it. */
function stepBack(traces: Trace[], hunks: LinesHunk[], step: FileStep): Trace[] {
  const remaining: Trace[] = []
  let [next, shift] = [0, 0]
  /** The first hunk that ends after `line`. */
  function reach(line: number): LinesHunk | undefined {
    let hunk = hunks[next]
    for (; hunk && hunk.after.start + hunk.after.count <= line; hunk = hunks[++next])
      shift += hunk.before.count - hunk.after.count
    return hunk
  }
  function followLines({ line, count, makers }: Trace) {
    for (let start = line; start < line + count; ) {
      const after = reach(start)?.after
      if (after && after.start <= start) {
        makers.add(step)
        start = after.start + after.count
      } else {
        const end = Math.min(line + count, after?.start ?? Number.POSITIVE_INFINITY)
        remaining.push({ line: start + shift, count: end - start, makers })
        start = end
      }
    }
  }
  function followGap(gap: Trace, removed: number) {
    // A gap at a hunk's end still touches it.
    const hunk = reach(gap.line - 1)
    if (!hunk || hunk.after.start > gap.line) remaining.push({ ...gap, line: gap.line + shift })
    else {
      const explained = gap.beside && hunk.after.count > 0 ? 0 : hunk.before.count
      if (explained > 0) gap.makers.add(step)
      const line = hunk.before.start + (gap.line > hunk.after.start ? hunk.before.count : 0)
      if (removed > explained) remaining.push({ ...gap, line, removed: removed - explained })
    }
  }
  for (const trace of traces.sort((a, b) => a.line - b.line || a.count - b.count))
    if (trace.removed) followGap(trace, trace.removed)
    else followLines(trace)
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
