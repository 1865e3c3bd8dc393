// Rulings that go by the tool, and not by what it touches.

import type { Permit, Phase } from '#shared/permissions.ts'
import { listed } from '#shared/words.ts'
import { type Caller, type Effect, phaseOf, requestFor } from './effect.ts'
import { allow, allowByGrant, findGrant, nameRule, type Rules, type Ruling } from './rules.ts'

export function decideCall({ name: tool, subject }: Caller, rules: Rules): Ruling {
  const grant = findGrant(rules, 'tool', (permit) => permit.phase === 'request' && permit.tool === tool)
  if (grant) return allowByGrant(grant)
  return {
    decision: 'ask',
    reason: 'The agent asks first, and Coppice cannot tell what this call does.',
    request: { kind: 'tool', tool, subject },
    offers: [[{ kind: 'tool', tool, phase: 'request' }]],
  }
}

export function decideMcp(effect: Effect & { kind: 'mcp' }, caller: Caller, rules: Rules): Ruling {
  if (effect.sandboxed && rules.settings.get('chat.agent.sandbox.allowAutoApprove'))
    return allow('Its server runs in a sandbox.')
  const names = [caller.name, `${caller.source}/*`]
  const grant = findGrant(
    rules,
    'tool',
    (permit) => permit.phase === 'request' && names.includes(permit.tool),
  )
  if (grant) return allowByGrant(grant)
  const claims = effect.claims[0]
    ? ` The server calls it ${listed(effect.claims)}, which Coppice cannot check.`
    : ''
  return {
    decision: 'ask',
    reason: `Coppice cannot tell what a tool of the MCP server ${caller.source} does.${claims}`,
    request: requestFor(effect, caller, rules),
    offers: names.map((tool) => [{ kind: 'tool', tool, phase: 'request' }]),
    guard: rules.settings
      .entries('coppice.tools.ask')
      .some(({ name, value, source }) => source === 'policy' && names.includes(name) && value.beforeRun)
      ? 'user'
      : undefined,
  }
}

/** Rules about a tool add questions. Of those that its effect raises, a grant for the tool answers only a fetch's. */
export function underToolRules(ruling: Ruling, effect: Effect, caller: Caller, rules: Rules): Ruling {
  if (ruling.decision === 'deny' || !caller.source) return ruling
  const phase = phaseOf(effect)
  const names = [caller.name, `${caller.source}/*`]
  const asked = ruling.decision === 'ask' ? ruling : undefined
  const question = { decision: 'ask', request: asked?.request ?? requestFor(effect, caller, rules) } as const

  const eligibility = 'chat.tools.eligibleForAutoApproval'
  const spellings = [...names, caller.source, caller.reference, `${caller.source}/${caller.reference}`]
  const barred = rules.settings
    .entries(eligibility)
    .find(({ name, value }) => !value && spellings.includes(name))
  if (barred && phase === 'request' && effect.kind !== 'opening') {
    const reason = `It always asks, because of ${nameRule(barred.name, eligibility, barred.source)}. ${asked?.reason ?? ''}`
    return { ...question, reason: reason.trim(), offers: [], guard: asked?.guard ?? 'user' }
  }

  const grant = findGrant(rules, 'tool', (permit) => permit.phase === phase && names.includes(permit.tool))
  const offers = names.map((tool): Permit[] => [{ kind: 'tool', tool, phase }])
  const rule = askingRule(names, phase, rules)
  if (asked) {
    if (rule?.source === 'policy') return { ...asked, guard: asked.guard ?? 'user' }
    const isFetch = effect.kind === 'url' || effect.kind === 'page'
    if (
      !isFetch ||
      asked.guard ||
      asked.offers.length === 0 ||
      rules.settings.isLocked('chat.tools.urls.autoApprove')
    )
      return asked
    return grant ? allowByGrant(grant) : { ...asked, offers: [...asked.offers, ...offers] }
  }
  if (!rule) return ruling
  if (grant) return allowByGrant(grant)
  const reason = `It asks because of ${nameRule(rule.name, 'coppice.tools.ask', rule.source)}.`
  return { ...question, reason, offers, guard: rule.source === 'policy' ? 'user' : undefined }
}

/** The rule of `coppice.tools.ask` that asks. Of `names`, the first that has a say decides. */
function askingRule(names: string[], phase: Phase, { settings }: Rules) {
  const when = phase === 'request' ? 'beforeRun' : 'beforeResult'
  return [settings.policyEntries('coppice.tools.ask'), settings.entries('coppice.tools.ask')]
    .map(
      (entries) =>
        names.flatMap((tool) =>
          entries.filter(({ name, value }) => name === tool && value[when] !== undefined),
        )[0],
    )
    .find((rule) => rule?.value[when])
}
