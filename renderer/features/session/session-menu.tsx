import { Archive } from 'lucide-react'
import type { ReactElement } from 'react'
import type { Session } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { rootOf } from '#shared/workspace.ts'
import type { WorktreeOpener } from '#shared/worktree.ts'
import { useCommands } from '../../state/commands.ts'
import { openDialog } from '../../state/dialogs.ts'
import { host, useRepository } from '../../state/host-state.ts'
import { aloneSession, openInOwnWindow } from '../../state/own-window.ts'
import { links, navigate } from '../../state/route.ts'
import { ActionMenu, type MenuAction, MenuItems, RightClickMenu } from '../../ui/action-menu.tsx'
import { IconButton } from '../../ui/icon-button.tsx'
import { showFailure, showToast } from '../../ui/toasts.tsx'
import { chatActions } from '../chats/chat-tabs.tsx'
import { updateFromBase } from '../collisions/collision-notes.tsx'
import { startFromSession } from '../composer/task-composer.tsx'
import { markRead, useUnread } from '../status/unread.tsx'
import { archive, unarchive } from '../worktrees/archive.tsx'
import { openPreview } from '../worktrees/preview.tsx'
import { tryOutAction } from '../worktrees/try-out.tsx'
import { organizing } from './organize.tsx'
import { withOpenSessions } from './side-by-side-route.ts'

function useSessionActions(session: Session): MenuAction[][] {
  const { id, status, attempts } = session
  const { gitDir, port, checkout } = session.workspace
  const worktree = rootOf(session.workspace)
  const hasWorktree = gitDir && !checkout
  const repository = useRepository(session.workspace.repositoryId)
  const opener = (title: string, program: WorktreeOpener) => ({
    title,
    run: () => host().worktrees.open({ id, with: program }),
  })
  async function copyPath() {
    await navigator.clipboard.writeText(worktree)
    // It is about to be used in a program of the user's.
    await host().worktrees.unshare({ id })
    showToast({ message: `Copied ${worktree}` })
  }
  const openers: MenuAction[] = [
    ...(session.machine
      ? []
      : [
          opener('Open in editor', 'editor'),
          opener('Open in terminal', 'terminal'),
          opener('Open in file manager', 'files'),
        ]),
    // Anywhere else a server is detected, and has Preview.
    ...(session.workspace.container
      ? [{ title: `Open the server on port ${port}`, run: () => openPreview(id) }]
      : []),
    { title: "Copy the worktree's path", run: copyPath },
  ]
  return [
    [
      ...(hasWorktree
        ? [tryOutAction(session), { title: 'New task from here', run: () => startFromSession(session) }]
        : []),
      ...(hasWorktree && !isActive(session)
        ? [
            {
              title: `Merge into ${session.workspace.baseRef}…`,
              run: () => openDialog({ name: 'merge', sessionId: id }),
            },
            { title: `Update from ${session.workspace.baseRef}`, run: () => updateFromBase(session) },
          ]
        : []),
      ...(attempts ? [{ title: 'Compare the attempts', run: () => navigate(links.attempts(attempts)) }] : []),
    ],
    status === 'archived' || session.scratch
      ? []
      : [
          ...chatActions(session),
          {
            title: 'Also work in another repository…',
            run: () => openDialog({ name: 'add-part', sessionId: id }),
          },
        ],
    aloneSession === id ? [] : [{ title: 'Open in a new window', run: () => openInOwnWindow(id) }],
    gitDir ? openers : [],
    organizing(session),
    [
      ...(repository
        ? [{ title: 'Worktree settings…', run: () => openDialog({ name: 'worktree-settings', repository }) }]
        : []),
      ...(hasWorktree && !isActive(session)
        ? [{ title: 'Prepare the worktree again', run: () => host().worktrees.prepare({ id }) }]
        : []),
    ],
    [
      status === 'archived'
        ? { title: 'Unarchive', run: () => unarchive(id) }
        : { title: 'Archive', run: () => archive(session) },
      { title: 'Delete…', run: () => openDialog({ name: 'delete', sessionId: id }) },
    ],
  ]
}

export function SessionMenu({ session }: { session: Session }) {
  const {
    id,
    workspace: { gitDir },
  } = session
  const groups = useSessionActions(session)
  useCommands(groups.flat())
  // An agent program's commands are in no terminal list, so the composer cannot tell that one still runs.
  const stopping =
    gitDir && session.chat.conversation && !isActive(session)
      ? [{ title: "Stop the agent's background commands", run: () => host().sessions.stop({ id }) }]
      : []
  return <ActionMenu label="Session actions" groups={[stopping, ...groups]} />
}

function RightClickItems({ session }: { session: Session }) {
  const isUnread = useUnread(session)
  const beside = withOpenSessions(session)
  const first = [
    ...(beside ? [{ title: 'Open to the side', run: () => navigate(links.sideBySide(beside)) }] : []),
    isActive(session)
      ? { title: 'Stop', run: () => host().sessions.stop({ id: session.id }) }
      : { title: isUnread ? 'Mark read' : 'Mark unread', run: () => markRead(session, isUnread) },
  ]
  return <MenuItems onRightClick groups={[first, ...useSessionActions(session)]} />
}

export function WithSessionMenu({ session, children }: { session: Session; children: ReactElement }) {
  return <RightClickMenu items={<RightClickItems session={session} />}>{children}</RightClickMenu>
}

/** Inside an element of the class `group`. The keyboard has the right-click menu. */
export function ArchiveOnHover({ session, className }: { session: Session; className: string }) {
  return (
    !isActive(session) && (
      <IconButton
        icon={Archive}
        label="Archive"
        tabIndex={-1}
        // The next session slides under the pointer between the two clicks of a double click.
        onClick={({ detail }) => detail < 2 && archive(session).catch(showFailure)}
        className={`invisible absolute h-6! bg-raised group-hover:visible ${className}`}
      />
    )
  )
}
