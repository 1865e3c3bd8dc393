import { capabilitiesOf } from '#shared/capabilities.ts'
import { chatNameOf, chatsOf } from '#shared/chats.ts'
import type { NewChat } from '#shared/contract/sessions.ts'
import { CoppiceError, invalidInput } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { viewOf } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { newId } from '../../base/store/ids.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import { requireUnarchived } from '../../workspace/checkpoints/preconditions.ts'
import type { SessionTargets } from '../lifecycle/targets.ts'

interface Context {
  log: SessionLog
  repositories: RepositoryTable
  sessionTargets: SessionTargets
}

const MOST_CHATS = 8

/** Returns its id. With no target named, it has the first chat's. */
export async function openChat(
  context: Context,
  { id: idOrPrefix, name: named, ...wanted }: NewChat,
): Promise<string> {
  const { log } = context
  const session = viewOf(log.get(idOrPrefix))
  const { id, chat: first, workspace } = session
  requireUnarchived(session)
  const isLikeFirst = !wanted.target && !capabilitiesOf(first.target).remote
  const { container, ...picks } = await context.sessionTargets.choose(
    context.repositories.get(workspace.repositoryId),
    {
      ...(isLikeFirst && {
        target: first.target,
        choices: first.choices,
        usualModel: (!first.target && first.model) || undefined,
      }),
      ...(wanted.target && { target: wanted.target }),
      model: wanted.model,
      container: workspace.container,
    },
  )
  if (capabilitiesOf(picks.target).remote)
    throw invalidInput('A second chat works on this machine. Choose a local target.')
  const all = chatsOf(log.get(id))
  const names = all.flatMap((chat) => (chat.closed ? [] : chatNameOf(chat).toLowerCase()))
  const name = named || `Chat ${all.length + 1}`
  if (names.includes(name.toLowerCase())) throw invalidInput(`This session already has a chat named ${name}.`)
  if (names.length >= MOST_CHATS)
    throw invalidInput(`A session has at most ${MOST_CHATS} chats. Close one first.`)
  const chatId = newId()
  log.append(id, { type: 'chat.opened', chatId, name, picks })
  return chatId
}

/** Its changes stay, and so do its messages, in an export. */
export function closeChat({ log }: Context, id: string, wanted: string): Session {
  const view = viewOf(log.get(id), wanted)
  if (!view.chat.id) throw invalidInput("A session's first chat stays.")
  if (isActive(view)) throw new CoppiceError('session-working', 'That chat is at work. Stop it first.')
  return log.append(view.id, { type: 'chat.closed', chatId: view.chat.id })
}
