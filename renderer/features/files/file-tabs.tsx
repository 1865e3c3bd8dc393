import { X } from 'lucide-react'
import { useCommands } from '../../state/commands.ts'
import { useDraftKeys } from '../../state/drafts.ts'
import { closeFile, fileDraftsOf, openFile } from '../../state/file-tabs.ts'
import { classes } from '../../ui/classes.ts'
import { nameOf } from '../../ui/paths.ts'
import { discardDraft } from '../drafts/discard.ts'

async function close(id: string, path: string): Promise<void> {
  const { dropDocument } = await import('./documents.ts')
  closeFile(id, path)
  await dropDocument(id, path)
  discardDraft(fileDraftsOf(id) + path, `Closed ${nameOf(path)}, and discarded your edit.`, () =>
    openFile(id, { path }),
  )
}

const reveal = (tab: HTMLElement | null) => tab?.scrollIntoView({ block: 'nearest', inline: 'nearest' })

export function FileTabs({ id, paths, active }: { id: string; paths: string[]; active: string }) {
  const unsaved = useDraftKeys(fileDraftsOf(id))
  const next = paths[(paths.indexOf(active) + 1) % paths.length] ?? active
  useCommands([
    { title: 'Close this file', run: () => close(id, active) },
    next !== active && { title: 'Next open file', run: () => openFile(id, { path: next }) },
  ])
  const labelOf = (path: string) =>
    paths.some((other) => other !== path && nameOf(other) === nameOf(path))
      ? path.split('/').slice(-2).join('/')
      : nameOf(path)
  return (
    <ul
      aria-label="Open files"
      className="flex h-9 shrink-0 overflow-x-auto border-b bg-panel text-xs [scrollbar-width:none]"
    >
      {paths.map((path) => (
        <li
          key={path}
          ref={path === active ? reveal : undefined}
          onAuxClick={({ button }) => button === 1 && close(id, path)}
          className={classes(
            'flex shrink-0 items-center border-r pr-1',
            path === active ? 'bg-canvas' : 'text-muted',
          )}
        >
          <button
            type="button"
            title={path}
            aria-current={path === active}
            onClick={() => openFile(id, { path })}
            className="flex h-full max-w-56 items-center gap-1.5 pr-1 pl-3 -outline-offset-2 hover:text-ink"
          >
            <span className="truncate">{labelOf(path)}</span>
            {unsaved.includes(path) && (
              <span role="img" aria-label="unsaved" className="size-1.5 shrink-0 rounded-full bg-warn" />
            )}
          </button>
          <button
            type="button"
            aria-label={`Close ${labelOf(path)}`}
            onClick={() => close(id, path)}
            className="grid size-6 place-items-center rounded text-muted hover:bg-raised hover:text-ink"
          >
            <X size={12} />
          </button>
        </li>
      ))}
    </ul>
  )
}
