import { Tabs } from 'radix-ui'
import type { ReactNode } from 'react'
import type { Session } from '#shared/session.ts'
import { sizeOf } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { useCommands } from '../../state/commands.ts'
import { openDialog } from '../../state/dialogs.ts'
import { host } from '../../state/host-state.ts'
import { focusReview } from '../../state/key-focus.ts'
import { useChecks } from '../../state/use-checks.ts'
import { setWorkView, useWorkView } from '../../state/work-view.ts'
import { ActionMenu } from '../../ui/action-menu.tsx'
import { classes } from '../../ui/classes.ts'
import { ChangesPanel } from '../changes/changes-panel.tsx'
import { useFollowingDisk } from '../changes/use-following-disk.ts'
import { CheckpointsPanel } from '../checkpoints/checkpoints-panel.tsx'
import { ChecksPanel } from '../checks/checks-panel.tsx'
import { DebugPanel } from '../debug/debug-panel.tsx'
import { DeliveryButtons } from '../delivery/delivery-buttons.tsx'
import { FilesPanel, QUICK_OPEN_KEYS } from '../files/files-panel.tsx'
import { useUnsaved } from '../files/unsaved-edits.tsx'
import { PartTabs, useShownPart } from '../parts/part-tabs.tsx'
import { AccessPanel } from '../permissions/access-panel.tsx'
import { PlanPanel, usePlan } from '../plan/plan-panel.tsx'
import { PullRequestPanel } from '../pull-request/pull-request-panel.tsx'
import { useStack } from '../pull-request/stack.tsx'
import { TerminalPanel } from '../terminal/terminal-panel.tsx'
import { openShell, useFollowingTerminals, useTerminals } from '../terminal/use-terminals.ts'
import { PreviewPanel, useServedPorts } from '../worktrees/preview.tsx'

const tabLook =
  'flex h-[26px] items-center gap-1 rounded-md px-2 text-xs whitespace-nowrap text-muted -outline-offset-2 hover:text-ink data-[state=active]:bg-selected data-[state=active]:text-ink'

/** A narrow pane has the others only in its menu. */
const FIRST_TABS = ['changes', 'files', 'terminal']

export function WorkPane({ session, queue }: { session: Session; queue?: ReactNode }) {
  const { tab, isFull, previewPort } = useWorkView(session.id)
  const setTab = (next: string) => setWorkView(session.id, { tab: next, terminalFocus: undefined })
  useFollowingTerminals(session)
  usePlan(session)
  const terminals = useTerminals(session.id)
  const running = terminals.filter((terminal) => terminal.running).length
  const awaited = terminals.find(({ foreground }) => foreground)
  const part = useShownPart(session)
  const disk = useFollowingDisk(part)
  const hasUnsaved = useUnsaved(session.id).inFiles.length > 0
  const changes = sizeOf(session)
  const isStacked = useStack(session).length > 0
  const served = useServedPorts(session)
  const { all: checks } = useChecks(session)
  useCommands([
    {
      title: 'Show changes',
      keys: 'J',
      run: () => {
        setTab('changes')
        focusReview()
      },
    },
    { title: 'Show files and problems', keys: 'E', run: () => setTab('files') },
    session.workspace.gitDir !== undefined && {
      title: 'Go to a file',
      keys: QUICK_OPEN_KEYS,
      run: () => openDialog({ name: 'quick-open', sessionId: part.id }),
    },
    {
      title: 'Search in files',
      keys: 'Mod+Shift+F',
      run: () => setWorkView(session.id, { tab: 'files', searchFocus: Date.now() }),
    },
    {
      title: 'Show terminals',
      keys: 'T',
      run: () => setWorkView(session.id, { tab: 'terminal', terminalFocus: Date.now() }),
    },
    session.workspace.gitDir !== undefined && { title: 'New terminal', run: () => openShell(session.id) },
    awaited && {
      title: 'Continue in Background',
      run: () => host().terminals.background({ id: session.id, terminalId: awaited.id }),
    },
    { title: 'Show the audit list and the effective policy', run: () => setTab('access') },
    { title: 'Show checkpoints', run: () => setTab('checkpoints') },
    { title: 'Debug: show the requests to the model', run: () => setTab('debug') },
    { title: 'Show the preview of its server', run: () => setTab('preview') },
    { title: 'Show checks', run: () => setTab('checks') },
    { title: 'Show the pull request, its comments and its stack', run: () => setTab('pull-request') },
    !isActive(session) &&
      checks.length > 0 && { title: 'Run checks', run: () => host().checks.run({ id: session.id }) },
  ])
  const tabs = {
    changes: {
      title: `Changes ${changes.files ? changes.files.toLocaleString('en-US') : ''}`,
      panel: <ChangesPanel key={part.id} session={part} disk={disk} />,
    },
    files: {
      title: (
        <>
          Files
          {hasUnsaved && (
            <span
              role="img"
              title="Has unsaved edits"
              aria-label="with unsaved edits"
              className="size-1.5 rounded-full bg-warn"
            />
          )}
        </>
      ),
      panel: <FilesPanel key={part.id} session={part} />,
    },
    terminal: {
      // The count comes and goes with each command, so it takes no room that would move the tabs.
      title: (
        <>
          Terminal{' '}
          {running > 0 && (
            <span className="absolute -top-0.5 right-0 text-[10px] font-semibold text-info">{running}</span>
          )}
        </>
      ),
      panel: <TerminalPanel session={session} terminals={terminals} />,
    },
    checks: { title: 'Checks', panel: <ChecksPanel key={part.id} session={part} /> },
    'pull-request': { title: 'Pull request', panel: <PullRequestPanel key={part.id} session={part} /> },
    checkpoints: { title: 'Checkpoints', panel: <CheckpointsPanel session={session} /> },
    preview: { title: 'Preview', panel: <PreviewPanel session={session} port={previewPort} /> },
    plan: { title: 'Plan', panel: <PlanPanel session={session} /> },
    access: { title: 'Access', panel: <AccessPanel session={session} /> },
    debug: { title: 'Debug', panel: <DebugPanel session={session} /> },
  }
  const isSent = isStacked || part.workspace.pullRequest || part.workspace.pushedBranch
  const isRare = (value: string) =>
    value !== tab &&
    { 'pull-request': !isSent, preview: !served[0], plan: !session.chat.planAt, access: true, debug: true }[
      value
    ]
  const rare = Object.entries(tabs).flatMap(([value, { title }]) =>
    isRare(value) || (value !== tab && !FIRST_TABS.includes(value))
      ? { title: `${title}`, run: () => setTab(value) }
      : [],
  )
  return (
    <Tabs.Root value={tab} onValueChange={setTab} className="flex h-full flex-col">
      <div
        data-title-bar={(isFull && tab === 'changes') || undefined}
        className="@container flex min-h-11 shrink-0 items-center border-b px-2 py-1"
      >
        <Tabs.List
          aria-label="The session's work"
          className="flex min-w-0 overflow-x-auto [scrollbar-width:none] *:relative"
        >
          {Object.entries(tabs).map(
            ([value, { title }]) =>
              !isRare(value) && (
                <Tabs.Trigger
                  key={value}
                  value={value}
                  data-review={value === 'changes' || undefined}
                  className={classes(
                    tabLook,
                    value !== tab && !FIRST_TABS.includes(value) && '@max-lg:hidden',
                  )}
                >
                  {title}
                </Tabs.Trigger>
              ),
          )}
        </Tabs.List>
        <ActionMenu label="More tabs" groups={[rare]} />
        <div className="ml-auto flex shrink-0 items-center gap-1.5">
          {queue}
          <DeliveryButtons session={session} />
        </div>
      </div>
      {session.parts && ['changes', 'files', 'checks', 'pull-request'].includes(tab) && (
        <PartTabs session={session} shown={part} />
      )}
      {Object.entries(tabs).map(([value, { panel }]) => (
        <Tabs.Content key={value} value={value} tabIndex={-1} className="min-h-0 flex-1 outline-none">
          {panel}
        </Tabs.Content>
      ))}
    </Tabs.Root>
  )
}
