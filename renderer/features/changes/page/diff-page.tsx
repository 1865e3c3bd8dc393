import { type ReactNode, use, useEffect, useRef, useState } from 'react'
import { Virtuoso, type VirtuosoHandle } from 'react-virtuoso'
import type { FileChange } from '#shared/review.ts'
import type { Session } from '#shared/session.ts'
import { useCommands } from '../../../state/commands.ts'
import { useWorkView } from '../../../state/work-view.ts'
import { Scroller } from '../../../ui/virtual-list.tsx'
import type { ChangesView } from '../use-changes.ts'
import type { Decisions } from '../use-decisions.ts'
import { useFileActions } from '../use-file-actions.ts'
import { currentMarker, indexAtTop, isCurrentInSight, useScrolledTo } from './current.ts'
import { FileSection } from './file-section.tsx'
import { GroupSection } from './group-section.tsx'
import { DiffLayout } from './rows.tsx'

interface Props {
  session: Session
  view: ChangesView
  decisions: Decisions
  /** They scroll away with the first file. */
  notes: ReactNode
}

const components = {
  Header: ({ context }: { context: ReactNode }) => context,
  Footer: () => <div className="h-28" />,
}

const ROOM_ABOVE_PX = 110
const ROOM_BELOW_PX = 160
/** Diffs that load meanwhile move it, so it is held in sight for this long, or until the user scrolls. */
const HOLD_MS = 1500

/** All of the files as one page. */
export function DiffPage({ session, view, decisions, notes }: Props) {
  const list = useRef<VirtuosoHandle>(null)
  const [scroller, setScroller] = useState<HTMLElement | null>(null)
  const [layout, { isFull }] = [use(DiffLayout), useWorkView(session.id)]
  const index = view.sections.findIndex(({ key }) => key === view.section?.key)
  const latest = useRef(index)
  latest.current = index

  // biome-ignore lint/correctness/useExhaustiveDependencies: these are the moments to bring the cursor into sight
  useEffect(() => {
    if (!scroller || view.cursor.stays) return
    const holding = new AbortController()
    const until = performance.now() + HOLD_MS
    function hold() {
      if (!scroller || holding.signal.aborted || performance.now() > until) return
      const marker = currentMarker()
      const top = (marker?.getBoundingClientRect().top ?? 0) - scroller.getBoundingClientRect().top
      if (!marker)
        list.current?.scrollIntoView({ index: latest.current, calculateViewLocation: ifOutOfSight })
      else if (top < (marker.matches('header') ? 0 : 34) || top > scroller.clientHeight - ROOM_BELOW_PX)
        scroller.scrollBy(0, top - ROOM_ABOVE_PX)
      requestAnimationFrame(hold)
    }
    hold()
    for (const input of ['wheel', 'pointerdown', 'touchstart', 'keydown'])
      scroller.addEventListener(input, () => holding.abort(), { signal: holding.signal, passive: true })
    return () => holding.abort()
  }, [scroller, view.cursor, view.diff === undefined, layout, isFull])

  // biome-ignore lint/correctness/useExhaustiveDependencies: the rail goes back to the cursor when that moves
  useEffect(() => () => useScrolledTo.setState(undefined, true), [view.cursor])
  return (
    <Scroller value={scroller}>
      <Virtuoso
        ref={list}
        role="group"
        aria-label="Diffs"
        className="-outline-offset-2"
        data={view.sections}
        onScroll={({ currentTarget }) =>
          useScrolledTo.setState(
            isCurrentInSight() ? undefined : view.sections[indexAtTop(currentTarget)]?.key,
            true,
          )
        }
        context={notes}
        components={components}
        defaultItemHeight={180}
        increaseViewportBy={500}
        scrollerRef={(element) => element instanceof HTMLElement && setScroller(element)}
        computeItemKey={(_, { key }) => key}
        itemContent={(_, section) =>
          section.group ? (
            <GroupSection group={section.group} view={view} decisions={decisions} />
          ) : (
            <FileSection {...{ session, section, view, decisions }} />
          )
        }
      />
      {view.file && <FileKeys id={session.id} view={view} file={view.file} />}
    </Scroller>
  )
}

const ifOutOfSight: NonNullable<Parameters<VirtuosoHandle['scrollIntoView']>[0]['calculateViewLocation']> = (
  at,
) =>
  at.itemBottom <= at.viewportTop || at.itemTop >= at.viewportBottom - ROOM_BELOW_PX
    ? { ...at.locationParams, align: 'start' }
    : null

function FileKeys({ id, view, file }: { id: string; view: ChangesView; file: FileChange }) {
  const { path } = file
  const { place } = useFileActions(
    id,
    view,
    file,
    view.selection?.path === path ? view.selection.lines : undefined,
  )
  const isEditable = view.diff?.content.kind === 'text' && view.diff.content.version !== undefined
  useCommands([
    isEditable && {
      title: 'Edit this file here',
      keys: 'I',
      inReview: true,
      run: () => view.openEditor(place),
    },
    isEditable && {
      title: 'Inline chat',
      keys: 'Mod+I',
      run: () => view.openEditor({ ...place, chats: true }),
    },
  ])
  return null
}
