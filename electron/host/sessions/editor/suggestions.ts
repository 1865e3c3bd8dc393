// These requests are made unasked, as the user types. They carry one file's text and nothing else.

import { createPatch } from 'diff'
import { z } from 'zod'
import { replyText } from '#shared/chat.ts'
import type { DocumentPosition } from '#shared/contract/editor.ts'
import { type Replacement, unfenced } from '#shared/editor.ts'
import { CoppiceError } from '#shared/problem.ts'
import { lineAt, today } from '#shared/words.ts'
import { jsonIn, type OneOff, requestOnce } from '../../agents/models/one-off.ts'
import { maskSecrets } from '../../base/secrets/mask.ts'
import { holdsSecrets } from '../../base/secrets/secret-files.ts'
import { sensitivity } from '../../runtime/policy/sensitive-files.ts'
import { ONLY_INFORMATION, requireShowable } from './ask.ts'
import type { EditorContext } from './context.ts'
import { knownFiles } from './finding.ts'

const COMPLETE = `You complete code. Answer with one fenced code block that holds only the text to insert at ‸, exactly as it is to be typed: a few lines at most, and nothing that is already there. Leave the block empty if nothing is needed. ${ONLY_INFORMATION}`

const PREDICT = `From a developer's recent edits, you predict their next edit elsewhere in the file, such as another use of a name that they changed. Answer with one JSON object and nothing else: {"line": 12, "before": "whole lines as they now are", "after": "what they become"}, or {} if no edit plainly follows. ${ONLY_INFORMATION}`

const PREFIX = 6000
const SUFFIX = 2000
const LINES_AROUND = 200
const MOST_CHARACTERS = 30_000
const TIMEOUT_MS = 30_000

const prediction = z.object({ line: z.coerce.number().catch(0), before: z.string(), after: z.string() })

/** The model to ask, once it is known that this file may be sent and the day's cap allows it. */
async function modelFor(
  context: EditorContext,
  { id, path }: DocumentPosition,
  setting: 'coppice.suggestions.model' | 'coppice.suggestions.nextEditModel',
): Promise<string> {
  const { settings, rules, spending } = context
  const model = settings.get(setting)
  if (!model) throw new CoppiceError('no-model', `These suggestions are off until ${setting} names a model.`)
  const { workspace, file, real } = await requireShowable(context, id, path)
  const isIgnored = async () =>
    !(await knownFiles(context, workspace)).includes(real) &&
    (await workspace.worktree.git(['check-ignore', '-q', '--', `./${real}`], { okCodes: [0, 1, 128] }))
      .exitCode !== 1
  if ([path, real].some(holdsSecrets) || sensitivity(file, rules.forSession(id)) || (await isIgnored()))
    throw new CoppiceError('file-withheld', `${path} counts as sensitive, so it is not sent for suggestions.`)
  const cap = settings.get('coppice.limits.dailyDollars')
  if (cap && context.providers.cost(spending.ofDay(today())) >= cap)
    throw new CoppiceError(
      'cap-reached',
      "Suggestions rest, as today's spending has reached coppice.limits.dailyDollars.",
    )
  return model
}

/** It counts in the day's spending. A session's log would be flooded by it. */
async function ask({ providers, spending }: EditorContext, model: string, request: OneOff): Promise<string> {
  const { parts, usage } = await requestOnce(providers, model, request, fetch)
  spending.add(model, usage)
  return replyText(parts)
}

const limited = (signal?: AbortSignal) =>
  AbortSignal.any([signal ?? [], AbortSignal.timeout(TIMEOUT_MS)].flat())

export async function suggestText(
  context: EditorContext,
  at: DocumentPosition,
  signal?: AbortSignal,
): Promise<string> {
  const model = await modelFor(context, at, 'coppice.suggestions.model')
  const { path, text, line, column } = at
  const offset = text.split('\n', line - 1).reduce((total, above) => total + above.length + 1, column - 1)
  const prefix = maskSecrets(text.slice(0, offset)).slice(-PREFIX)
  const suffix = maskSecrets(text.slice(offset)).slice(0, SUFFIX)
  const filled = await context.infill.fill(
    await context.providers.resolve(model),
    { prefix, suffix },
    limited(signal),
  )
  if (filled) {
    context.spending.add(model, filled.usage)
    return filled.text.trimEnd()
  }
  const parts = { path, code: `${prefix}‸${suffix}` }
  const said = unfenced(
    await ask(context, model, { instructions: COMPLETE, parts, signal: limited(signal) }),
  ).trimEnd()
  // Chat models tend to say the whole line again.
  const typed = prefix.slice(prefix.lastIndexOf('\n') + 1).trimStart()
  return said.trimStart().startsWith(typed) && typed ? said.trimStart().slice(typed.length) : said
}

export async function predictEdit(
  context: EditorContext,
  at: DocumentPosition & { earlier: string },
  signal?: AbortSignal,
): Promise<Replacement | undefined> {
  const model = await modelFor(context, at, 'coppice.suggestions.nextEditModel')
  const patch = createPatch(at.path, at.earlier, at.text, '', '', { context: 2, maxEditLength: 200 })
  if (!patch?.includes('\n@@')) return undefined
  const lines = at.text.split('\n')
  const from = Math.max(0, at.line - LINES_AROUND)
  const parts = {
    path: at.path,
    recent_edits: patch.slice(patch.indexOf('\n@@') + 1).slice(0, PREFIX),
    file: lines
      .slice(from, at.line + LINES_AROUND)
      .map((line, index) => `${from + index + 1}|${line}`)
      .join('\n')
      .slice(0, MOST_CHARACTERS),
  }
  const { data } = prediction.safeParse(
    jsonIn(await ask(context, model, { instructions: PREDICT, parts, signal: limited(signal) })),
  )
  if (!data?.before.trim() || data.before === data.after) return undefined
  // By its text, since a model's line numbers are often out.
  const starts = [...at.text.matchAll(new RegExp(RegExp.escape(data.before), 'g'))]
    .slice(0, 100)
    .map(({ index }) => ({
      index,
      line: lineAt(at.text, index),
    }))
  const [nearest] = starts.sort((a, b) => Math.abs(a.line - data.line) - Math.abs(b.line - data.line))
  if (!nearest) return undefined
  const before = lines.slice(
    nearest.line - 1,
    nearest.line - 1 + data.before.replace(/\n$/, '').split('\n').length,
  )
  const changed = `${before.join('\n')}\n`.replace(data.before, () => data.after).replace(/\n$/, '')
  return { start: nearest.line, before, after: changed ? changed.split('\n') : [] }
}
