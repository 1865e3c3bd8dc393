import type { ApprovalRequest } from '#shared/events.ts'
import { describePermits, scopeWords } from '#shared/permission-wording.ts'
import { type Grant, type Level, levels, type Permit, type SandboxMode } from '#shared/permissions.ts'
import { type SettingSource, sourceWords } from '#shared/settings.ts'
import type { AgentReach } from '#shared/target.ts'
import { platform } from '../../base/platform/index.ts'
import type { Layers } from '../../base/settings/layers.ts'
import type { SettingKey } from '../../base/settings/schema.ts'

/** Everything that a decision about one session rests on. */
export interface Rules {
  settings: Layers
  grants: Grant[]
  level: Level
  sandbox: SandboxMode
  folders: { worktree: string; scratch: string; output: string; data: string; checkout?: string }
  /** Set where `worktree` is the user's checkout. The secrets are absolute paths. */
  borrowed?: { secrets: string[] }
  /** Those of the session's further repositories, which have settings and grants of their own. */
  parts?: (Rules & { id: string })[]
  /** Commands run in the repository's Dev Container. */
  container?: boolean
  /** The session's target, unless that is Local. */
  target?: string
  /** Set while an agent program runs in the session. */
  agent?: AgentReach
}

export interface Question {
  decision: 'ask'
  reason: string
  request: ApprovalRequest
  offers: Permit[][]
  /**
   * What the higher levels do in place of asking. They allow, unless the question is at the sandbox's
   * `boundary`, where they refuse, or is for the `user` alone.
   */
  guard?: 'boundary' | 'user'
}

export type Ruling = { decision: 'allow' | 'deny'; reason: string } | Question

export const allow = (reason: string): Ruling => ({ decision: 'allow', reason })
export const deny = (reason: string): Ruling => ({ decision: 'deny', reason })

export function nameRule(name: string, key: SettingKey, source: SettingSource): string {
  return `the rule \`${name}\` of ${key}, from ${sourceWords[source]}`
}

export function nameSetting({ settings }: Rules, key: SettingKey): string {
  return `${key}, from ${sourceWords[settings.sourceOf(key)]}`
}

export function findGrant<Kind extends Permit['kind']>(
  { grants }: Rules,
  kind: Kind,
  fits: (permit: Permit & { kind: Kind }) => boolean,
): Grant | undefined {
  return grants.find(({ permit }) => permit.kind === kind && fits(permit as Permit & { kind: Kind }))
}

export const nameGrant = ({ permit, scope }: Grant) =>
  `your grant (${scopeWords[scope]}) of ${describePermits([permit])}`

export const allowByGrant = (grant: Grant) => allow(`Allowed by ${nameGrant(grant)}.`)

/** What an administrator has settled, no grant adds to. */
export function isGrantable(settings: Layers, permit: Permit): boolean {
  const mayLeave = settings.get('chat.agent.sandbox.allowUnsandboxedCommands')
  switch (permit.kind) {
    case 'command':
    case 'line':
      return (
        !settings.isLocked('chat.tools.terminal.autoApprove') &&
        settings.get('chat.tools.terminal.enableAutoApprove')
      )
    case 'host':
      return !settings.isLocked('chat.agent.allowedNetworkDomains')
    case 'url':
      return !settings.isLocked('chat.tools.urls.autoApprove')
    case 'tool':
      return !settings.isLocked('coppice.tools.ask')
    case 'port':
      return mayLeave && !settings.isLocked('chat.agent.allowedNetworkDomains')
    case 'socket':
    case 'file':
    case 'folder':
    case 'writable':
      return mayLeave && !settings.isLocked(platform.fileSystemSetting)
    case 'read':
      return !settings.isLocked(platform.fileSystemSetting)
    case 'write':
      return (
        !settings.isLocked(platform.fileSystemSetting) && !settings.isLocked('chat.tools.edits.autoApprove')
      )
  }
}

export function sandboxMode(settings: Layers, waived = false): SandboxMode {
  const mode = settings.get('chat.agent.sandbox.enabled')
  if (mode === 'off' || (waived && mayWaiveSandbox(settings))) return 'off'
  const open = settings.get('chat.agent.sandbox.allowNetwork')
  if (settings.isLocked('chat.agent.sandbox.allowNetwork')) return open ? 'allowNetwork' : 'on'
  if (settings.isLocked('chat.agent.sandbox.enabled')) return mode
  return open ? 'allowNetwork' : mode
}

export function mayWaiveSandbox(settings: Layers): boolean {
  return (
    !settings.isLocked('chat.agent.sandbox.enabled') &&
    settings.valueIn('policy', 'chat.agent.sandbox.allowUnsandboxedCommands') !== false
  )
}

function configuredLevel(settings: Layers): Level {
  const level = settings.get('chat.permissions.default')
  return level === 'autoApprove' ? 'bypass' : level
}

/** A level that the policy sets is also the highest one. */
export function allowedLevels(settings: Layers): Level[] {
  if (settings.valueIn('policy', 'chat.tools.global.autoApprove') === false) return ['default']
  const highest = settings.isLocked('chat.permissions.default') ? configuredLevel(settings) : 'autopilot'
  return levels.slice(0, levels.indexOf(highest) + 1)
}

export function effectiveLevel(settings: Layers, wanted = configuredLevel(settings)): Level {
  return allowedLevels(settings).includes(wanted) ? wanted : 'default'
}

const ASKING_RULES = [
  'chat.tools.terminal.autoApprove',
  'chat.tools.terminal.enableAutoApprove',
  'chat.tools.edits.autoApprove',
  'chat.tools.urls.autoApprove',
  'chat.tools.eligibleForAutoApproval',
  'chat.agent.sandbox.allowAutoApprove',
  'coppice.tools.ask',
] as const

/** Whether an agent program may be put in a mode where it acts without asking Coppice. */
export function mayStopAsking({ level, settings }: Pick<Rules, 'level' | 'settings'>): boolean {
  return level !== 'default' && !ASKING_RULES.some((key) => settings.isLocked(key))
}
