import { setTimeout as sleep } from 'node:timers/promises'
import type { ConversationEntry } from './conversation.ts'
import type { Reply, ReplyRequest } from './request-reply.ts'
import { type TourStep, tourScripts } from './tour-script.ts'

/** Slow enough for the board to be seen working. */
const MS_PER_WORD = 40

const PAST_THE_END = {
  say: "I am the tour's scripted model, and cannot understand messages. Pick a real model below to go on here.",
}
const OFF_SCRIPT = {
  say: 'That step was denied or went otherwise than my script expects, so I stop here.\n\n**To try again,** press Edit above the task, and send it as it is.',
}

function nextStep(conversation: ConversationEntry[]): TourStep {
  const [first, ...later] = conversation
  if (later.some(({ role }) => role === 'user')) return PAST_THE_END
  const [, steps = []] =
    Object.entries(tourScripts).find(([task]) => first?.role === 'user' && first.text.endsWith(task)) ?? []
  const results = later.flatMap((entry) => (entry.role === 'tool' ? entry.results : []))
  const followsScript = results.every(({ ok }, index) => ok === !steps[index]?.fails)
  return followsScript ? (steps[results.length] ?? PAST_THE_END) : OFF_SCRIPT
}

export async function tourReply({
  conversation,
  signal,
  onText,
}: Pick<ReplyRequest, 'conversation' | 'signal' | 'onText'>): Promise<Reply> {
  const { say, call } = nextStep(conversation)
  for (const word of say.split(/(?<= )/)) {
    await sleep(MS_PER_WORD, undefined, { signal })
    onText?.('text', word)
  }
  const calls = call ? [{ type: 'tool-call' as const, callId: `tour_${conversation.length}`, ...call }] : []
  return { parts: [{ type: 'text', text: say }, ...calls], usage: { inputTokens: 0, outputTokens: 0 } }
}
