import { FileCode, FolderX, Search } from 'lucide-react'
import { lazy, Suspense, useEffect, useState } from 'react'
import type { Session } from '#shared/session.ts'
import { describeKeys } from '../../state/commands.ts'
import { openDialog } from '../../state/dialogs.ts'
import { useFileTabs } from '../../state/file-tabs.ts'
import { useWorkView } from '../../state/work-view.ts'
import { Button } from '../../ui/button.tsx'
import { EmptyState } from '../../ui/empty-state.tsx'
import { Segmented } from '../../ui/segmented.tsx'
import { Waiting } from '../../ui/waiting.tsx'
import { FileTabs } from './file-tabs.tsx'
import { ProblemList } from './problem-list.tsx'
import { TextSearch } from './text-search.tsx'
import { WorktreeTree } from './worktree-tree.tsx'

const FileEditor = lazy(() => import('./file-editor.tsx'))

export const QUICK_OPEN_KEYS = 'Mod+P'

export function FilesPanel({ session }: { session: Session }) {
  const { id } = session
  const { paths, active } = useFileTabs(id)
  const { searchFocus } = useWorkView(id)
  const [side, setSide] = useState<'tree' | 'search'>('tree')
  useEffect(() => void (searchFocus && setSide('search')), [searchFocus])
  if (!session.workspace.gitDir || session.workspace.displacement)
    return (
      <EmptyState icon={FolderX} title="No worktree">
        {session.status === 'archived'
          ? 'Unarchive the session to open its files.'
          : 'The files show here once the worktree is there.'}
      </EmptyState>
    )
  const quickOpen = () => openDialog({ name: 'quick-open', sessionId: id })
  return (
    <div className="@container h-full">
      <div className="flex h-full flex-col @xl:flex-row">
        <div className="flex h-2/5 shrink-0 flex-col border-b @xl:h-auto @xl:w-52 @xl:border-r @xl:border-b-0 @4xl:w-64">
          <div className="flex h-9 shrink-0 items-center justify-between pr-1 pl-2">
            <Segmented
              label="Side list"
              value={side}
              options={{ tree: 'Tree', search: 'Search' }}
              onChange={setSide}
            />
            <Button
              variant="quiet"
              aria-label="Go to a file"
              title={`Go to a file, ${describeKeys(QUICK_OPEN_KEYS)}`}
              onClick={quickOpen}
            >
              <Search size={13} />
            </Button>
          </div>
          {side === 'tree' ? <WorktreeTree id={id} active={active} /> : <TextSearch id={id} />}
        </div>
        <div className="flex min-h-0 min-w-0 flex-1 flex-col">
          {active ? (
            <>
              <FileTabs id={id} paths={paths} active={active} />
              <Suspense
                fallback={
                  <div data-awaiting-keys className="flex-1 p-4">
                    <Waiting>Loading the editor</Waiting>
                  </div>
                }
              >
                <FileEditor key={active} id={id} path={active} />
              </Suspense>
            </>
          ) : (
            <div className="min-h-0 flex-1">
              <EmptyState icon={FileCode} title="No file is open">
                <p>What you save here stays when you reject the agent's changes.</p>
                <Button onClick={quickOpen}>
                  Go to a file<kbd className="font-sans text-muted">{describeKeys(QUICK_OPEN_KEYS)}</kbd>
                </Button>
              </EmptyState>
            </div>
          )}
          <ProblemList id={id} paths={paths} />
        </div>
      </div>
    </div>
  )
}
