import { ChevronDown, ChevronUp, X } from 'lucide-react'
import { useEffect, useMemo, useRef, useState } from 'react'
import { forSearch } from '#shared/words.ts'
import { useCommands } from '../../state/commands.ts'
import { IconButton } from '../../ui/icon-button.tsx'
import type { Row } from './rows.ts'

const ROW_SETTLING_MS = 300

function textOf(row: Row): string {
  if (row.kind === 'lookups') return row.tools.map(textOf).join('\n')
  if (row.kind === 'tool')
    return `${row.summary.subject}\n${row.result?.edit?.diff ?? row.result?.output ?? row.liveOutput}`
  return 'text' in row ? row.text : ''
}

function mark(within: HTMLElement, wanted: string): void {
  const ranges: Range[] = []
  const texts = document.createTreeWalker(within, NodeFilter.SHOW_TEXT)
  for (let node = texts.nextNode(); node; node = texts.nextNode()) {
    const text = forSearch(node.textContent ?? '')
    for (let at = text.indexOf(wanted); at !== -1; at = text.indexOf(wanted, at + wanted.length)) {
      const range = new Range()
      range.setStart(node, at)
      range.setEnd(node, at + wanted.length)
      ranges.push(range)
    }
  }
  CSS.highlights.set('found', new Highlight(...ranges))
}

/** `search` is undefined while the bar is closed. It starts from the latest row that has the words, and goes back. */
export function useFind(rows: Row[], scroller: HTMLElement | undefined) {
  const [search, setSearch] = useState<string>()
  const [chosen, setChosen] = useState<number>()
  const box = useRef<HTMLInputElement>(null)
  const wanted = forSearch(search ?? '')
  const keys = useMemo(
    () => (wanted ? rows.flatMap((row) => (forSearch(textOf(row)).includes(wanted) ? row.key : [])) : []),
    [rows, wanted],
  )
  const current = keys.find((key) => key === chosen) ?? keys.at(-1)
  const index = keys.indexOf(current ?? -1)
  function open() {
    setSearch(search ?? '')
    box.current?.select()
  }
  useCommands([{ title: 'Find in the conversation', keys: 'Mod+F', leavesEditors: true, run: open }])
  useEffect(() => {
    if (!wanted || !scroller) return
    const rowsChange = new MutationObserver(() => mark(scroller, wanted))
    rowsChange.observe(scroller, { childList: true, subtree: true })
    mark(scroller, wanted)
    return () => {
      rowsChange.disconnect()
      CSS.highlights.delete('found')
    }
  }, [wanted, scroller])

  // The list brings the row into sight, but a long one may have the words anywhere.
  // biome-ignore lint/correctness/useExhaustiveDependencies: once for each match
  useEffect(() => {
    if (!scroller) return
    const timer = setTimeout(() => {
      const ranges = [...(CSS.highlights.get('found') ?? [])] as Range[]
      const match = ranges.find(({ startContainer }) => startContainer.parentElement?.closest('[data-found]'))
      const top = (match?.getBoundingClientRect().top ?? 0) - scroller.getBoundingClientRect().top
      if (match) scroller.scrollBy(0, top - scroller.clientHeight / 2)
    }, ROW_SETTLING_MS)
    return () => clearTimeout(timer)
  }, [current, wanted, scroller])

  const step = (by: number) => setChosen(keys.at((index + by) % keys.length))
  const bar = search !== undefined && (
    <search className="absolute top-2 right-3 z-10 flex items-center rounded-lg border border-line-strong bg-card p-1 text-xs shadow-lg">
      <input
        ref={box}
        // biome-ignore lint/a11y/noAutofocus: the user has just asked for it
        autoFocus
        data-closes-on-escape
        aria-label="Find in the conversation"
        placeholder="Find"
        value={search}
        onChange={({ target }) => setSearch(target.value)}
        onKeyDown={({ key, shiftKey, nativeEvent }) => {
          if (nativeEvent.isComposing) return
          if (key === 'Enter') step(shiftKey ? 1 : -1)
          if (key === 'Escape') setSearch(undefined)
        }}
        className="w-28 bg-transparent px-2 outline-none"
      />
      <span role="status" className="px-1 whitespace-nowrap text-muted">
        {wanted && (keys.length > 0 ? `${index + 1} of ${keys.length}` : 'None')}
      </span>
      <IconButton icon={ChevronUp} label="Earlier match" onClick={() => step(-1)} />
      <IconButton icon={ChevronDown} label="Later match" onClick={() => step(1)} />
      <IconButton icon={X} label="Close the search" onClick={() => setSearch(undefined)} />
    </search>
  )
  return { bar, isFinding: wanted !== '', current }
}
