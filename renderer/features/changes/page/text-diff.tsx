import { type MouseEvent, type ReactNode, use, useMemo, useState } from 'react'
import { linesIn } from '#shared/line-diff.ts'
import { isNotebook } from '#shared/notebook.ts'
import type {
  FileDiff,
  HunkGroup,
  LineRange,
  LinesHunk,
  Move,
  ShownHunk,
  TextContent,
} from '#shared/review.ts'
import type { Session } from '#shared/session.ts'
import { count } from '#shared/words.ts'
import { startComment } from '../../comments/comment-drafts.ts'
import { CommentFormOnLine } from '../../comments/comment-form.tsx'
import { CommentStrip } from '../../comments/comment-strip.tsx'
import { usePlacedComments, usePlacedDrafts } from '../../comments/use-placed-comments.ts'
import { useTokens } from '../../highlight/use-tokens.ts'
import { ThreadView, usePlacedThreads } from '../../pull-request/threads.tsx'
import type { ChangesView } from '../use-changes.ts'
import { blocksOf, hunkRows, type Row, readable, splitText } from './blocks.ts'
import { byCell, readCells } from './cells.ts'
import { DiffLayout, ROW_PX, type RowExtras, Rows, WhenNear } from './rows.tsx'
import { moreLook } from './section-frame.tsx'

interface Props {
  session: Session
  view: ChangesView
  diff: FileDiff
  text: TextContent
  /** By the hunk's number. Such a hunk is left out until the user asks. */
  repeats: Map<number, HunkGroup>
  bar(hunk: ShownHunk): ReactNode
}

const BLOCKS_AT_FIRST = 9
const MOST_COLOURED_AT_ONCE = 30_000

const lineUnder = ({ target }: MouseEvent) =>
  Number((target as Element).closest<HTMLElement>('[data-line]')?.dataset.line)

function movesIn(moves: Move[], path: string): Pick<RowExtras, 'isMoved' | 'above'> {
  const own = moves.filter(({ from, to }) => from.path === path || to.path === path)
  function find({ side, before = 0, after = 0 }: Row) {
    const [end, line] = side === 'removed' ? (['from', before] as const) : (['to', after] as const)
    const move = own.find(
      (one) => one[end].path === path && line >= one[end].start && line < one[end].start + one.count,
    )
    return side !== 'same' && move ? { move, end, isFirst: line === move[end].start } : undefined
  }
  return {
    isMoved: (row) => find(row) !== undefined,
    above(row) {
      const found = find(row)
      if (!found?.isFirst) return null
      const other = found.end === 'from' ? found.move.to : found.move.from
      return (
        <p key={row.side} className="truncate bg-moved-wash pl-16 text-xs text-info">
          {count(found.move.count, 'line')} moved {found.end === 'from' ? 'to' : 'from'}{' '}
          {other.path === path ? 'line ' : `${other.path}:`}
          {other.start}, unchanged
        </p>
      )
    },
  }
}

/** Coloured from its start, a file's comments and strings that span lines come out right. A long one is coloured in pieces. */
function useFileTokens(
  path: string,
  text: TextContent,
  old: string[],
  fresh: string[],
): RowExtras['tokensOf'] {
  const fits = Math.max(text.before.length, text.after.length) < MOST_COLOURED_AT_ONCE
  const sides = useMemo(
    () => [old, fresh].map((lines) => (fits ? lines.map(readable) : [])),
    [fits, old, fresh],
  )
  const [before, after] = [useTokens(sides[0] ?? [], { path }), useTokens(sides[1] ?? [], { path })]
  return fits ? (row) => (row.after ? after[row.after - 1] : before[(row.before ?? 0) - 1]) : undefined
}

function sidesOf(path: string, text: TextContent) {
  const [before = '', after = ''] = [text.before, text.after].map((side) => side.replace(/^\uFEFF/, ''))
  if (!isNotebook(path))
    return {
      old: splitText(before),
      fresh: splitText(after),
      arrange: (rows: Row[], _above?: LineRange) => rows,
    }
  const [old, fresh] = [readCells(before), readCells(after)]
  return {
    old: old.lines,
    fresh: fresh.lines,
    arrange: (rows: Row[], above?: LineRange) => byCell(rows, old, fresh, above),
  }
}

const cellHeading = ({ heading, side }: Row) =>
  heading && (
    <p key={side} className="bg-raised pl-16 font-sans text-xs text-muted">
      {heading}
    </p>
  )

export function TextDiff({ session, view, diff, text, repeats, bar }: Props) {
  const { path, hunks } = diff
  const { old, fresh, arrange } = useMemo(() => sidesOf(path, text), [path, text])
  const [opened, setOpened] = useState<LineRange[]>([])
  const comments = usePlacedComments(session, path, text.after)
  const drafts = usePlacedDrafts(session, path, text.after)
  const threads = usePlacedThreads(session, path, text.after)
  const barred = useMemo(
    () => new Map(hunks.flatMap((hunk) => (hunk.kind === 'lines' ? [[hunk.after.start, hunk]] : []))),
    [hunks],
  )
  const blocks = useMemo(() => {
    const wanted = [...opened, ...[...comments, ...drafts, ...threads].map(({ place }) => place.lines)]
    return blocksOf(text.changed, fresh.length, wanted, ({ after }) =>
      repeats.has(barred.get(after.start)?.number ?? 0),
    )
  }, [text, fresh, opened, comments, drafts, threads, barred, repeats])
  // A notebook's cells are in several languages.
  const colouredAs = isNotebook(path) ? `${path}.txt` : path
  const tokensOf = useFileTokens(colouredAs, text, old, fresh)
  const isCurrent = view.file?.path === path
  const selection = view.selection?.path === path ? view.selection.lines : undefined
  const isBelow =
    (line: number) =>
    ({ afterLine }: { afterLine: number }) =>
      line === Math.min(fresh.length, afterLine)
  const commentsBelow = (line: number) => [
    ...threads
      .filter(isBelow(line))
      .map(({ thread }) => <ThreadView key={thread.id} inPlace session={session} thread={thread} />),
    ...comments.filter(isBelow(line)).map(({ one, place }) => (
      <CommentStrip
        key={one.id}
        comment={one}
        place={place}
        onEdit={() => {
          view.point(path)
          startComment({ ...one, id: session.id, commentId: one.id })
        }}
      />
    )),
    ...drafts
      .filter(isBelow(line))
      .map(({ one: { key } }) => (
        <CommentFormOnLine key={key} draftKey={key} path={path} text={text.after} />
      )),
  ]
  const extras: RowExtras = {
    path: colouredAs,
    selection,
    tokensOf,
    below: commentsBelow,
    ...(isNotebook(path)
      ? { above: cellHeading }
      : movesIn(diff.againstAccepted ? [] : (view.changes?.moves ?? []), path)),
  }

  function onClick(event: MouseEvent) {
    const line = lineUnder(event)
    if (!line || !(event.target as Element).matches('[data-number]')) return
    const from = (event.shiftKey && selection?.start) || line
    const isAgain = selection?.count === 1 && selection.start === line
    view.selectLines(
      path,
      isAgain ? undefined : { start: Math.min(from, line), count: Math.abs(line - from) + 1 },
    )
  }
  function onDoubleClick(event: MouseEvent) {
    const line = lineUnder(event)
    if (line && text.version && !(event.target as Element).matches('[data-number]'))
      view.openEditor({ path, line })
  }

  return (
    // biome-ignore lint/a11y: the keyboard has commands for both
    <div onClick={onClick} onDoubleClick={onDoubleClick}>
      {commentsBelow(0)}
      {blocks.map((block, index) => {
        const { kind, after } = block
        const key = `${kind} ${after.start}`
        if (kind === 'gap')
          return (
            <button
              key={key}
              type="button"
              className={moreLook}
              onClick={() => setOpened([...opened, after])}
            >
              {count(after.count, 'hidden line')}
              {block.repeats > 0 && `, with ${count(block.repeats, 'repeated change')}`}
            </button>
          )
        const hunk = kind === 'hunk' ? barred.get(after.start) : undefined
        const above = blocks[index - 1]?.kind === 'gap' ? undefined : blocks[index - 1]?.after
        const isWanted =
          index < BLOCKS_AT_FIRST ||
          (isCurrent && hunk !== undefined && hunks.indexOf(hunk) === view.hunkIndex)
        return (
          <WhenNear
            key={key}
            isWanted={isWanted}
            height={(after.count + (hunk ? hunk.before.count + 1.5 : 0)) * ROW_PX}
          >
            {kind === 'hunk' ? (
              <div
                data-hunk
                className={
                  isCurrent && hunk && hunks.indexOf(hunk) === view.hunkIndex
                    ? 'relative after:absolute after:inset-y-0 after:left-0 after:w-0.5 after:bg-accent'
                    : undefined
                }
              >
                {hunk && bar(hunk)}
                <HunkRows hunk={block.hunk} {...{ old, fresh, arrange, shownAbove: above }} {...extras} />
              </div>
            ) : (
              <Rows
                {...extras}
                rows={arrange(
                  linesIn(fresh, after).map((line, offset) => ({
                    side: 'same',
                    text: readable(line),
                    before: block.before + offset,
                    after: after.start + offset,
                  })),
                  above,
                )}
              />
            )}
          </WhenNear>
        )
      })}
    </div>
  )
}

function HunkRows({
  hunk,
  old,
  fresh,
  arrange,
  shownAbove,
  ...extras
}: RowExtras & ReturnType<typeof sidesOf> & { hunk: LinesHunk; shownAbove?: LineRange }) {
  const { ignoresWhitespace } = use(DiffLayout)
  const rows = useMemo(
    () =>
      arrange(
        hunkRows(hunk, linesIn(old, hunk.before), linesIn(fresh, hunk.after), ignoresWhitespace),
        shownAbove,
      ),
    [hunk, old, fresh, arrange, shownAbove, ignoresWhitespace],
  )
  return <Rows rows={rows} {...extras} />
}
