// Runs the hooks of one occasion, in order, and adds up what they say.

import { type Hook, matches } from '../../../extensions/customizations/hooks.ts'
import type { Answer } from '../../../extensions/hooks/answer.ts'
import { filesFor, type HookTrigger, subjectsOf } from '../../../extensions/hooks/dialects.ts'
import { TurnHalted } from '../go-on.ts'
import { fireOne, hookText } from './one-hook.ts'
import type { Caller } from './run.ts'

export interface HookVerdict extends Pick<Answer, 'permission' | 'reason' | 'input' | 'result'> {
  /** Why they block, if any does. */
  block?: string
  context?: string
}

export function hooksFor({ hooks = [], within }: Caller, occasion: HookTrigger): Hook[] {
  // An agent's own Stop also counts when it ends as a subagent.
  const isDue = (hook: Hook) =>
    hook.event === occasion.event ||
    (occasion.event === 'SubagentStop' && hook.event === 'Stop' && hook.agent && within[0])
  return hooks.filter((hook) => isDue(hook) && matches(hook, subjectsOf(occasion)))
}

/** `faultIn` says what is wrong with changed arguments. Throws `TurnHalted` if a hook ends the run. */
export async function fireHooks(
  by: Caller,
  first: HookTrigger,
  faultIn?: (input: object) => string | undefined,
): Promise<HookVerdict> {
  const verdict: HookVerdict = {}
  const joined = (...texts: (string | undefined)[]) => hookText(texts.filter(Boolean).join('\n')) || undefined
  for (const [hook, file] of hooksFor(by, first).flatMap((one) =>
    filesFor(one, first).map((path) => [one, path] as const),
  )) {
    // A later hook judges the arguments as an earlier one has left them.
    const occasion = {
      ...first,
      call: first.call && { ...first.call, input: verdict.input ?? first.call.input, file },
    }
    const answer = await fireOne(
      by,
      hook,
      hook.event === occasion.event ? occasion : { ...occasion, event: hook.event },
      faultIn,
    )
    if (answer.stop !== undefined) throw new TurnHalted(`A hook stopped the run. ${answer.stop}`.trim())
    if (answer.blocks) verdict.block = joined(verdict.block, answer.reason ?? 'It gave no reason.')
    if (answer.permission && verdict.permission !== 'ask')
      Object.assign(verdict, { permission: answer.permission, reason: answer.reason })
    verdict.input = answer.input ?? verdict.input
    verdict.result = joined(answer.result) ?? verdict.result
    verdict.context = joined(verdict.context, answer.context)
  }
  return verdict
}
