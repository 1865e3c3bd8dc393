import type { Permit, Phase } from '#shared/permissions.ts'
import type { Entry } from '../../base/settings/layers.ts'
import { byDomainLists, canonicalHost, isLocalHost } from './network.ts'
import {
  allow,
  allowByGrant,
  deny,
  findGrant,
  nameRule,
  nameSetting,
  type Question,
  type Rules,
  type Ruling,
} from './rules.ts'

const KEY = 'chat.tools.urls.autoApprove'
const PATTERN = /^(?:([a-z*]+):\/\/)?(\[[^\]]*\]|[^/:?#]+)(?::(\d+|\*))?(\/[^?#]*)?(?:[?#].*)?$/i

export const portOf = (url: URL) => Number(url.port || (url.protocol === 'https:' ? 443 : 80))

/** To a server, `%70` is `p`. */
const unescaped = (path: string) =>
  path.replace(/%[2-7][\da-f]/gi, (code) =>
    /[\w.~-]/.test(decodeURIComponent(code)) ? decodeURIComponent(code) : code,
  )

function matchesWildcards(text: string, pattern: string): boolean {
  const [first = '', ...parts] = pattern.split('*')
  const last = parts.pop()
  if (last === undefined) return text === first
  let from = first.length
  for (const part of parts) {
    const found = text.indexOf(part, from)
    if (found === -1) return false
    from = found + part.length
  }
  return text.startsWith(first) && text.endsWith(last) && text.length - last.length >= from
}

function matchesUrl(url: URL, pattern: string): boolean {
  if (pattern === '*') return true
  const [, scheme = '*', domain, port, path = ''] = PATTERN.exec(pattern) ?? []
  if (!domain || !matchesWildcards(url.protocol.slice(0, -1), scheme.toLowerCase())) return false
  if (port ? port !== '*' && Number(port) !== portOf(url) : url.port) return false
  const host = canonicalHost(url.hostname)
  const wanted = canonicalHost(domain)
  if (!matchesWildcards(host, wanted) && `*.${host}` !== wanted) return false
  const folder = new URL(`http://host${path}`).pathname.replace(/\/$/, '')
  // Some servers decode a slash before they resolve `..`.
  if (folder && /(\.|%2e){2}(%2f|%5c|;)/i.test(url.pathname)) return false
  return matchesWildcards(`${unescaped(url.pathname)}/`, `${unescaped(folder).replace(/\/\*$/, '')}/*`)
}

function firstRule(url: URL, phase: Phase, { settings }: Rules) {
  const field = phase === 'request' ? 'approveRequest' : 'approveResponse'
  const firstIn = (entries: Entry<typeof KEY>[]) =>
    entries
      .map(({ value, ...rule }) => ({ ...rule, approve: typeof value === 'boolean' ? value : value[field] }))
      .find(({ name, approve }) => approve !== undefined && matchesUrl(url, name))
  const locked = firstIn(settings.policyEntries(KEY))
  return locked && !locked.approve ? locked : firstIn(settings.entries(KEY))
}

function offersFor(url: URL, phase: Phase, local: boolean): Permit[][] {
  const page = `${url.origin}${url.pathname.replaceAll('*', '%2A').replace(/\/$/, '')}`
  if (url.host.includes('*')) return []
  return [...new Set([page, url.origin])].map((pattern) => [{ kind: 'url', pattern, phase, local }])
}

export function refusedByFilter(url: URL, rules: Rules): string | undefined {
  const listed = byDomainLists({ host: url.hostname, port: portOf(url) }, rules)
  if (!rules.settings.get('chat.agent.networkFilter') || listed?.decision === 'allow') return undefined
  return `${listed?.reason ?? 'It is not listed in chat.agent.allowedNetworkDomains.'} The web tools follow ${nameSetting(rules, 'chat.agent.networkFilter')}.`
}

/** `resolvesLocally` says that a name which looks public has turned out to have a private address. */
export function decideRequest(
  { url, resolvesLocally, contained }: { url: URL; resolvesLocally?: boolean; contained?: boolean },
  rules: Rules,
): Ruling {
  const refusal = refusedByFilter(url, rules)
  if (refusal) return deny(refusal)
  const local = resolvesLocally || isLocalHost(url.hostname)
  const ask = (reason: string, more?: Partial<Question>): Ruling => ({
    decision: 'ask',
    reason,
    request: { kind: 'url', url: url.href },
    offers: offersFor(url, 'request', local),
    guard: local ? 'boundary' : undefined,
    ...more,
  })
  const rule = firstRule(url, 'request', rules)
  if (rule && !rule.approve) {
    const reason = `It matches ${nameRule(rule.name, KEY, rule.source)}, which asks.`
    return ask(reason, { offers: [], ...(rule.source === 'policy' && { guard: 'user' }) })
  }
  if (contained) return allow("It is served from the session's own sandbox.")
  const grant = findGrant(
    rules,
    'url',
    (permit) => permit.phase === 'request' && (permit.local || !local) && matchesUrl(url, permit.pattern),
  )
  if (grant) return allowByGrant(grant)
  // Only a rule that spells out a private host can have meant one.
  const meant = !local || (!resolvesLocally && !PATTERN.exec(rule?.name ?? '*')?.[2]?.includes('*'))
  if (rule && meant) return allow(`Allowed by ${nameRule(rule.name, KEY, rule.source)}.`)
  if (local)
    return ask(
      'This address is on this machine or its network, where services often trust whoever can reach them.',
    )
  const trusted =
    !rules.settings.isLocked(KEY) &&
    rules.settings.get('coppice.trustedDomains').find((pattern) => matchesUrl(url, pattern))
  if (trusted) return allow(`Allowed by \`${trusted}\` in ${nameSetting(rules, 'coppice.trustedDomains')}.`)
  return ask('No rule approves this address. An address can carry data out, so read all of it.')
}

export function decidePage(url: URL, content: string, rules: Rules): Ruling {
  const rule = firstRule(url, 'result', rules)
  if (rule?.approve) return allow(`Allowed by ${nameRule(rule.name, KEY, rule.source)}.`)
  const grant = findGrant(
    rules,
    'url',
    (permit) => permit.phase === 'result' && matchesUrl(url, permit.pattern),
  )
  if (grant && !rule) return allowByGrant(grant)
  return {
    decision: 'ask',
    reason: `${rule ? `It matches ${nameRule(rule.name, KEY, rule.source)}, which asks. ` : ''}A page can hold instructions meant to steer the agent.`,
    request: { kind: 'result', subject: url.href, content },
    offers: rule ? [] : offersFor(url, 'result', false),
    guard: rule?.source === 'policy' ? 'user' : undefined,
  }
}
