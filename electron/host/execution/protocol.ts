// What the host and a supervisor say to each other: one JSON value a line, with bytes in base64.
import { z } from 'zod'
import type { Environment } from '../git/run.ts'

export type SupervisorRequest =
  | { type: 'start'; id: number; argv: [string, ...string[]]; cwd: string; env?: Environment; input?: string }
  | { type: 'kill'; id: number }
  /** Answered with an exit status: 0 if no command has left a process behind. */
  | { type: 'census'; id: number }
  /** What arrives on the connection is reported as standard output, and its end as an exit. */
  | { type: 'connect'; id: number; port: number }
  /** With no data, ends the connection. */
  | { type: 'write'; id: number; data?: string }

/** Checked on arrival, because the supervisor lives beside the agent's commands. */
export const supervisorReport = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.enum(['stdout', 'stderr']), id: z.number(), data: z.string() }),
  z.object({ type: z.literal('connected'), id: z.number() }),
  z.object({ type: z.literal('exit'), id: z.number(), code: z.number() }),
])

export type SupervisorReport = z.infer<typeof supervisorReport>

export interface SandboxPaths {
  denyRead: string[]
  allowRead: string[]
  allowWrite: string[]
  denyWrite: string[]
}

export type KeeperRequest =
  | { type: 'open'; paths: SandboxPaths; scratch: string; argv: string[]; env: Environment; ripgrep: string }
  | { type: 'network-answer'; id: number; allow: boolean }

export type KeeperReport = { type: 'network-question'; id: number; host: string; port?: number }
