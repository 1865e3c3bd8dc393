import { useEffect, useMemo, useRef, useState } from 'react'
import { Virtuoso, type VirtuosoHandle } from 'react-virtuoso'
import type { FileChange } from '#shared/review.ts'
import { count } from '#shared/words.ts'
import { Chevron } from '../../ui/chevron.tsx'
import { classes } from '../../ui/classes.ts'
import { DiffStat } from '../../ui/code.tsx'
import { treeRows } from './file-tree.ts'

const ROW_PX = 24
const INDENT_PX = 14
const MOST_ROWS = 8.5

const marks = {
  added: { letter: 'A', look: 'text-accent' },
  modified: { letter: 'M', look: 'text-warn' },
  deleted: { letter: 'D', look: 'text-danger' },
  renamed: { letter: 'R', look: 'text-info' },
}

interface FileListProps {
  /** In tree order. */
  files: FileChange[]
  selected: string
  unsaved: string[]
  /** Whether a file with nothing pending has been accepted, which a narrower scope cannot tell. */
  marksAccepted: boolean
  onSelect(path: string): void
}

export function FileList({ files, selected, unsaved, marksAccepted, onSelect }: FileListProps) {
  const list = useRef<VirtuosoHandle>(null)
  const [closed, setClosed] = useState(new Set<string>())
  const rows = useMemo(() => treeRows(files, closed), [files, closed])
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
  return (
    <Virtuoso
      ref={list}
      role="group"
      aria-label="Changed files"
      tabIndex={-1}
      className="mb-2 max-h-[max(84px,calc(100vh-640px))] shrink-0"
      style={{ height: Math.min(rows.length, MOST_ROWS) * ROW_PX }}
      fixedItemHeight={ROW_PX}
      data={rows}
      computeItemKey={(_, row) => row.path}
      itemContent={(_, row) => (
        <div className="px-2">
          <button
            type="button"
            title={row.path}
            aria-current={row.path === selected}
            aria-expanded={row.file ? undefined : !closed.has(row.path)}
            onClick={() => (row.file ? onSelect(row.path) : toggle(row.path))}
            style={{ height: ROW_PX, paddingLeft: 8 + row.depth * INDENT_PX }}
            className="flex w-full items-center gap-2 rounded-md pr-2 text-left text-xs -outline-offset-2 hover:bg-panel aria-[current=true]:bg-selected"
          >
            {row.file ? (
              <FileRow
                name={row.name}
                file={row.file}
                note={
                  unsaved.includes(row.path)
                    ? 'unsaved'
                    : marksAccepted && row.file.pendingHunks === 0
                      ? 'accepted'
                      : undefined
                }
              />
            ) : (
              <>
                <Chevron open={!closed.has(row.path)} className="-mx-0.5" />
                <span className="min-w-0 flex-1 truncate text-muted">{row.name}</span>{' '}
                <span className="shrink-0 text-muted">{count(row.files, 'file')}</span>{' '}
                {closed.has(row.path) && <DiffStat {...row} />}
              </>
            )}
          </button>
        </div>
      )}
    />
  )
}

function FileRow({ name, file, note }: { name: string; file: FileChange; note?: 'unsaved' | 'accepted' }) {
  const { letter, look } = marks[file.status]
  const notes = [file.generated && 'generated', note]
  return (
    <>
      <span role="img" aria-label={file.status} className={classes('w-2 shrink-0 font-mono', look)}>
        {letter}
      </span>{' '}
      <span className={classes('min-w-0 flex-1 truncate text-[12.5px]', file.generated && 'text-muted')}>
        {name}
      </span>{' '}
      <span className={classes('shrink-0', note === 'unsaved' ? 'text-warn' : 'text-muted')}>
        {notes.filter(Boolean).join(' · ')}
      </span>{' '}
      <DiffStat {...file} />
    </>
  )
}
