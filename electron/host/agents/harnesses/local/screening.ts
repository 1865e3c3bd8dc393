// The hooks at the two ends of a turn: when a message arrives, and when the agent would stop.

import type { Message } from '#shared/events.ts'
import type { HookTrigger } from '../../../extensions/hooks/dialects.ts'
import { TurnHalted } from '../go-on.ts'
import { fireHooks, hooksFor } from './hooks.ts'
import type { Run } from './run.ts'

const MOST_STOP_BLOCKS = 8

/** Shows the hooks each message that no model has seen. False if they blocked the last one. */
export async function screenMessages(run: Run): Promise<boolean> {
  const { turn } = run
  const events = turn.events()
  const screened = new Map(
    events.flatMap((event) => (event.type === 'message.screened' ? [[event.messageId, !event.blocked]] : [])),
  )
  const lastReply = events.findLastIndex(({ type }) => type === 'model.replied')
  let isFirst = lastReply === -1 && ![...screened.values()].includes(true)
  let passes = true
  for (const event of events.slice(lastReply + 1)) {
    if (event.type !== 'message.sent' || event.message.command) continue
    passes = screened.get(event.message.id) ?? (await screen(run, event.message, isFirst))
    isFirst &&= !passes
  }
  return passes
}

async function screen(
  run: Run,
  { id: messageId, text: prompt }: Message,
  isFirst: boolean,
): Promise<boolean> {
  const { turn } = run
  const occasions = (['SessionStart', 'UserPromptSubmit'] as const)
    .slice(isFirst ? 0 : 1)
    .map((event): HookTrigger => ({ event, prompt }))
    .filter((occasion) => hooksFor(run, occasion)[0])
  for (const occasion of occasions) {
    const { block, context } = await fireHooks(run, occasion).catch((error) =>
      error instanceof TurnHalted ? { block: error.message, context: undefined } : Promise.reject(error),
    )
    if (block) {
      turn.emit({ type: 'message.screened', messageId, blocked: true })
      turn.emit({ type: 'turn.steered', text: 'A hook kept the message from the agent' })
      return false
    }
    if (context)
      turn.emit({
        type: 'context.attached',
        messageId,
        references: [{ label: `${occasion.event} hook`, text: context, binding: true }],
      })
  }
  if (occasions[0]) turn.emit({ type: 'message.screened', messageId })
  return true
}

export class StopGuard {
  #blocks = 0

  /** Asked when the agent has answered. */
  async keepsGoing(run: Run): Promise<boolean> {
    const { turn, subagent } = run
    const { block } = await fireHooks(run, {
      event: subagent ? 'SubagentStop' : 'Stop',
      subagent,
      stopHookActive: this.#blocks > 0,
    })
    if (!block) return false
    const goesOn = ++this.#blocks <= MOST_STOP_BLOCKS
    turn.emit(
      goesOn
        ? {
            type: 'turn.steered',
            text: 'A hook told the agent to go on',
            prompt: `[A hook says that you are not done yet:\n${block}]`,
          }
        : {
            type: 'turn.steered',
            text: `Hooks have kept the agent going ${MOST_STOP_BLOCKS} times, so it stops here`,
          },
    )
    return goesOn
  }
}
