import { invalidInput } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { modelNamed } from './addressing.ts'
import { composeMessage } from './compose.ts'
import { type LifecycleContext, resume } from './messages.ts'

/** Sends a handoff of the agent that answered last, whether or not it is one that sends by itself. */
export async function takeHandoff(context: LifecycleContext, id: string, label: string): Promise<Session> {
  const session = context.log.get(id)
  const { name, handoffs } = context.customizations
    .of(context.repositories.get(session.workspace.repositoryId))
    .agent(session.chat.agent)
  const handoff = handoffs.find((one) => one.label === label)
  if (!handoff)
    throw invalidInput(
      `${name} has no handoff “${label}”. It has: ${handoffs.map((one) => one.label).join(', ') || 'none'}.`,
    )
  const { message, notices } = await composeMessage(context, session, {
    text: handoff.prompt || label,
    agent: handoff.agent,
  })
  const own = await modelNamed(context, handoff.model ? [handoff.model] : [], 'the handoff')
  const models = own.model && { model: own.model, agentModel: own.model }
  return resume(context, session, undefined, ...(own.notices ?? (models ? [] : notices)), {
    type: 'message.queued',
    message: { ...message, ...models },
  })
}
