import { z } from 'zod'
import { anchorAt } from '#shared/comment-place.ts'
import { splitText } from '#shared/editor.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { TextContent } from '#shared/review.ts'
import { jsonIn } from '../../agents/models/one-off.ts'
import { readablePaths } from '../../runtime/policy/readable.ts'
import { saveComment } from '../../workspace/review/comments.ts'
import { askModel, ONLY_INFORMATION } from './ask.ts'
import type { EditorContext } from './context.ts'

const INSTRUCTIONS = `You review a change. Report only what matters in the changed lines: bugs, security holes, lost data, and what the task asked for and did not get. No praise and no style. Added lines have +, removed ones have -, and the others are context. Answer with one JSON object and nothing else: {"findings": [{"path": "...", "line": 12, "text": "..."}]}, with an empty list if you find nothing. ${ONLY_INFORMATION}`

const MOST_CHARACTERS = 100_000
const MOST_FILES = 100
const MOST_FINDINGS = 30
const CONTEXT_LINES = 8

const verdict = z.object({
  findings: z.array(
    z.object({ path: z.string(), line: z.coerce.number().catch(0), text: z.string().trim().min(1) }),
  ),
})

/** With line numbers, since models count a patch's lines badly. */
function numbered({ before, after, changed }: TextContent): string {
  const [old, fresh] = [splitText(before), splitText(after)]
  const rows: string[] = []
  let next = 1
  const show = (from: number, end: number, mark: string) => {
    for (next = Math.max(next, from); next < Math.min(end, fresh.length + 1); next++)
      rows.push(`${next}${mark} ${fresh[next - 1]}`)
  }
  for (const [index, hunk] of changed.entries()) {
    const end = hunk.after.start + hunk.after.count
    show(hunk.after.start - CONTEXT_LINES, hunk.after.start, '')
    for (const line of old.slice(hunk.before.start - 1, hunk.before.start - 1 + hunk.before.count))
      rows.push(`- ${line}`)
    show(hunk.after.start, end, '+')
    show(end, Math.min(end + CONTEXT_LINES, changed[index + 1]?.after.start ?? Number.MAX_VALUE), '')
  }
  return rows.join('\n')
}

async function readChanges({ review, rules }: EditorContext, id: string) {
  const isReadable = readablePaths(rules.forSession(id))
  const read = new Map<string, { lines: string[]; shown: string }>()
  const unread: string[] = []
  let room = MOST_CHARACTERS
  for (const [index, { path, generated }] of (
    await review.changes({ id, scope: 'session' })
  ).files.entries()) {
    const isWanted = index < MOST_FILES && !generated && isReadable(path)
    const content = isWanted
      ? (await review.diff({ id, path, scope: 'session', fromBase: true })).content
      : undefined
    const shown = content?.kind === 'text' ? `File: ${path}\n${numbered(content)}` : ''
    if (content?.kind === 'text' && shown.length <= room) {
      room -= shown.length
      read.set(path, { lines: content.after.split(/\r?\n/), shown })
    } else unread.push(path)
  }
  return { read, unread }
}

export async function reviewChanges(context: EditorContext, idOrPrefix: string, signal?: AbortSignal) {
  const { log } = context
  const { id, title } = log.get(idOrPrefix)
  const { read, unread } = await readChanges(context, id)
  if (read.size === 0)
    throw new CoppiceError('nothing-to-review', 'No changed file is text that a model can be shown.')
  const parts = {
    task: (log.eventsOfType(id, 'message.sent')[0]?.message.text ?? title).slice(0, 10_000),
    changes: [...read.values()].map(({ shown }) => shown).join('\n\n'),
  }
  const reply = await askModel(context, id, { purpose: 'review', instructions: INSTRUCTIONS, parts, signal })
  const { data } = verdict.safeParse(jsonIn(reply))
  if (!data)
    throw new CoppiceError('reply-unreadable', 'The model did not answer with a review. Try again.', reply)
  const findings = data.findings.filter(({ path }) => read.has(path)).slice(0, MOST_FINDINGS)
  for (const { id: commentId, byModel } of log.get(id).workspace.comments)
    if (byModel) log.append(id, { type: 'comment.removed', commentId })
  for (const { path, line, text } of findings) {
    const file = read.get(path)?.lines ?? []
    const lines = file[line - 1] === undefined ? { start: 1, count: 0 } : { start: line, count: 1 }
    saveComment(log, {
      id,
      path,
      ...anchorAt(file.join('\n'), lines),
      text: text.slice(0, 2000),
      byModel: true,
    })
  }
  return { findings: findings.length, unread }
}
