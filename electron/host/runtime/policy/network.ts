import { domainToASCII } from 'node:url'
import ipaddr from 'ipaddr.js'
import { hostAndPort } from '#shared/permissions.ts'
import { invalidInput } from '#shared/problem.ts'
import type { AgentReach } from '#shared/target.ts'
import { allow, allowByGrant, deny, findGrant, nameSetting, type Rules, type Ruling } from './rules.ts'

export interface Destination {
  host: string
  port?: number
}

const ALLOWED = 'chat.agent.allowedNetworkDomains'
const DENIED = 'chat.agent.deniedNetworkDomains'

/** One spelling for each host, so that `127.1` and `Example.com.` meet the rules for their usual forms. */
export function canonicalHost(host: string): string {
  const bare = host.replace(/^\[|\]$|\.$/g, '')
  return ipaddr.isValid(bare) ? ipaddr.process(bare).toString() : domainToASCII(bare) || bare.toLowerCase()
}

/** From a host with or without its port, or an address. */
export function toDestination(address: string): Required<Destination> {
  const url = URL.parse(`coppice://${address.replace(/^\w+:\/\//, '')}`)
  if (!url?.hostname) throw invalidInput(`${address} is not a host. Give one such as npm.example.com:8443.`)
  return {
    host: canonicalHost(url.hostname),
    port: Number(url.port) || (address.startsWith('http:') ? 80 : 443),
  }
}

/** Whether a name or an address plainly leads to this machine or its network. */
export function isLocalHost(name: string): boolean {
  const host = canonicalHost(name)
  if (ipaddr.isValid(host)) return ipaddr.process(host).range() !== 'unicast'
  return !host.includes('.') || /\.(localhost|local|internal)$/.test(host)
}

export function matchesDomain({ host, port }: Destination, pattern: string): boolean {
  const bare = pattern.trim().replace(/^\w+:\/\/|\/.*$/g, '')
  const domain = ipaddr.isValid(bare) ? bare : bare.replace(new RegExp(`:(${port}|\\*)$`), '')
  const name = canonicalHost(host)
  if (domain === '*') return true
  if (!domain.startsWith('*.')) return name === canonicalHost(domain)
  return name.endsWith(`.${canonicalHost(domain.slice(2))}`)
}

export const isLoopback = (host: string) => ['localhost', '127.0.0.1', '::1'].includes(canonicalHost(host))

function isAgentHost(destination: Destination, { hosts, ports }: AgentReach): boolean {
  return isLoopback(destination.host)
    ? ports.some((port) => port === destination.port)
    : hosts.some((pattern) => matchesDomain(destination, pattern))
}

/** What the two domain lists say, if they say anything. */
export function byDomainLists(destination: Destination, rules: Rules): Ruling | undefined {
  const listed = (key: typeof ALLOWED | typeof DENIED) =>
    rules.settings.get(key).find((pattern) => matchesDomain(destination, pattern))
  if (listed(DENIED)) return deny(`It is listed in ${DENIED}.`)
  const pattern = listed(ALLOWED)
  return pattern ? allow(`Allowed by \`${pattern}\` in ${nameSetting(rules, ALLOWED)}.`) : undefined
}

/** A connection from the sandbox. */
export function decideHost(destination: Destination, rules: Rules): Ruling {
  const listed = byDomainLists(destination, rules)
  if (listed) return listed
  const host = canonicalHost(destination.host)
  const name = hostAndPort({ ...destination, host })
  const grant =
    findGrant(
      rules,
      'host',
      (permit) => hostAndPort({ ...permit, host: canonicalHost(permit.host) }) === name,
    ) ?? findGrant(rules, 'port', ({ port }) => isLoopback(host) && port === destination.port)
  if (grant) return allowByGrant(grant)
  if (rules.settings.isLocked(ALLOWED)) return deny(`It is not listed in ${nameSetting(rules, ALLOWED)}.`)
  if (rules.agent && isAgentHost(destination, rules.agent))
    return allow("It is one of the agent's own API hosts.")
  if (rules.sandbox === 'allowNetwork' && !ipaddr.isValid(host) && !isLocalHost(host))
    return allow('The sandbox is set to allow the network.')
  const retry = 'chat.agent.sandbox.retryWithAllowNetworkRequests'
  if (!rules.settings.get(retry))
    return deny(`It is not allowed, and asking is turned off by ${nameSetting(rules, retry)}.`)
  return {
    decision: 'ask',
    reason: 'Once it is allowed, any command can send data there, including your code.',
    request: { kind: 'network', ...destination },
    offers: [[{ kind: 'host', ...destination }]],
    guard: 'boundary',
  }
}
