import { type } from '@orpc/contract'
import { z } from 'zod'
import { type AuditEntry, type Grant, levels, type SessionPolicy } from '../permissions.ts'
import { ofSession } from './common.ts'
import { byRepository, bySession, onPicked, session } from './routes.ts'

export interface Explanation {
  decision: 'allow' | 'ask'
  reason: string
}

export interface ToolInfo {
  name: string
  source: string
}

export const openingRequest = z.object({
  kind: z.enum(['port', 'socket', 'file', 'folder', 'writable']),
  target: z.coerce.string<string>().trim().min(1, 'Enter a port or a path.'),
})

export const allowable = ['host', ...openingRequest.shape.kind.options] as const

export type OpeningRequest = z.infer<typeof openingRequest>

export const permissions = {
  /** Takes effect at once, also on approvals that are waiting. */
  setLevel: bySession.input(ofSession.extend({ level: z.enum(levels) })).output(session),
  /** Lets one session's commands run with no sandbox, under the terminal rules, or puts them back. */
  waiveSandbox: bySession.input(ofSession.extend({ waived: z.boolean() })).output(session),
  policy: bySession.input(ofSession).output(type<SessionPolicy>()),
  /** Oldest first. */
  audit: bySession.input(ofSession).output(type<(AuditEntry & { seq: number; at: number })[]>()),
  grants: onPicked.output(type<Grant[]>()),
  /** Grants what the sandbox has kept from a session, for its repository. */
  allow: bySession
    .input(ofSession.extend({ kind: z.enum(allowable), target: openingRequest.shape.target }))
    .output(type<void>()),
  /** Opens a port, socket, file or folder to the sandboxes of one repository. */
  open: byRepository.input(openingRequest.extend({ repositoryId: z.string() })).output(type<void>()),
  revoke: onPicked.input(z.object({ grantId: z.string().min(1) })).output(type<Grant[]>()),
  /** What the terminal rules decide for a command in `folder` when there is no sandbox. */
  explain: onPicked
    .input(z.object({ command: z.string(), folder: z.string().optional() }))
    .output(type<Explanation>()),
  tools: onPicked.output(type<ToolInfo[]>()),
}
