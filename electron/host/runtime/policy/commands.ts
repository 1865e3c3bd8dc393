import { allow, deny, nameSetting, type Question, type Rules, type Ruling } from './rules.ts'
import { findObjection, judgeCommand } from './terminal/judge.ts'

export interface CommandEffect {
  kind: 'command'
  command: string
  sandboxed: boolean
  explanation?: string
  /** The agent is in its plan mode, so being in the sandbox is not enough. */
  planning?: boolean
  /** The agent is one that must not change code, so the user judges each command. */
  supervised?: boolean
}

export const MAY_LEAVE = 'chat.agent.sandbox.allowUnsandboxedCommands'

const OUTSIDE =
  'Outside the sandbox, a command can read and change anything that you can, and reach any host.'

export async function decideCommand(
  { command, sandboxed, explanation, planning, supervised }: CommandEffect,
  rules: Rules,
): Promise<Ruling> {
  const { settings } = rules
  const leaving = !sandboxed && rules.sandbox !== 'off'
  if (leaving && !settings.get(MAY_LEAVE))
    return deny(`Commands stay in the sandbox, because of ${nameSetting(rules, MAY_LEAVE)}.`)
  const request = { kind: 'command', command, explanation, sandboxed: sandboxed || undefined } as const
  if (supervised) {
    const reason = 'This agent is not meant to change code, so each of its commands asks.'
    return {
      decision: 'ask',
      reason: sandboxed ? reason : `${reason} ${OUTSIDE}`,
      request,
      offers: [],
      guard: leaving ? 'boundary' : 'user',
    }
  }
  const objection = await findObjection(command, !sandboxed, rules)
  if (!objection && sandboxed && !planning && settings.get('chat.agent.sandbox.allowAutoApprove'))
    return allow('It runs in the sandbox, and no rule of yours asks about it.')
  // The rules call `cat` harmless. That would be a way to every secret that the sandbox hides.
  const { approved, reason, offers, locked } =
    objection ?? (await judgeCommand(command, { outside: !sandboxed, bySettings: !leaving }, rules))
  if (approved) return allow(reason)
  const administered = locked || settings.valueIn('policy', 'chat.tools.terminal.enableAutoApprove') === false
  const guard: Question['guard'] = leaving ? 'boundary' : administered ? 'user' : undefined
  return {
    decision: 'ask',
    reason: sandboxed ? reason : `${reason} ${OUTSIDE}`,
    request,
    offers,
    guard,
  }
}
