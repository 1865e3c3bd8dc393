import { FilePlus } from 'lucide-react'
import { Dialog } from 'radix-ui'
import { useEffect, useState } from 'react'
import { closeDialog } from '../../state/dialogs.ts'
import { openFile, useFileTabs } from '../../state/file-tabs.ts'
import { useHostQuery } from '../../state/queries.ts'
import { Modal } from '../../ui/dialog.tsx'
import { isSubmitKey } from '../../ui/keys.ts'
import { Menu, MenuItem } from '../../ui/menu.tsx'
import { folderOf, nameOf } from '../../ui/paths.ts'
import { ProblemNote } from '../../ui/problem-note.tsx'

export function QuickOpen({ id }: { id: string }) {
  const [search, setSearch] = useState('')
  const [, query = '', line, column] = /^(?:\.\/)?(.*?)(?::(\d*)(?::(\d*))?:?)?$/s.exec(search.trim()) ?? []
  const { paths: open } = useFileTabs(id)
  const { data, problem, loading } = useHostQuery((api) =>
    api.files.find.queryOptions({ input: { id, query } }),
  )
  const [awaited, setAwaited] = useState(false)
  const found = query ? (data ?? []) : [...new Set([...open.toReversed(), ...(data ?? [])])]
  const isName = /^[^/](.*[^/])?$/.test(query) && !found.includes(query)
  function pick(path: string) {
    closeDialog()
    openFile(id, { path, line: Number(line) || undefined, column: Number(column) || undefined })
  }
  const best = found[0] ?? (isName ? query : undefined)
  const [moved, setMoved] = useState<{ among?: string[]; value: string }>()
  const ranked = {
    value: (moved?.among === data ? moved?.value : undefined) ?? found[0] ?? `/${query}`,
    onValueChange: (value: string) => setMoved(loading || !value ? undefined : { among: data, value }),
  }
  // Enter was pressed before the list had caught up with the keys.
  useEffect(() => {
    if (!awaited || loading) return
    setAwaited(false)
    if (best) pick(best)
  })
  return (
    <Modal onClose={closeDialog}>
      <Dialog.Title className="sr-only">Go to a file</Dialog.Title>
      <Dialog.Description className="sr-only">
        Type part of a name, and a colon and a number for a line.
      </Dialog.Description>
      <div
        onKeyDownCapture={(event) => {
          if (!loading || !isSubmitKey(event)) return
          event.stopPropagation()
          // The editor can have the focus before this key is done, and would take it as a new line.
          event.preventDefault()
          setAwaited(true)
        }}
      >
        <Menu ranked={ranked} label="Go to a file, or name a new one" search={search} onSearch={setSearch}>
          {found.map((path) => (
            <MenuItem
              key={path}
              id={path}
              label={nameOf(path)}
              hint={folderOf(path)}
              onSelect={() => pick(path)}
            />
          ))}
          {isName && !loading && (
            <MenuItem
              id={`/${query}`}
              label={query}
              hint="New or ignored file"
              icon={<FilePlus size={13} />}
              onSelect={() => pick(query)}
            />
          )}
        </Menu>
      </div>
      <ProblemNote problem={problem} />
    </Modal>
  )
}
