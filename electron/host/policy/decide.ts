import { isIP } from 'node:net'
import { relative, sep } from 'node:path'
import type { ApprovalRequest } from '#shared/events.ts'
import { hostAndPort } from '#shared/session.ts'
import { contains } from './paths.ts'

/** What a tool call will do. Paths are absolute, with symbolic links resolved. */
export type Effect =
  | { kind: 'read'; path: string }
  | { kind: 'write'; path: string; diff: string }
  | { kind: 'command'; command: string; sandboxed: boolean; explanation?: string }

export type Ruling =
  | { decision: 'allow' }
  | { decision: 'deny'; reason: string }
  | { decision: 'ask'; reason: string; request: ApprovalRequest }

export interface PathRules {
  worktree: string
  scratch: string
  output: string
  dataFolder: string
}

export interface NetworkRules {
  mode: 'on' | 'allowNetwork' | 'off'
  allowed: string[]
  denied: string[]
  /** As `host:port`. */
  grantedToSession: string[]
}

const allow: Ruling = { decision: 'allow' }
const deny = (reason: string): Ruling => ({ decision: 'deny', reason })

// File tools run in the host, where these would show its environment and memory.
const SYSTEM_FOLDERS = ['/proc', '/sys', '/dev']

export function decideEffect(effect: Effect, rules: PathRules): Ruling {
  if (effect.kind === 'command') {
    if (effect.sandboxed) return allow
    const { command, explanation } = effect
    const reason =
      'Outside the sandbox, a command can read and change anything that you can, and reach any host.'
    return { decision: 'ask', reason, request: { kind: 'command', command, explanation } }
  }
  const { path } = effect
  if (contains(rules.worktree, path)) {
    const inGitFolder = relative(rules.worktree, path)
      .split(sep)
      .some((part) => part.toLowerCase() === '.git')
    return effect.kind === 'write' && inGitFolder
      ? deny('File tools do not write in .git. Use git commands.')
      : allow
  }
  if (contains(rules.scratch, path) || (effect.kind === 'read' && contains(rules.output, path))) return allow
  if (contains(rules.dataFolder, path))
    return deny("That path holds Coppice's own data and other sessions' work.")
  if (SYSTEM_FOLDERS.some((folder) => contains(folder, path)))
    return deny('File tools do not open system files.')
  const reason =
    effect.kind === 'read'
      ? 'What it reads is sent to the model.'
      : 'Checkpoints cover only the worktree, so this change cannot be undone from here.'
  return { decision: 'ask', reason, request: effect }
}

export function decideNetwork(destination: { host: string; port?: number }, rules: NetworkRules): Ruling {
  const host = destination.host.toLowerCase().replace(/\.$/, '')
  const matches = (pattern: string) => matchesDomain(host, destination.port, pattern.toLowerCase())
  if (rules.denied.some(matches)) return deny('It is listed in chat.agent.deniedNetworkDomains.')
  if (rules.allowed.some(matches) || rules.grantedToSession.includes(hostAndPort(destination))) return allow
  // Addresses, in any spelling, and bare names lead to this machine or its neighbours.
  const isPublicName = !isIP(host) && /\.[a-z][a-z0-9-]*$/.test(host) && !host.endsWith('.localhost')
  if (rules.mode === 'allowNetwork' && isPublicName) return allow
  const reason = 'Once it is allowed, any command in this session can send data there, including your code.'
  return { decision: 'ask', reason, request: { kind: 'network', ...destination } }
}

function matchesDomain(host: string, port: number | undefined, pattern: string): boolean {
  const domain = pattern.replace(new RegExp(`:${port}$`), '')
  return domain === '*' || (domain.startsWith('*.') ? host.endsWith(domain.slice(1)) : host === domain)
}
