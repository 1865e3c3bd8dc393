import { invalidInput } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import type { Providers } from '../../agents/models/providers.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Customizations } from '../../extensions/customizations/customizations.ts'
import { modelNamed } from './addressing.ts'
import type { Composer } from './compose.ts'
import type { Messages } from './messages.ts'

interface Context {
  log: SessionLog
  settings: Settings
  repositories: RepositoryTable
  customizations: Customizations
  providers: Providers
  composer: Composer
  messages: Messages
}

/** Sends a handoff of the agent that answered last, whether or not it is one that sends by itself. */
export async function takeHandoff(context: Context, id: string, label: string): Promise<Session> {
  const session = context.log.get(id)
  const { name, handoffs } = context.customizations
    .of(context.repositories.get(session.workspace.repositoryId))
    .agent(session.chat.agent)
  const handoff = handoffs.find((one) => one.label === label)
  if (!handoff)
    throw invalidInput(
      `${name} has no handoff “${label}”. It has: ${handoffs.map((one) => one.label).join(', ') || 'none'}.`,
    )
  const { message, notices } = await context.composer.compose(session, {
    text: handoff.prompt || label,
    agent: handoff.agent,
  })
  const own = await modelNamed(context, handoff.model ? [handoff.model] : [], 'the handoff')
  const models = own.model && { model: own.model, agentModel: own.model }
  return context.messages.resume(session, undefined, ...(own.notices ?? (models ? [] : notices)), {
    type: 'message.queued',
    message: { ...message, ...models },
  })
}
