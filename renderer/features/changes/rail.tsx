import { Check, TriangleAlert } from 'lucide-react'
import { useEffect, useMemo, useRef, useState } from 'react'
import { Virtuoso, type VirtuosoHandle } from 'react-virtuoso'
import { type FileChange, flagWords, type HunkGroup, nameGroup } from '#shared/review.ts'
import { count } from '#shared/words.ts'
import { Chevron } from '../../ui/chevron.tsx'
import { classes } from '../../ui/classes.ts'
import { DiffStat } from '../../ui/code.tsx'
import { nameOf } from '../../ui/paths.ts'
import { type TreeRow, treeRows } from './file-tree.ts'
import { useScrolledTo } from './page/current.ts'
import type { ChangesView } from './use-changes.ts'

const ROW_PX = 24
const INDENT_PX = 8

type RailRow =
  | (TreeRow & { heading?: undefined; group?: undefined })
  | { path: string; heading: string; group?: undefined }
  | { path: string; heading?: undefined; group: HunkGroup }

const headed = (heading: string, rows: RailRow[]): RailRow[] =>
  rows[0] ? [{ path: `//${heading}`, heading }, ...rows] : []

/** The page's contents, in its order. */
export function Rail({ view }: { view: ChangesView }) {
  const { sections, unsaved, scope, select } = view
  const selected = useScrolledTo() ?? view.section?.key ?? ''
  const list = useRef<VirtuosoHandle>(null)
  const [closed, setClosed] = useState(new Set<string>())
  const rows = useMemo((): RailRow[] => {
    const files = sections.flatMap(({ file }) => file ?? [])
    const flagged = files.flatMap((file) =>
      file.flags ? { path: file.path, name: nameOf(file.path), depth: 0, file } : [],
    )
    const others = treeRows(
      files.filter(({ flags }) => !flags),
      closed,
    )
    return [
      ...headed('Worth a look', flagged),
      ...(flagged[0] ? headed('Other files', others) : others),
      ...headed(
        'Repeated',
        sections.flatMap(({ key, group }) => (group ? { path: key, group } : [])),
      ),
    ]
  }, [sections, closed])
  const index = rows.findIndex(({ path }) => path === selected)
  const toggle = (folder: string) =>
    setClosed(new Set(closed.has(folder) ? [...closed].filter((one) => one !== folder) : [...closed, folder]))

  useEffect(
    () => setClosed((folders) => new Set([...folders].filter((folder) => !selected.startsWith(folder)))),
    [selected],
  )
  useEffect(() => {
    // A row that new ones have pushed down can be scrolled to only once the list has grown.
    const frame = requestAnimationFrame(() => index !== -1 && list.current?.scrollIntoView({ index }))
    return () => cancelAnimationFrame(frame)
  }, [index])

  function draw(row: RailRow) {
    if (row.heading !== undefined)
      return <h3 className="h-6 px-3.5 pt-1.5 text-xs text-muted">{row.heading}</h3>
    const isFolder = !row.group && !row.file
    return (
      <div className="px-1.5">
        <button
          type="button"
          title={row.group ? nameGroup(row.group) : row.path}
          aria-current={row.path === selected}
          aria-expanded={isFolder ? !closed.has(row.path) : undefined}
          onClick={() => (isFolder ? toggle(row.path) : select(row.path))}
          style={{ height: ROW_PX, paddingLeft: 8 + (row.group ? 0 : row.depth) * INDENT_PX }}
          className="flex w-full items-center gap-1.5 rounded-md pr-1.5 text-left text-xs -outline-offset-2 hover:bg-raised aria-[current=true]:bg-selected"
        >
          {row.group ? (
            <>
              <span className="flex-1 truncate">{nameGroup(row.group)}</span>{' '}
              <span className="text-muted">{row.group.hunks.length}</span>
            </>
          ) : row.file ? (
            <FileRow
              name={row.name}
              file={row.file}
              isUnsaved={unsaved.includes(row.path)}
              isAccepted={scope === 'session' && row.file.pendingHunks === 0}
            />
          ) : (
            <>
              <Chevron open={!closed.has(row.path)} className="-mx-0.5" />
              <span className="flex-1 truncate text-muted">{row.name}</span>{' '}
              <span className="sr-only">{count(row.files, 'file')}</span>{' '}
              {closed.has(row.path) && <DiffStat {...row} />}
            </>
          )}
        </button>
      </div>
    )
  }
  return (
    <Virtuoso
      ref={list}
      role="group"
      aria-label="Changed files"
      tabIndex={-1}
      className="flex-1"
      fixedItemHeight={ROW_PX}
      data={rows}
      computeItemKey={(_, row) => row.path}
      itemContent={(_, row) => draw(row)}
    />
  )
}

function FileRow({
  name,
  file,
  isUnsaved,
  isAccepted,
}: {
  name: string
  file: FileChange
  isUnsaved: boolean
  isAccepted: boolean
}) {
  const [flag] = file.flags ?? []
  return (
    <>
      <span
        className={classes(
          'flex-1 truncate',
          (file.generated || isAccepted) && 'text-muted',
          file.status === 'deleted' && 'line-through',
        )}
      >
        {name}
      </span>{' '}
      {isUnsaved ? (
        <span className="text-warn">unsaved</span>
      ) : isAccepted ? (
        <>
          <Check aria-hidden size={12} className="shrink-0 text-accent" />
          <span className="sr-only">accepted</span>
        </>
      ) : flag ? (
        <TriangleAlert
          role="img"
          aria-label={flagWords[flag.kind]}
          size={12}
          className="shrink-0 text-warn"
        />
      ) : (
        <DiffStat {...file} />
      )}
    </>
  )
}
