import type { Turn } from '../harness.ts'
import { isWork, sinceCleared } from '../retell.ts'
import type { Agent } from './agent.ts'

/** Loads the conversation that the agent had, if it still agrees with the session's, and otherwise begins one. */
export async function attach(turn: Turn, agent: Agent): Promise<void> {
  const { cwd } = agent
  const { conversation } = turn.latest().chat
  await agent.greet()
  const loaded =
    conversation !== undefined &&
    conversation.toldUpTo > 0 &&
    (await agent.reopen(cwd, conversation.id).catch((error) => {
      if (error.code !== 'agent-failed') throw error
      return false
    }))
  if (!loaded) await agent.begin(cwd)
  agent.connection.program.started()
  const { conversationId, containment, target } = agent
  turn.emit({ type: 'agent.attached', conversationId, containment, fresh: !loaded })
  if (!loaded && sinceCleared(turn.events()).some(isWork))
    turn.emit({ type: 'turn.steered', text: `${target.name} starts from the transcript so far` })
}
