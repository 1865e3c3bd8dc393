import { use, useEffect, useLayoutEffect, useRef, useState } from 'react'
import type { LineRange, TextContent } from '#shared/review.ts'
import { useTheme } from '../../state/theme.ts'
import { EditorAids } from '../editor/editor-aids.tsx'
import { asGitLines, hunksByModel } from '../editor/host-diff.ts'
import { reloading, replaceText, selectedLines } from '../editor/line-edits.ts'
import { colourNow, commonOptions, editor, loadLanguageOf } from '../editor/monaco.ts'
import { type Inset, Insets } from './insets.tsx'
import type { EditorRequest } from './use-changes.ts'
import type { FileEdit } from './use-file-edit.ts'

interface DiffEditorProps {
  sessionId: string
  path: string
  content: TextContent
  edit: FileEdit
  sideBySide: boolean
  insets: Inset[]
  /** Kept in sight whenever it changes. */
  currentLine?: number
  onSelect(lines?: LineRange): void
  request?: EditorRequest
}

const options: editor.IStandaloneDiffEditorConstructionOptions = {
  ...commonOptions,
  guides: { indentation: false },
  lineDecorationsWidth: 22,
  matchBrackets: 'never',
  useInlineViewWhenSpaceIsLimited: false,
  renderFinalNewline: 'off',
  renderOverviewRuler: false,
  overviewRulerLanes: 0,
  renderLineHighlight: 'none',
  renderGutterMenu: false,
  renderMarginRevertIcon: false,
}

// Monaco forgets these whenever its options are updated.
const labels = { originalAriaLabel: 'Before', modifiedAriaLabel: 'After' }

// Monaco builds every fold, and inline every removed line, at once. Side by side it builds only what is in sight.
const MOST_REMOVED_LINES_INLINE = 2000
const MOST_HUNKS_FOLDED = 150
const LINES_UNDER_BAR_PX = 120

/** The bar lies above the hunk's removed lines, which may be many, so showing the line itself is not enough. */
function revealBarAbove(working: editor.ICodeEditor, line: number): void {
  const top = line > 1 ? working.getBottomForLineNumber(line - 1) : 0
  const { height } = working.getLayoutInfo()
  const offset = top - working.getScrollTop()
  if (offset < 0 || offset > height - LINES_UNDER_BAR_PX)
    working.setScrollTop(top - height / 4, editor.ScrollType.Immediate)
}

export default function DiffEditor(props: DiffEditorProps) {
  const { path, edit, insets, currentLine } = props
  const editing = edit.text !== undefined
  // The text is never swapped under the user's hands. What changes meanwhile is merged when they save.
  const shown = useRef(props.content)
  if (!edit.isAheadOfDiff) shown.current = props.content
  const content = shown.current
  const removed = content.changed.reduce((total, { before }) => total + before.count, 0)
  const folding = content.changed.length <= MOST_HUNKS_FOLDED
  const sideBySide = props.sideBySide || !folding || removed > MOST_REMOVED_LINES_INLINE
  const language = use(loadLanguageOf(path))
  const theme = useTheme()
  const container = useRef<HTMLDivElement>(null)
  const [view, setView] = useState<editor.IStandaloneDiffEditor>()
  const [model, setModel] = useState<editor.ITextModel>()
  const latest = useRef(props)
  latest.current = props
  const left = useRef<{ place: editor.IDiffEditorViewState | null; focused: boolean }>(undefined)

  useEffect(() => setView(editor.createDiffEditor(container.current as HTMLElement, options)), [])

  // Tab passes through the diff until the user is writing in it.
  useEffect(
    () =>
      view?.updateOptions({
        ...labels,
        renderSideBySide: sideBySide,
        hideUnchangedRegions: { enabled: folding, contextLineCount: 3, minimumLineCount: 4 },
        readOnly: !edit.editable,
        tabFocusMode: !editing,
      }),
    [view, sideBySide, folding, edit.editable, editing],
  )

  // biome-ignore lint/correctness/useExhaustiveDependencies: a discard or a new theme also builds the diff again
  useLayoutEffect(() => {
    if (!view) return
    const original = editor.createModel(asGitLines(content.before), language)
    const modified = editor.createModel(asGitLines(content.after), language)
    const unedited = modified.getValue()
    const draft = latest.current.edit.text
    if (draft === undefined) hunksByModel.set(modified, content.changed)
    else modified.setValue(draft)
    modified.onDidChangeContent(() => {
      const text = modified.getValue()
      if (text === unedited) hunksByModel.set(modified, content.changed)
      else hunksByModel.delete(modified)
      if (!reloading.has(modified)) latest.current.edit.change(text === unedited ? undefined : text)
    })
    colourNow(original)
    view.setModel({ original, modified })
    if (left.current?.place) view.restoreViewState(left.current.place)
    // A new model loses the focus, and the user's next letters would be taken for commands.
    if (left.current?.focused) view.getModifiedEditor().focus()
    setModel(modified)
    return () => {
      left.current = { place: view.saveViewState(), focused: view.getModifiedEditor().hasTextFocus() }
      view.setModel(null)
      original.dispose()
      modified.dispose()
    }
  }, [view, content, language, edit.discards, theme])

  // The draft also changes in another window, and comes back when the session is unarchived.
  useLayoutEffect(() => {
    const draft = edit.text === undefined ? undefined : latest.current.edit.latestText()
    if (model && !model.isDisposed() && draft !== undefined && draft !== model.getValue())
      replaceText(model, draft.replaceAll('\r\n', '\n'))
  }, [model, edit.text])

  useEffect(() => {
    const working = view?.getModifiedEditor()
    const listeners = [
      working?.onDidChangeCursorSelection(() => latest.current.onSelect(selectedLines(working))),
      // Lines picked by their numbers are for commenting on, so the next key is a command and not typing.
      working?.onMouseUp(({ target }) => {
        if (target.type === editor.MouseTargetType.GUTTER_LINE_NUMBERS)
          (document.activeElement as HTMLElement).blur()
      }),
    ]
    return () => {
      for (const listener of listeners) listener?.dispose()
    }
  }, [view])

  const { line: caretLine, chats } = props.request ?? {}
  useEffect(() => {
    const working = view?.getModifiedEditor()
    if (!working || !caretLine) return
    working.setPosition({ lineNumber: caretLine, column: Number.MAX_SAFE_INTEGER })
    working.revealLineInCenter(caretLine, editor.ScrollType.Immediate)
    working.focus()
  }, [view, caretLine])

  useEffect(() => {
    const working = view?.getModifiedEditor()
    if (!view || !working || !currentLine || working.hasTextFocus()) return
    working.setPosition({ lineNumber: currentLine, column: 1 })
    const reveal = () => revealBarAbove(working, currentLine)
    reveal()
    // Folds and bars arrive later and move the lines, so the hunk is held in sight until the user takes over.
    let frame = 0
    const again = () => {
      cancelAnimationFrame(frame)
      frame = requestAnimationFrame(reveal)
    }
    const listeners = [working.onDidContentSizeChange(again), working.onDidLayoutChange(again)]
    const holding = new AbortController()
    const letGo = () => {
      holding.abort()
      cancelAnimationFrame(frame)
      for (const listener of listeners) listener.dispose()
    }
    for (const input of ['wheel', 'pointerdown', 'focusin'])
      container.current?.parentElement?.addEventListener(input, letGo, {
        capture: true,
        signal: holding.signal,
      })
    return letGo
  }, [view, currentLine])

  // Last, because the clean-ups above still use the editor.
  useEffect(() => () => view?.dispose(), [view])

  return (
    <div data-editable={edit.editable || undefined} className="relative flex h-full flex-col overflow-clip">
      <div ref={container} className="min-h-0 flex-1" />
      {view && model && <Insets view={view.getModifiedEditor()} model={model} insets={insets} />}
      {view && model && edit.editable && (
        <EditorAids
          id={props.sessionId}
          path={path}
          view={view.getModifiedEditor()}
          model={model}
          opensChat={chats}
        />
      )}
    </div>
  )
}
