import { PassThrough } from 'node:stream'
import type { DocumentLines } from '#shared/contract/editor.ts'
import type { OneOff } from '../../agents/models/one-off.ts'
import { askModel, excerptOf, ONLY_INFORMATION } from './ask.ts'
import type { EditorContext } from './context.ts'

const REWRITE = `You edit code in place. Answer with one fenced code block that takes the place of the selection, and nothing else. It holds whole lines, indented as they are to stand in the file, and nothing from before or after the selection. With no selection, it is put between the two. Change only what the request needs. If the code has a fence in it, use a longer one. If the request is a question, or cannot be met, answer in words and with no fenced block. ${ONLY_INFORMATION}`

const EXPLAIN = `You explain the selected code to a developer who is reviewing it. In a few short paragraphs of Markdown, say what it does and anything surprising about it. ${ONLY_INFORMATION}`

async function* streamed(context: EditorContext, id: string, request: OneOff): AsyncGenerator<string> {
  const pieces = new PassThrough({ encoding: 'utf8' })
  const onText: OneOff['onText'] = (kind, text) => kind === 'text' && pieces.write(text)
  askModel(context, id, { ...request, purpose: 'editor', onText }).then(
    () => pieces.end(),
    (error) => pieces.destroy(error),
  )
  yield* pieces
}

export async function* rewriteLines(
  context: EditorContext,
  { instruction, ...target }: DocumentLines & { instruction: string },
  signal?: AbortSignal,
) {
  const parts = { ...(await excerptOf(context, target)), request: instruction }
  yield* streamed(context, target.id, { instructions: REWRITE, parts, signal })
}

export async function* explainLines(context: EditorContext, target: DocumentLines, signal?: AbortSignal) {
  yield* streamed(context, target.id, {
    instructions: EXPLAIN,
    parts: await excerptOf(context, target),
    signal,
  })
}
