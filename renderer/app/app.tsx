import { SearchX, Unplug } from 'lucide-react'
import { type ReactNode, useEffect } from 'react'
import { ComparePage } from '../features/attempts/compare-page.tsx'
import { useAttention } from '../features/attention/use-attention.ts'
import { AutomationsPage } from '../features/automations/automations-page.tsx'
import { Board } from '../features/board/board.tsx'
import { useFollowingCollisions } from '../features/collisions/use-collisions.ts'
import { CustomizePage } from '../features/customize/customize-page.tsx'
import { useFileOpener } from '../features/files/use-file-opener.ts'
import { MachinePicker } from '../features/remotes/machine-picker.tsx'
import { ReviewQueue } from '../features/session/review-queue.tsx'
import { SessionView } from '../features/session/session-view.tsx'
import { SideBySide } from '../features/session/side-by-side.tsx'
import { openFolder } from '../features/setup/choose-repository.ts'
import { useHost, useMachine } from '../state/host-state.ts'
import { pickMachine } from '../state/machine.ts'
import { aloneSession } from '../state/own-window.ts'
import { links, useRoute } from '../state/route.ts'
import { onOpenFolder, shell } from '../state/shell.ts'
import { useWorkView } from '../state/work-view.ts'
import { classes } from '../ui/classes.ts'
import { EmptyState } from '../ui/empty-state.tsx'
import { FileOpeners } from '../ui/file-link.tsx'
import { showFailure, Toasts } from '../ui/toasts.tsx'
import { Waiting } from '../ui/waiting.tsx'
import { Banners, HostProblem } from './banners.tsx'
import { Dialogs } from './dialogs.tsx'
import { useDropping } from './dropping.ts'
import { QuitDialog } from './quit-dialog.tsx'
import { SettingsFrame } from './settings-frame.tsx'
import { useShortcuts } from './shortcuts.ts'
import { Sidebar } from './sidebar.tsx'

export function App() {
  const loaded = useHost(({ overview, sessions }) => overview !== undefined && sessions !== undefined)
  const failed = useHost(({ problem }) => problem !== undefined)
  if (loaded)
    return (
      <InSession>
        <Frame />
      </InSession>
    )
  return (
    <main className="grid h-full place-items-center">
      {failed ? (
        <EmptyState icon={Unplug} title="Coppice is not connected">
          <div className="pt-2 text-left text-ink">
            <HostProblem />
          </div>
        </EmptyState>
      ) : (
        <Waiting>Starting Coppice</Waiting>
      )}
    </main>
  )
}

/** Around the dialogs too, as they name the session's files. */
function InSession({ children }: { children: ReactNode }) {
  const { sessionId = '' } = useRoute()
  return (
    <FileOpeners value={useFileOpener(useHost(({ sessions }) => sessions?.[sessionId]))}>
      {children}
    </FileOpeners>
  )
}

function Frame() {
  useShortcuts()
  useFollowingCollisions()
  useDropping()
  const { sessionId = '' } = useRoute()
  const { isFull, tab } = useWorkView(sessionId)
  const isBare = sessionId === aloneSession || (isFull && tab === 'changes')
  return (
    <div className="flex h-full">
      {aloneSession ? <OwnWindow id={aloneSession} /> : <MainWindow />}
      {!isBare && <Sidebar />}
      <main
        className={classes(
          'flex min-w-0 flex-1 flex-col overflow-clip bg-canvas',
          !isBare && 'my-2 mr-2 rounded-lg border',
        )}
      >
        <Banners />
        <div className="min-h-0 flex-1">
          <Page />
        </div>
      </main>
      <Dialogs />
      {shell && <QuitDialog shell={shell} />}
      <Toasts />
    </div>
  )
}

/** What only one window may do, or it would happen twice. */
function MainWindow() {
  useAttention()
  useEffect(() => onOpenFolder((folder) => openFolder(folder).catch(showFailure)), [])
  return null
}

function OwnWindow({ id }: { id: string }) {
  const title = useHost(({ sessions }) => sessions?.[id]?.title ?? 'Coppice')
  useEffect(() => {
    document.title = title
  }, [title])
  return null
}

function Page() {
  const { link, sessionId, attempts, sideBySide } = useRoute()
  const session = useHost(({ sessions }) => (sessionId ? sessions?.[sessionId] : undefined))
  if (link === links.review) return <ReviewQueue sessionId={sessionId} />
  if (sideBySide) return <SideBySide ids={sideBySide} />
  if (session) return <SessionView key={session.id} session={session} />
  if (sessionId) {
    return (
      <EmptyState icon={SearchX} title="There is no such session">
        Pick one from the list on the left.
      </EmptyState>
    )
  }
  if (attempts) return <ComparePage group={attempts} />
  return link === links.board ? <Board /> : <MachinePage link={link} />
}

/** Each of these is about one machine. */
function MachinePage({ link }: { link: string }) {
  const machine = useMachine()
  return (
    <div className="flex h-full flex-col">
      <div className="border-b px-6 py-2 empty:hidden">
        <MachinePicker machine={machine} onChange={pickMachine} />
      </div>
      <div key={machine} className="min-h-0 flex-1">
        {pageAt(link)}
      </div>
    </div>
  )
}

function pageAt(link: string) {
  if (link === links.automations) return <AutomationsPage />
  return link === links.customize ? <CustomizePage /> : <SettingsFrame link={link} />
}
