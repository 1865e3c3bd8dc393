import { useEffect, useMemo, useRef } from 'react'
import { Virtuoso, type VirtuosoHandle } from 'react-virtuoso'
import type { FolderEntry } from '#shared/editor.ts'
import { openFile } from '../../state/file-tabs.ts'
import { getPreference, setPreference, usePreference } from '../../state/preferences.ts'
import { useHostQuery } from '../../state/queries.ts'
import { Chevron } from '../../ui/chevron.tsx'
import { folderOf, nameOf } from '../../ui/paths.ts'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { Waiting } from '../../ui/waiting.tsx'
import { ROW_PX, rowLook } from './rows.ts'

const INDENT_PX = 12

const parse = (stored: string): string[] => JSON.parse(stored || '[]')

function visibleRows(entries: FolderEntry[], open: string[]): FolderEntry[] {
  const byFolder = new Map<string, FolderEntry[]>(['', ...open].map((folder) => [folder, []]))
  for (const entry of entries) byFolder.get(folderOf(entry.path))?.push(entry)
  const under = (folder: string): FolderEntry[] =>
    (byFolder.get(folder) ?? []).flatMap((entry) => [entry, ...under(entry.path)])
  return under('')
}

export function WorktreeTree({ id, active = '' }: { id: string; active?: string }) {
  const key = `folders.session.${id}`
  const [stored, keep] = usePreference(key)
  const open = useMemo(() => parse(stored), [stored])
  const { data, problem } = useHostQuery(
    (api) => api.files.list.queryOptions({ input: { id, folders: ['', ...open] } }),
    { followsDisk: true },
  )
  const rows = useMemo(() => visibleRows(data ?? [], open), [data, open])
  const list = useRef<VirtuosoHandle>(null)
  const index = rows.findIndex(({ path }) => path === active)
  const isListed = index !== -1
  useEffect(() => {
    const above = [...active.matchAll(/\//g)].map((slash) => active.slice(0, slash.index))
    if (above[0]) setPreference(key, JSON.stringify([...new Set([...parse(getPreference(key)), ...above])]))
  }, [key, active])
  // biome-ignore lint/correctness/useExhaustiveDependencies: opening a folder above it must not scroll
  useEffect(() => void (isListed && list.current?.scrollIntoView({ index })), [active, isListed])
  const toggle = (folder: string) =>
    keep(JSON.stringify(open.includes(folder) ? open.filter((one) => one !== folder) : [...open, folder]))
  if (!data)
    return (
      <div className="p-2 text-xs">
        {problem ? <ProblemNote problem={problem} /> : <Waiting>Listing</Waiting>}
      </div>
    )
  return (
    <Virtuoso
      ref={list}
      role="group"
      aria-label="Worktree"
      tabIndex={-1}
      className="min-h-0 flex-1"
      fixedItemHeight={ROW_PX}
      data={rows}
      computeItemKey={(_, { path }) => path}
      itemContent={(_, { path, isFolder }) => (
        <button
          type="button"
          title={path}
          aria-current={path === active}
          aria-expanded={isFolder ? open.includes(path) : undefined}
          onClick={() => (isFolder ? toggle(path) : openFile(id, { path }))}
          style={{ paddingLeft: path.split('/').length * INDENT_PX - 4 }}
          className={rowLook}
        >
          <Chevron open={open.includes(path)} className={isFolder ? undefined : 'invisible'} />
          <span className="truncate">{nameOf(path)}</span>
        </button>
      )}
    />
  )
}
