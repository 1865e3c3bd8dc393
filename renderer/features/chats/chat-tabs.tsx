import { Plus, X } from 'lucide-react'
import type { Chat } from '#shared/chat.ts'
import { chatIdOf, chatNameOf, chatsOf } from '#shared/chats.ts'
import type { Session } from '#shared/session.ts'
import { viewOf } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { useCommands } from '../../state/commands.ts'
import { focusComposer } from '../../state/composer-focus.ts'
import { getDraft, setDraft } from '../../state/draft-sync.ts'
import { host } from '../../state/host-state.ts'
import { replyKeys } from '../../state/reply-keys.ts'
import { links, navigate } from '../../state/route.ts'
import { setWorkView, useWorkView } from '../../state/work-view.ts'
import type { MenuAction } from '../../ui/action-menu.tsx'
import { Button } from '../../ui/button.tsx'
import { IconButton } from '../../ui/icon-button.tsx'
import { showFailure } from '../../ui/toasts.tsx'
import { Spinner } from '../../ui/waiting.tsx'

const REVIEW =
  'Review the changes in this worktree with fresh eyes. Look for bugs, missing tests and needless complexity. Change nothing yet, and list what you find, the gravest first.'

/** The chat that the user has picked, or else the one that has the turn. */
export function useChatView(session: Session): Session {
  const { chat: picked } = useWorkView(session.id)
  const open = chatsOf(session).filter(({ closed }) => !closed)
  const shown = open.find((one) => chatIdOf(one) === picked) ?? open.find((one) => one === session.chat)
  return viewOf(session, shown?.id)
}

async function openChat({ id }: Session, name?: string, draft?: string): Promise<void> {
  setWorkView(id, { chat: await host().sessions.openChat({ id, name }) })
  if (draft && !getDraft(replyKeys(id).draft)) setDraft(replyKeys(id).draft, draft)
  navigate(links.session(id))
  focusComposer(id)
}

export function chatActions(session: Session): MenuAction[] {
  const hasReviewer = chatsOf(session).some(({ name, closed }) => name === 'Reviewer' && !closed)
  return [
    { title: 'New chat on these files', run: () => openChat(session) },
    ...(hasReviewer
      ? []
      : [{ title: 'New chat to review the changes', run: () => openChat(session, 'Reviewer', REVIEW) }]),
  ]
}

export function ChatTabs({ session, shown }: { session: Session; shown: Chat }) {
  const { id } = session
  const chats = chatsOf(session).filter(({ closed }) => !closed)
  const show = (chat: Chat) => setWorkView(id, { chat: chatIdOf(chat) })
  useCommands(
    chats[1]
      ? chats.map((chat) => ({ title: `Show the chat: ${chatNameOf(chat)}`, run: () => show(chat) }))
      : [],
  )
  if (!chats[1]) return null
  return (
    <nav
      aria-label="Chats"
      className="flex h-9 shrink-0 items-center gap-0.5 overflow-x-auto border-b px-2 [scrollbar-width:none]"
    >
      {chats.map((chat) => (
        <Button
          key={chatIdOf(chat)}
          variant="quiet"
          aria-current={chat.id === shown.id}
          className="aria-[current=true]:bg-selected aria-[current=true]:text-ink"
          onClick={() => show(chat)}
        >
          {isActive(viewOf(session, chat.id)) && <Spinner />}
          {chatNameOf(chat)}
        </Button>
      ))}
      <IconButton icon={Plus} label="New chat" onClick={() => openChat(session).catch(showFailure)} />
      <span className="flex-1" />
      {shown.id && (
        <IconButton
          icon={X}
          label="Close this chat"
          onClick={() =>
            host()
              .sessions.closeChat({ id, chat: chatIdOf(shown) })
              .catch(showFailure)
          }
        />
      )}
    </nav>
  )
}
