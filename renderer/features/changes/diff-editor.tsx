import { type ReactNode, use, useEffect, useRef, useState } from 'react'
import type { FileDiff, Hunk } from '#shared/review.ts'
import { asGitLines, hunksByModel } from './host-diff.ts'
import { HUNK_BAR_PX } from './hunk-bar.tsx'
import { colourNow, editor, loadLanguageOf } from './monaco.ts'

interface DiffEditorProps {
  diff: FileDiff
  content: Extract<FileDiff['content'], { kind: 'text' }>
  sideBySide: boolean
  currentHunk: number
  renderBar(hunk: Hunk, index: number): ReactNode
}

const options: editor.IStandaloneDiffEditorConstructionOptions = {
  readOnly: true,
  automaticLayout: true,
  fontFamily: '"JetBrains Mono Variable", monospace',
  fontSize: 12,
  lineHeight: 19,
  minimap: { enabled: false },
  hideUnchangedRegions: { enabled: true, contextLineCount: 3, minimumLineCount: 4 },
  scrollbar: { verticalScrollbarSize: 8, horizontalScrollbarSize: 8, useShadows: false },
  guides: { indentation: false },
  lineDecorationsWidth: 22,
  matchBrackets: 'never',
  useInlineViewWhenSpaceIsLimited: false,
  scrollBeyondLastLine: false,
  renderFinalNewline: 'off',
  renderOverviewRuler: false,
  overviewRulerLanes: 0,
  renderLineHighlight: 'none',
  renderGutterMenu: false,
  renderMarginRevertIcon: false,
  glyphMargin: false,
  lineNumbersMinChars: 4,
  unusualLineTerminators: 'off',
  tabFocusMode: true,
}

// Monaco forgets these whenever its options are updated.
const labels = { originalAriaLabel: 'Before', modifiedAriaLabel: 'After' }

/** Monaco leaves a gap above each hunk, and the hunk's bar is laid over that gap, across both sides. */
export default function DiffEditor({ diff, content, sideBySide, currentHunk, renderBar }: DiffEditorProps) {
  const language = use(loadLanguageOf(diff.path))
  const container = useRef<HTMLDivElement>(null)
  const [view, setView] = useState<editor.IStandaloneDiffEditor>()
  const [barTops, setBarTops] = useState<Record<number, number>>({})

  useEffect(() => setView(editor.createDiffEditor(container.current as HTMLElement, options)), [])

  useEffect(() => view?.updateOptions({ ...labels, renderSideBySide: sideBySide }), [view, sideBySide])

  useEffect(() => {
    if (!view) return
    const model = (text: string) => editor.createModel(asGitLines(text), language)
    const [original, modified] = [model(content.before), model(content.after)]
    colourNow(original)
    hunksByModel.set(modified, content.changed)
    view.setModel({ original, modified })
    setBarTops({})
    // Monaco reports every gap on each frame, those out of sight as far above the top.
    const visible: Record<number, number> = {}
    view.getModifiedEditor().changeViewZones((zones) => {
      diff.hunks.forEach((hunk, index) => {
        if (hunk.kind !== 'lines') return
        const onDomNodeTop = (top: number) => {
          if (top === visible[index] || (top < -HUNK_BAR_PX && !(index in visible))) return
          if (top < -HUNK_BAR_PX) delete visible[index]
          else visible[index] = top
          setBarTops({ ...visible })
        }
        zones.addZone({
          afterLineNumber: hunk.after.start - 1,
          ordinal: 0,
          heightInPx: HUNK_BAR_PX,
          domNode: document.createElement('div'),
          onDomNodeTop,
        })
      })
    })
    return () => {
      view.setModel(null)
      original.dispose()
      modified.dispose()
    }
  }, [view, diff, content, language])

  useEffect(() => {
    const hunk = diff.hunks[currentHunk]
    if (!view || hunk?.kind !== 'lines') return
    const reveal = () =>
      view
        .getModifiedEditor()
        .revealLinesInCenterIfOutsideViewport(
          Math.max(1, hunk.after.start - 1),
          hunk.after.start,
          editor.ScrollType.Immediate,
        )
    reveal()
    // Folding, which comes with the diff, moves the lines.
    const updated = view.onDidUpdateDiff(() => requestAnimationFrame(reveal))
    return () => updated.dispose()
  }, [view, diff, currentHunk])

  // Last, because the clean-ups above still use the editor.
  useEffect(() => () => view?.dispose(), [view])

  return (
    <div className="relative h-full overflow-clip">
      <div ref={container} className="h-full" />
      {diff.hunks.map(
        (hunk, index) =>
          index in barTops && (
            <div
              key={hunk.kind === 'lines' ? hunk.before.start : 0}
              style={{ top: barTops[index] }}
              className="absolute inset-x-0 z-10"
              onWheel={({ deltaY }) =>
                view?.getModifiedEditor().setScrollTop(view.getModifiedEditor().getScrollTop() + deltaY)
              }
            >
              {renderBar(hunk, index)}
            </div>
          ),
      )}
    </div>
  )
}
