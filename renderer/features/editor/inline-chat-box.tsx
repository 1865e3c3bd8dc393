import { Sparkles } from 'lucide-react'
import { KeyCode, KeyMod } from 'monaco-editor/editor.js'
import { type KeyboardEvent, useEffect, useRef, useState } from 'react'
import { describeKeys } from '../../state/commands.ts'
import { Button } from '../../ui/button.tsx'
import { isSubmitKey } from '../../ui/keys.ts'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { Waiting } from '../../ui/waiting.tsx'
import { Markdown } from '../markdown/markdown.tsx'
import { disposing, type Editing } from './editing.ts'
import { editor } from './monaco.ts'
import type { InlineChat } from './use-inline-chat.ts'

const GAP_PX = 12
const LINES_BELOW_PX = 80

/** Has Monaco leave a gap above a line as tall as the box, and says where that gap is. */
function useGap({ view, model }: Editing, line: number) {
  const box = useRef<HTMLDivElement>(null)
  const [top, setTop] = useState(0)
  const [height, setHeight] = useState(0)
  useEffect(() => {
    const sizes = new ResizeObserver(() => setHeight(box.current?.offsetHeight ?? 0))
    sizes.observe(box.current as HTMLElement)
    return () => sizes.disconnect()
  }, [])
  useEffect(() => {
    if (view.getModel() !== model) return
    let zone = ''
    view.changeViewZones((zones) => {
      zone = zones.addZone({
        afterLineNumber: line - 1,
        heightInPx: height + GAP_PX,
        ordinal: 1,
        domNode: document.createElement('div'),
        onDomNodeTop: setTop,
      })
    })
    const gapTop = line > 1 ? view.getBottomForLineNumber(line - 1) : 0
    const lowest = gapTop + height + LINES_BELOW_PX - view.getLayoutInfo().height
    view.setScrollTop(Math.min(gapTop, Math.max(view.getScrollTop(), lowest)), editor.ScrollType.Immediate)
    return () => void (view.getModel() === model && view.changeViewZones((zones) => zones.removeZone(zone)))
  }, [view, model, line, height])
  return { box, top: top + GAP_PX / 2 }
}

/** The box's keys also work while the caret is in the text. */
function useKeysInText({ view }: Editing, inline: InlineChat): void {
  const latest = useRef(inline)
  latest.current = inline
  useEffect(
    () =>
      disposing([
        view.addAction({
          id: 'coppice.acceptChat',
          label: 'Accept the proposed change',
          keybindings: [KeyMod.CtrlCmd | KeyCode.Enter],
          run: () => latest.current.accept(),
        }),
        view.addAction({
          id: 'coppice.closeChat',
          label: 'Close inline chat',
          keybindings: [KeyCode.Escape],
          keybindingContext: 'editorTextFocus && !inlineSuggestionVisible && !findWidgetVisible',
          run: () => latest.current.putAway(),
        }),
      ]),
    [view],
  )
}

export function InlineChatBox({ editing, inline }: { editing: Editing; inline: InlineChat }) {
  const { chat, start, hasChange, typed: text, setTyped } = inline
  const { wish, busy, after, explanation, problem } = chat ?? {}
  const { box, top } = useGap(editing, start ?? chat?.start ?? 1)
  useKeysInText(editing, inline)
  const input = useRef<HTMLInputElement>(null)
  // Each opening takes the focus. A box that is only there because it was left open does not.
  useEffect(() => void (inline.takeOpening() && input.current?.focus({ preventScroll: true })))
  function onKeyDown(event: KeyboardEvent) {
    if (event.key === 'Escape' && !event.nativeEvent.isComposing) inline.putAway()
    if (!isSubmitKey(event)) return
    if (event.ctrlKey || event.metaKey) inline.accept()
    else if (event.target === input.current && text.trim()) void inline.send({ instruction: text })
    else return
    event.preventDefault()
  }
  const asked = typeof wish === 'object' ? wish.instruction.split('\n')[0] : undefined
  const doing = wish === 'tests' ? 'Writing tests' : wish === 'explain' ? 'Explaining' : 'Writing'
  return (
    // biome-ignore lint/a11y/useSemanticElements: it is not a form's field set
    <div
      ref={box}
      role="group"
      aria-label="Inline chat"
      data-dismissable
      onKeyDown={onKeyDown}
      onWheel={({ deltaY }) => editing.view.setScrollTop(editing.view.getScrollTop() + deltaY)}
      style={{ top }}
      className="absolute right-4 left-3 z-20 max-w-2xl space-y-1.5 rounded-lg border border-line-strong bg-card p-1.5 text-xs shadow-lg"
    >
      <div className="flex items-center gap-1.5 pl-1">
        <Sparkles aria-hidden size={13} className="shrink-0 text-accent" />
        <input
          ref={input}
          aria-label="Describe the change"
          placeholder={after ? 'Ask for more' : 'Describe the change'}
          value={text}
          onChange={(event) => setTyped(event.target.value)}
          className="h-[26px] min-w-0 flex-1 bg-transparent text-sm outline-none"
        />
        <Button variant="quiet" onClick={inline.discard}>
          {after ? 'Discard' : busy ? 'Cancel' : 'Close'}
        </Button>
        {hasChange && (
          <Button variant="primary" title={describeKeys('Mod+Enter')} disabled={busy} onClick={inline.accept}>
            Accept
          </Button>
        )}
      </div>
      {explanation && (
        <div
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must be able to reach it
          tabIndex={0}
          onWheel={(event) => event.stopPropagation()}
          className="max-h-52 overflow-y-auto px-1 text-sm"
        >
          <Markdown text={explanation} />
        </div>
      )}
      <div className="px-1 empty:hidden">
        {!start ? (
          <p className="text-warn">These lines have changed since you asked. Select them again.</p>
        ) : busy ? (
          <Waiting>{doing}</Waiting>
        ) : (
          asked && (
            <p className="truncate text-muted">
              {after && !hasChange ? 'The model changed nothing.' : asked}
            </p>
          )
        )}
      </div>
      <ProblemNote problem={problem}>
        {wish && <Button onClick={() => inline.send(wish)}>Try again</Button>}
      </ProblemNote>
    </div>
  )
}
