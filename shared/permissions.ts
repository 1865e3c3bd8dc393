// Levels, permits and audit entries are stored in users' databases.
export const levels = ['default', 'bypass', 'autopilot'] as const

export type Level = (typeof levels)[number]

export const scopes = ['session', 'repository', 'always'] as const

export type Scope = (typeof scopes)[number]

/** Before a call is made, or before what it brought back reaches the model. */
export type Phase = 'request' | 'result'

/** A `file` or a `folder` is opened for reading. */
export type PathOpening = { kind: 'socket' | 'file' | 'folder' | 'writable'; path: string }

/** macOS's checker of certificates. It serves commands as a socket's program would, and is granted as one. */
export const TRUST_SERVICE = '/usr/libexec/trustd'

/** Something on this machine that the sandbox hides, and that a project's tests may need. */
export type Opening = { kind: 'port'; port: number } | PathOpening

/** Something that the sandbox kept from a command. */
export interface Blocked {
  /** What would let the command through. */
  permit: Opening | { kind: 'host'; host: string; port?: number }
  reason: string
  /** What the user said in denying it. `reason` has that too. */
  feedback?: string
  /** A rule or a policy keeps it shut, whatever the user answers. */
  final?: true
}

export type Permit =
  /** One command of a line. Unless `exact`, any further arguments may follow. */
  | { kind: 'command'; words: string[]; exact: boolean; outside: boolean }
  | { kind: 'line'; line: string; outside: boolean }
  | { kind: 'host'; host: string; port?: number }
  /** With `local`, the address may be on this machine or its network. */
  | { kind: 'url'; pattern: string; phase: Phase; local: boolean }
  | { kind: 'read' | 'write'; path: string }
  /** A tool's name, or `source/*`. */
  | { kind: 'tool'; tool: string; phase: Phase }
  | Opening

export interface Grant {
  id: string
  scope: Scope
  /** The session's or the repository's id. Empty for `always`. */
  owner: string
  permit: Permit
  createdAt: number
}

export interface AuditEntry {
  /** The tool's name, or `network` or `setup`. */
  tool: string
  subject: string
  phase: Phase
  allowed: boolean
  by: 'user' | 'rule'
  reason: string
}

export type SandboxMode = 'on' | 'allowNetwork' | 'off'

/** What holds for one session, once every setting and grant is taken into account. */
export interface SessionPolicy {
  level: Level
  sandbox: SandboxMode
  readable: string[]
  writable: string[]
  hidden: string[]
  frozen: string[]
  /** Folders of the user's that commands read, and whose changes are kept apart. */
  shared: string[]
  variables: string[]
  allowedDomains: string[]
  deniedDomains: string[]
  /** Those of the agent program that is running. */
  agentHosts: string[]
  /** Whether the agent may ask to run a command outside the sandbox. */
  mayAskToLeave: boolean
  grants: Grant[]
}

/** What the settings come to for one repository, as far as a window needs to know. */
export interface RepositoryPolicy {
  sandbox: SandboxMode
  defaultLevel: Level
  /** Those that the administrator allows. */
  levels: Level[]
  inlineOutput: boolean
}

export function hostAndPort({ host, port }: { host: string; port?: number }): string {
  return port === undefined ? host : `${host}:${port}`
}
