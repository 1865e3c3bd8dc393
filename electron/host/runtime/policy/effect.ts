import { relative } from 'node:path'
import type { ApprovalRequest } from '#shared/events.ts'
import type { Opening, Phase } from '#shared/permissions.ts'
import { contains } from '../../base/paths.ts'
import type { CommandEffect } from './commands.ts'
import type { FileEffect } from './files.ts'
import type { Destination } from './network.ts'
import type { Rules } from './rules.ts'

/** What is about to happen. Policy judges this, never the model's account of it. */
export type Effect =
  | FileEffect
  | CommandEffect
  | { kind: 'host'; destination: Destination }
  /** A `contained` address is served from the session's own sandbox. */
  | { kind: 'url'; url: URL; resolvesLocally?: boolean; contained?: boolean }
  | { kind: 'page'; url: URL; content: string }
  | { kind: 'opening'; opening: Opening; explanation?: string }
  | { kind: 'result'; content: string }
  /** A tool of an agent program, of which nothing is known but that the agent asks first. */
  | { kind: 'call' }
  /** What the server `claims` of its tool is only shown. */
  | { kind: 'mcp'; sandboxed: boolean; input: unknown; claims: string[] }
  /** It touches only the session's own terminals or conversation. */
  | { kind: 'none' }

export interface Caller {
  name: string
  /** The set that the tool belongs to. */
  source?: string
  /** The name that VS Code's settings know it by. */
  reference?: string
  subject: string
  /** What a PreToolUse hook has said of the call. */
  hook?: { permission: 'allow' | 'ask'; reason?: string }
}

export const phaseOf = ({ kind }: Effect): Phase =>
  kind === 'page' || kind === 'result' ? 'result' : 'request'

export function requestFor(
  effect: Effect,
  { name, source, reference, subject }: Caller,
  { folders }: Rules,
): ApprovalRequest {
  switch (effect.kind) {
    case 'command':
      return {
        kind: 'command',
        command: effect.command,
        explanation: effect.explanation,
        sandboxed: effect.sandboxed || undefined,
      }
    case 'write':
      return contains(folders.worktree, effect.path)
        ? { kind: 'write', path: relative(folders.worktree, effect.path), diff: '', inWorktree: true }
        : { kind: 'write', path: effect.path, diff: '' }
    case 'url':
      return { kind: 'url', url: effect.url.href }
    case 'mcp':
      return {
        kind: 'tool',
        tool: `${source}/${reference}`,
        subject: JSON.stringify(effect.input, null, 2).replace(/^\{\n +(.*)\n\}$/, '{ $1 }'),
      }
    case 'page':
    case 'result':
      return { kind: 'result', subject, content: effect.content }
    default:
      return { kind: 'tool', tool: name, subject }
  }
}
