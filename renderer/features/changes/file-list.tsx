import { useEffect, useRef } from 'react'
import { Virtuoso, type VirtuosoHandle } from 'react-virtuoso'
import type { FileChange } from '#shared/review.ts'
import { classes } from '../../ui/classes.ts'
import { DiffStat } from '../../ui/code.tsx'

const ROW_PX = 26
const MOST_ROWS = 7.5

const marks = {
  added: { letter: 'A', look: 'text-accent' },
  modified: { letter: 'M', look: 'text-warn' },
  deleted: { letter: 'D', look: 'text-danger' },
  renamed: { letter: 'R', look: 'text-info' },
}

interface FileListProps {
  files: FileChange[]
  selected: string
  onSelect(path: string): void
}

export function FileList({ files, selected, onSelect }: FileListProps) {
  const list = useRef<VirtuosoHandle>(null)
  const index = files.findIndex(({ path }) => path === selected)
  useEffect(() => list.current?.scrollIntoView({ index }), [index])
  return (
    <Virtuoso
      ref={list}
      role="group"
      aria-label="Changed files"
      tabIndex={-1}
      className="mb-2 shrink-0"
      style={{ height: Math.min(files.length, MOST_ROWS) * ROW_PX }}
      fixedItemHeight={ROW_PX}
      data={files}
      computeItemKey={(_, file) => file.path}
      itemContent={(_, file) => {
        const slash = file.path.lastIndexOf('/')
        return (
          <div className="px-2">
            <button
              type="button"
              title={file.path}
              aria-current={file.path === selected}
              onClick={() => onSelect(file.path)}
              style={{ height: ROW_PX }}
              className="flex w-full items-center gap-2 rounded-md px-2 text-left text-xs -outline-offset-2 hover:bg-panel aria-[current=true]:bg-selected"
            >
              <span
                role="img"
                aria-label={file.status}
                className={classes('font-mono', marks[file.status].look)}
              >
                {marks[file.status].letter}
              </span>{' '}
              <span className="truncate text-[12.5px]">{file.path.slice(slash + 1)}</span>{' '}
              <span className="min-w-0 flex-1 truncate text-muted">
                {file.path.slice(0, Math.max(slash, 0))}
              </span>
              {file.pendingHunks === 0 && <span className="text-muted">accepted</span>} <DiffStat {...file} />
            </button>
          </div>
        )
      }}
    />
  )
}
