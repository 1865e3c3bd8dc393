import type { ReactNode } from 'react'
import type { Session } from '#shared/session.ts'
import { useRepository } from '../../state/host-state.ts'
import { ApprovalDialog } from '../approvals/approval-dialog.tsx'
import { ChatTabs, useChatView } from '../chats/chat-tabs.tsx'
import { SideAnswer } from '../chats/side-question.tsx'
import { RedoBar } from '../checkpoints/rewind.tsx'
import { ReplyComposer } from '../composer/reply-composer.tsx'
import { SandboxBadge } from '../permissions/badges.tsx'
import { MachineBadge } from '../remotes/machine-status.tsx'
import { ScriptedBadge } from '../setup/tour.tsx'
import { useReading } from '../status/unread.tsx'
import { Transcript } from '../transcript/transcript.tsx'
import { ArchivedBar } from '../worktrees/archive.tsx'
import { MissingBase } from '../worktrees/missing-base.tsx'
import { PreviewButtons } from '../worktrees/preview.tsx'
import { ReadinessLine } from '../worktrees/readiness.tsx'
import { SessionMenu } from './session-menu.tsx'
import { Usage } from './usage.tsx'

export function ConversationPane({ session, children }: { session: Session; children?: ReactNode }) {
  useReading(session)
  const [approval] = session.chat.approvals
  const view = useChatView(session)
  return (
    <section aria-label="Conversation" className="flex h-full flex-col">
      <header className="@container flex min-h-11 shrink-0 items-center gap-1 border-b py-1 pr-2 pl-4">
        <div className="flex min-w-0 flex-1 flex-wrap items-center gap-x-2 gap-y-1">
          <div className="min-w-32 flex-1">
            <h1 title={session.title} className="truncate leading-[18px] font-semibold">
              {session.title}
            </h1>
            <Whereabouts session={session} />
          </div>
          <div className="flex flex-wrap items-center gap-x-2 gap-y-1 empty:hidden">
            <PreviewButtons session={session} />
            <ScriptedBadge session={session} />
            <MachineBadge session={session} />
            <SandboxBadge session={session} />
            <Usage session={view} />
          </div>
        </div>
        <SessionMenu session={session} />
        {children}
      </header>
      <ChatTabs session={session} shown={view.chat} />
      <ReadinessLine session={session} />
      <Transcript key={view.chat.id} session={view} />
      <div className="mx-auto flex max-h-[calc(100%-7rem)] w-full max-w-3xl shrink-0 flex-col gap-2 px-3 pt-1 pb-3">
        <MissingBase session={session} />
        <RedoBar session={session} />
        <SideAnswer id={session.id} />
        {approval && <ApprovalDialog key={approval.id} session={session} approval={approval} />}
        {session.status === 'archived' ? (
          <ArchivedBar session={session} />
        ) : (
          // In a low window a form needs the room, unless the user is typing.
          <div
            className={
              approval?.request.kind === 'form'
                ? 'not-focus-within:[@media(max-height:800px)]:hidden'
                : undefined
            }
          >
            <ReplyComposer session={view} />
          </div>
        )}
      </div>
    </section>
  )
}

function Whereabouts({ session: { workspace } }: { session: Session }) {
  const { checkout, onlyReads, branch, baseRef, folder } = workspace
  const repository = useRepository(workspace.repositoryId)
  if (repository?.isEmpty) return null
  const [first, second] = checkout
    ? [
        `${onlyReads ? 'reads' : 'in'} your ${repository?.plain ? 'folder' : 'checkout'}`,
        repository?.plain ? '' : `on ${baseRef}`,
      ]
    : [branch, `from ${baseRef}`]
  return (
    <p
      title={[first, second, folder && `in ${folder}`].filter(Boolean).join(' ')}
      className="flex gap-1.5 font-mono text-[11px] leading-4 text-muted"
    >
      <span className="truncate">{first}</span>{' '}
      <span className="max-w-1/2 shrink-0 truncate">{folder ? `in ${folder}` : second}</span>
    </p>
  )
}
