import { ArrowDown } from 'lucide-react'
import { useEffect, useMemo, useRef, useState } from 'react'
import type { VirtuosoHandle } from 'react-virtuoso'
import { Virtuoso } from 'react-virtuoso'
import type { Session } from '#shared/session.ts'
import { useRemote } from '../../state/host-state.ts'
import { useSubscription } from '../../state/use-subscription.ts'
import { Button } from '../../ui/button.tsx'
import { classes } from '../../ui/classes.ts'
import { Loading } from '../../ui/loading.tsx'
import { useFind } from './find-bar.tsx'
import { toRows } from './rows.ts'
import { TranscriptEnd } from './transcript-end.tsx'
import { TranscriptRow } from './transcript-row.tsx'
import { useFollowing } from './use-following.ts'
import { useTranscript } from './use-transcript.ts'

/** Earlier rows are numbered down from here, which lets the list keep its place as they arrive. */
const FIRST_ROW = 10_000_000
const ROWS_AHEAD = 20

const column = 'mx-auto max-w-3xl px-4'

const components = {
  Header: () => <div className="h-2" />,
  Footer: ({ context }: { context: Session }) => (
    <div className={`${column} space-y-3 pt-1.5 pb-3`}>
      <TranscriptEnd session={context} />
    </div>
  ),
}

export function Transcript({ session }: { session: Session }) {
  const { loaded, loadEarlier } = useTranscript(session.id, session.chat)
  const { items, openedAt = 1, startsAt = 1 } = loaded ?? {}
  const latestRows = useMemo(() => {
    const all = toRows(items ?? [])
    // How the latest turn ended is told below the list, together with the ways on.
    return all.at(-1)?.kind === 'ending' && session.outcome ? all.slice(0, -1) : all
  }, [items, session.outcome])
  const [scroller, setScroller] = useState<HTMLElement>()
  const { away, movingUp, toEnd, leave, onGrowth } = useFollowing(scroller)
  // The list takes growth during a move up for rows above, and would jump by that much. So new output waits.
  const shown = useRef(latestRows)
  if (!movingUp || shown.current[0]?.key !== latestRows[0]?.key) shown.current = latestRows
  const rows = shown.current
  const firstIndex = FIRST_ROW - rows.filter(({ key }) => key < openedAt).length
  const [topIndex, setTopIndex] = useState(FIRST_ROW)
  const list = useRef<VirtuosoHandle>(null)
  const find = useFind(rows, scroller)
  // biome-ignore lint/correctness/useExhaustiveDependencies: only when the match, or what is above it, changes
  useEffect(() => {
    if (find.current === undefined) return
    leave()
    list.current?.scrollToIndex({ index: rows.findIndex(({ key }) => key === find.current), align: 'center' })
  }, [find.current, startsAt])
  const wantsEarlier =
    find.isFinding || rows.length < ROWS_AHEAD || (away && topIndex - firstIndex < ROWS_AHEAD)
  useSubscription(`${wantsEarlier} ${startsAt}`, async () => {
    if (wantsEarlier) await loadEarlier()
  })
  const isOffline = useRemote(session.machine)?.problem !== undefined
  return (
    <div className="relative min-h-0 flex-1">
      {items ? (
        <Virtuoso
          ref={list}
          role="log"
          aria-label="Transcript"
          className="-outline-offset-2"
          data={rows}
          firstItemIndex={firstIndex}
          rangeChanged={({ startIndex }) => setTopIndex(startIndex)}
          context={session}
          components={components}
          computeItemKey={(_, row) => row.key}
          increaseViewportBy={1200}
          scrollerRef={(element) => element instanceof HTMLElement && setScroller(element)}
          totalListHeightChanged={onGrowth}
          itemContent={(_, row) => (
            <div
              data-found={row.key === find.current || undefined}
              className={classes(
                column,
                'py-1.5',
                row.key === find.current && 'shadow-[inset_2px_0_var(--warn)]',
              )}
            >
              <TranscriptRow row={row} sessionId={session.id} />
            </div>
          )}
        />
      ) : (
        <Loading>
          {isOffline ? `Waiting for the link to ${session.machine}` : 'Loading the conversation'}
        </Loading>
      )}
      {find.bar}
      {away && (
        <Button className="absolute bottom-2 left-1/2 -translate-x-1/2 shadow-lg" onClick={toEnd}>
          <ArrowDown aria-hidden size={12} />
          Latest
        </Button>
      )}
    </div>
  )
}
