import { chatIdOf, chatNameOf, OTHER_CHAT } from '#shared/chats.ts'
import { count } from '#shared/words.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Execution } from '../../runtime/execution/execution.ts'
/** Before a turn: gives it to a chat that has a message waiting, unless the present one has work of its own. */
export async function passTurn(
  { log, execution }: { log: SessionLog; execution: Execution },
  id: string,
): Promise<void> {
  const { chat, otherChats = [], title, workspace } = log.get(id)
  const next =
    otherChats.find(({ queue }) => queue[0]) ?? (chat.closed ? otherChats.find((one) => !one.id) : undefined)
  if (!next || chat.queue[0] || chat.unanswered || chat.postponed || chat.cloud?.state === 'waiting') return
  // An agent program would keep its login in the sandbox, and could go on by itself.
  if (chat.conversation) await execution.close(id)
  const files = count(workspace.changes?.files ?? 0, 'file')
  const text = `Another chat works in these files too, on the task "${title}". With its work, ${files} differ from ${workspace.baseRef}. Read a file again before you rely on it.`
  log.append(
    id,
    { type: 'chat.switched', chatId: chatIdOf(next), name: chatNameOf(next) },
    { type: 'agent.noted', note: { key: OTHER_CHAT, text } },
  )
}
