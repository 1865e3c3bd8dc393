import { type IPosition, KeyCode } from 'monaco-editor/editor.js'
import { useEffect, useState } from 'react'
import type { Replacement } from '#shared/editor.ts'
import { type Problem, toProblem } from '#shared/problem.ts'
import { host, useOverview } from '../../state/host-state.ts'
import { rest } from '../../ui/rest.ts'
import { disposing, documentAt, type Editing } from './editing.ts'
import { applyReplacement, reloading, textOf } from './line-edits.ts'
import { languages } from './monaco.ts'
import { useProposal } from './use-proposal.ts'

const GHOST_REST_MS = 250
const NEXT_EDIT_REST_MS = 800
/** How many pauses in typing back the recent edits go. */
const REMEMBERED_PAUSES = 5

type Report = (problem?: Problem) => void

/** Asks once typing has rested. Whatever aborts `signal` cancels the request, and nothing ever waits for it. */
async function afterRest<Answer>(
  milliseconds: number,
  signal: AbortSignal,
  report: Report,
  ask: () => Promise<Answer>,
): Promise<Answer | undefined> {
  await Promise.race([
    rest(milliseconds, signal),
    new Promise((resolve) => signal.addEventListener('abort', resolve)),
  ])
  try {
    signal.throwIfAborted()
    const answer = await ask()
    signal.throwIfAborted()
    report()
    return answer
  } catch (error) {
    if (!signal.aborted) report(toProblem(error))
    return undefined
  }
}

export function useGhostText(editing: Editing, report: Report): void {
  const { inline } = useOverview().suggestions
  useEffect(() => {
    const { view, model } = editing
    if (!inline) return
    let request = new AbortController()
    const cancel = () => request.abort()
    return disposing([
      { dispose: cancel },
      view.onDidBlurEditorText(cancel),
      languages.registerInlineCompletionsProvider('*', {
        async provideInlineCompletions(asked, position, _context, token) {
          if (asked !== model) return undefined
          cancel()
          const own = new AbortController()
          request = own
          const listeners = [
            token.onCancellationRequested(() => own.abort()),
            model.onDidChangeContent(() => own.abort()),
          ]
          const insertText = await afterRest(GHOST_REST_MS, own.signal, report, () =>
            host().assist.suggest(documentAt(editing, position), { signal: own.signal }),
          ).finally(disposing(listeners))
          const { lineNumber, column } = position
          const range = {
            startLineNumber: lineNumber,
            startColumn: column,
            endLineNumber: lineNumber,
            endColumn: column,
          }
          return { items: insertText ? [{ insertText, range }] : [] }
        },
        disposeInlineCompletions() {},
      }),
    ])
  }, [editing, inline, report])
}

const isAt = ({ start, before }: Replacement, caret: IPosition | null) =>
  caret !== null && caret.lineNumber >= start && caret.lineNumber < start + before.length

/** The edit on offer, and whether Tab would now accept it or jump to it. */
export function useNextEdit(editing: Editing, report: Report) {
  const { view, model } = editing
  const { nextEdit } = useOverview().suggestions
  const [edit, setEdit] = useState<Replacement>()
  const [caret, setCaret] = useState<IPosition | null>(null)
  useProposal(editing, edit)

  useEffect(() => {
    if (!nextEdit || model.isDisposed()) return
    let texts = [textOf(model)]
    let request = new AbortController()
    const forget = () => {
      request.abort()
      setEdit(undefined)
    }
    const predict = async ({ signal }: AbortController) => {
      const predicted = await afterRest(NEXT_EDIT_REST_MS, signal, report, () => {
        const at = documentAt(editing, view.getPosition() ?? { lineNumber: 1, column: 1 })
        texts = [...texts.slice(-REMEMBERED_PAUSES), at.text]
        return host().assist.predictEdit({ ...at, earlier: texts[0] ?? '' }, { signal })
      })
      if (!predicted) return
      setCaret(view.getPosition())
      setEdit(predicted)
    }
    return disposing([
      { dispose: forget },
      view.onDidBlurEditorText(forget),
      model.onDidChangeContent(() => {
        forget()
        request = new AbortController()
        if (reloading.has(model)) texts = [textOf(model)]
        else void predict(request)
      }),
    ])
  }, [editing, view, model, nextEdit, report])

  useEffect(() => {
    if (!edit) return
    // Ghost text under the caret has the first claim on these keys.
    const keybindingContext = 'editorTextFocus && !inlineSuggestionVisible && !editorHasSelection'
    return disposing([
      view.onDidChangeCursorPosition(({ position }) => setCaret(position)),
      view.addAction({
        id: 'coppice.nextEdit',
        label: 'Go to the next edit, or accept it',
        keybindings: [KeyCode.Tab],
        keybindingContext,
        run() {
          const isAccepted = isAt(edit, view.getPosition())
          if (isAccepted) applyReplacement(model, edit)
          const lineNumber = Math.min(edit.start, model.getLineCount())
          view.setPosition({
            lineNumber,
            column: isAccepted
              ? model.getLineMaxColumn(lineNumber)
              : model.getLineFirstNonWhitespaceColumn(lineNumber) || 1,
          })
          view.revealLineInCenterIfOutsideViewport(lineNumber)
        },
      }),
      view.addAction({
        id: 'coppice.dismissEdit',
        label: 'Dismiss the next edit',
        keybindings: [KeyCode.Escape],
        keybindingContext,
        run: () => setEdit(undefined),
      }),
    ])
  }, [view, model, edit])

  return edit && { line: edit.start, isHere: isAt(edit, caret) }
}
