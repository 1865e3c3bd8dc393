import type { editor } from 'monaco-editor/editor.js'
import { type ReactNode, useEffect, useState } from 'react'

/** Something of ours that lies between two lines of the working side. */
export interface Inset {
  key: string
  afterLine: number
  height: number
  render(): ReactNode
}

/** Monaco leaves a gap for each inset, and those in sight are laid over their gaps, across both sides. */
export function Insets({
  view,
  model,
  insets,
}: {
  view: editor.ICodeEditor
  model: editor.ITextModel
  insets: Inset[]
}) {
  const [tops, setTops] = useState<Record<string, number>>({})
  const layout = JSON.stringify(insets.map(({ key, afterLine, height }) => [key, afterLine, height]))
  useEffect(() => {
    if (view.getModel() !== model) return
    const visible: Record<string, number> = {}
    const ids: string[] = []
    setTops({})
    view.changeViewZones((zones) => {
      for (const [key, afterLineNumber, heightInPx] of JSON.parse(layout) as [string, number, number][]) {
        // Monaco reports every gap on each frame, those out of sight as far above the top.
        const onDomNodeTop = (top: number) => {
          if (top === visible[key] || (top < -heightInPx && !(key in visible))) return
          if (top < -heightInPx) delete visible[key]
          else visible[key] = top
          setTops({ ...visible })
        }
        ids.push(
          zones.addZone({
            afterLineNumber,
            heightInPx,
            ordinal: 0,
            domNode: document.createElement('div'),
            onDomNodeTop,
          }),
        )
      }
    })
    return () => {
      if (view.getModel() === model) view.changeViewZones((zones) => ids.map((id) => zones.removeZone(id)))
    }
  }, [view, model, layout])
  return insets.map(
    ({ key, render }) =>
      key in tops && (
        <div
          key={key}
          style={{ top: tops[key] }}
          className="absolute inset-x-0 z-10"
          onWheel={({ deltaY }) => view.setScrollTop(view.getScrollTop() + deltaY)}
        >
          {render()}
        </div>
      ),
  )
}
