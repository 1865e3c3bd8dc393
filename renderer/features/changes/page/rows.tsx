import { createContext, Fragment, type ReactNode, use, useEffect, useRef, useState } from 'react'
import type { LineRange } from '#shared/review.ts'
import { classes } from '../../../ui/classes.ts'
import { Scroller } from '../../../ui/virtual-list.tsx'
import { ColouredLine, type Token } from '../../highlight/coloured-line.tsx'
import { useTokens } from '../../highlight/use-tokens.ts'
import { pairRows, type Row } from './blocks.ts'

export const ROW_PX = 20
const ROWS_AT_A_TIME = 40

export const DiffLayout = createContext({ sideBySide: false, wraps: true, ignoresWhitespace: false })

/** What a file adds to its rows. */
export interface RowExtras {
  path: string
  selection?: LineRange
  tokensOf?(row: Row): Token[] | undefined
  isMoved?(row: Row): boolean
  /** Such as comments. */
  above?(row: Row): ReactNode
  below?(line: number): ReactNode
}

/** Draws `children` only once they come near the screen. */
export function WhenNear({
  height,
  isWanted,
  children,
}: {
  height: number
  isWanted?: boolean
  children: ReactNode
}) {
  const scroller = use(Scroller)
  const place = useRef<HTMLDivElement>(null)
  const [isNear, setNear] = useState(false)
  if (isWanted && !isNear) setNear(true)
  useEffect(() => {
    if (!place.current) return
    const observer = new IntersectionObserver(
      (seen) => seen.some((one) => one.isIntersecting) && setNear(true),
      {
        root: scroller,
        rootMargin: '600px',
      },
    )
    observer.observe(place.current)
    return () => observer.disconnect()
  }, [scroller])
  return isNear ? children : <div ref={place} style={{ height }} />
}

export function Rows({ rows, ...extras }: RowExtras & { rows: Row[] }) {
  const { sideBySide } = use(DiffLayout)
  const lines = sideBySide ? pairRows(rows) : rows.map((row) => [row])
  return Array.from(
    { length: Math.ceil(lines.length / ROWS_AT_A_TIME) },
    (_, index) => index * ROWS_AT_A_TIME,
  ).map((start) => {
    const some = lines.slice(start, start + ROWS_AT_A_TIME)
    return (
      <WhenNear key={start} height={some.length * ROW_PX} isWanted={start === 0}>
        <Lines lines={some} {...extras} />
      </WhenNear>
    )
  })
}

/** Each side is coloured as the text that it is. */
function useSideTokens(rows: Row[], path: string): [Row, Token[] | undefined][] {
  const texts = rows.map(({ text }) => text)
  const tokens = useTokens(texts, { path })
  return rows.map((row, index) => [row, tokens[index]])
}

function Lines({ lines, ...extras }: RowExtras & { lines: (Row | undefined)[][] }) {
  const rows = [...new Set(extras.tokensOf ? [] : lines.flat())].filter((row) => row !== undefined)
  const tokens = new Map([
    ...useSideTokens(
      rows.filter(({ side }) => side === 'removed'),
      extras.path,
    ),
    ...useSideTokens(
      rows.filter(({ side }) => side !== 'removed'),
      extras.path,
    ),
  ])
  return lines.map((cells) => {
    const [first, after] = [cells.find(Boolean) as Row, cells.at(-1)?.after]
    return (
      <Fragment key={`${first.before} ${first.after}`}>
        {[...new Set(cells)].map((row) => row && extras.above?.(row))}
        <div className={cells.length > 1 ? 'grid grid-cols-2 divide-x' : undefined}>
          {[...cells.entries()].map(([column, row]) =>
            row ? (
              <Line
                key={column}
                row={row}
                tokens={extras.tokensOf?.(row) ?? tokens.get(row)}
                isOld={cells.length > 1 && column === 0}
                {...extras}
              />
            ) : (
              <div key={column} className="bg-panel" />
            ),
          )}
        </div>
        {after && extras.below?.(after)}
      </Fragment>
    )
  })
}

const looks = {
  removed: { sign: '−', wash: 'bg-danger-wash', mark: 'bg-danger/25' },
  added: { sign: '+', wash: 'bg-added-wash', mark: 'bg-accent/25' },
  same: { sign: '', wash: '', mark: '' },
}

function Line({
  row,
  tokens,
  isOld,
  selection,
  isMoved,
}: RowExtras & { row: Row; tokens?: Token[]; isOld: boolean }) {
  const { wraps, sideBySide } = use(DiffLayout)
  const { sign, wash, mark } = looks[row.side]
  const line = isOld ? undefined : row.after
  const isSelected = line && selection && line >= selection.start && line < selection.start + selection.count
  const hasMoved = isMoved?.(row)
  return (
    <div
      data-line={line}
      data-side={row.side}
      className={classes(
        'flex min-w-0 font-mono text-xs leading-5',
        isSelected ? 'bg-selected' : hasMoved ? 'bg-moved-wash' : wash,
      )}
    >
      <span
        data-number
        className={classes(
          'w-11 shrink-0 text-right text-muted select-none',
          !!line && 'cursor-pointer hover:text-ink',
        )}
      >
        {line ?? row.before}
      </span>
      <span className="w-5 shrink-0 text-center text-muted select-none">{sign}</span>
      <span
        className={classes(
          'min-h-5 pr-2 [tab-size:4]',
          wraps || sideBySide ? 'min-w-0 wrap-anywhere whitespace-pre-wrap' : 'whitespace-pre',
        )}
      >
        <ColouredLine
          text={row.text}
          tokens={tokens}
          marks={hasMoved ? undefined : row.marks}
          markLook={mark}
        />
      </span>
    </div>
  )
}
