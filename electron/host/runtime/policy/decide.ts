import { levelWords } from '#shared/permission-wording.ts'
import { decideCommand } from './commands.ts'
import { type Caller, type Effect, requestFor } from './effect.ts'
import { decideFile } from './files.ts'
import { decideHost } from './network.ts'
import { decideOpening } from './openings.ts'
import { allow, allowedLevels, deny, isGrantable, type Rules, type Ruling } from './rules.ts'
import { decideCall, decideMcp, underToolRules } from './tools.ts'
import { decidePage, decideRequest } from './urls.ts'

export async function decide(effect: Effect, caller: Caller, rules: Rules): Promise<Ruling> {
  const ruling = underHook(
    underToolRules(await byEffect(effect, caller, rules), effect, caller, rules),
    effect,
    caller,
    rules,
  )
  if (ruling.decision !== 'ask') return ruling
  const { name } = levelWords[rules.level]
  if (rules.level === 'default' || ruling.guard === 'user') {
    const offers = ruling.offers.filter((offer) =>
      offer.every((permit) => isGrantable(rules.settings, permit)),
    )
    return { ...ruling, offers }
  }
  if (!ruling.guard) return allow(`Allowed by the permission level, ${name}.`)
  return deny(
    `It lies beyond the sandbox, which ${name} does not open. The user can grant it under Default Approvals.`,
  )
}

function byEffect(effect: Effect, caller: Caller, rules: Rules): Ruling | Promise<Ruling> {
  switch (effect.kind) {
    case 'read':
    case 'write':
      return decideFile(effect, rules)
    case 'command':
      return decideCommand(effect, rules)
    case 'host':
      return decideHost(effect.destination, rules)
    case 'url':
      return decideRequest(effect, rules)
    case 'page':
      return decidePage(effect.url, effect.content, rules)
    case 'opening':
      return decideOpening(effect.opening, effect.explanation, rules)
    case 'call':
      return decideCall(caller, rules)
    case 'mcp':
      return decideMcp(effect, caller, rules)
    case 'result':
    case 'none':
      return allow('It uses only what Coppice keeps for the agent, and no file or host of yours.')
  }
}

/** A hook may add a question. It answers one only where Bypass Approvals would, and never one about the agent's own set-up. */
function underHook(ruling: Ruling, effect: Effect, caller: Caller, rules: Rules): Ruling {
  const { hook } = caller
  if (!hook || ruling.decision === 'deny') return ruling
  const asked = ruling.decision === 'ask' ? ruling : undefined
  if (hook.permission === 'ask') {
    const reason = [`A hook asks you first${hook.reason ? `: ${hook.reason}` : '.'}`, asked?.reason]
      .filter(Boolean)
      .join(' ')
    return {
      decision: 'ask',
      reason,
      request: asked?.request ?? requestFor(effect, caller, rules),
      offers: [],
      guard: asked?.guard ?? 'user',
    }
  }
  const isAlwaysAsked = asked?.request.kind === 'write' && asked.offers.length === 0
  return asked && !asked.guard && !isAlwaysAsked && allowedLevels(rules.settings).includes('bypass')
    ? allow('Allowed by a PreToolUse hook.')
    : ruling
}
