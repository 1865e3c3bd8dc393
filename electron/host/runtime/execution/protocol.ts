// What the host and a supervisor say to each other: one JSON value a line, with bytes in base64.
import { z } from 'zod'
import type { Environment } from '../../base/git/run.ts'
import type { MountArguments } from './mounts/bubblewrap.ts'
import type { PathLists } from './mounts/seatbelt.ts'

export type SupervisorRequest =
  | { type: 'start'; id: number; argv: [string, ...string[]]; cwd: string; env?: Environment; input?: string }
  /** A program that is talked to: `write` goes to its standard input. */
  | { type: 'open'; id: number; argv: [string, ...string[]]; cwd: string; env?: Environment }
  /** The processes that program `id` now has are its own, and any later one is a command's. */
  | { type: 'started'; id: number }
  /** Freezes or thaws those of program `of`. Answered with an exit status once that is done. */
  | { type: 'rest'; id: number; of: number; resting: boolean }
  /** A program to run on leaving, however that comes about. */
  | { type: 'finally'; id: number; argv: [string, ...string[]] }
  /** A line of bash in a terminal, at low priority. */
  | { type: 'command'; id: number; command: string; cwd: string }
  /** A program of the user's own in a terminal. */
  | { type: 'shell'; id: number; argv: [string, ...string[]]; cwd: string; env?: Environment }
  /** Answered with an exit status: 1 if the command `of` is waiting for its terminal to be typed in. */
  | { type: 'reading'; id: number; of: number }
  | { type: 'type'; id: number; text: string }
  | { type: 'resize'; id: number; columns: number; rows: number }
  | { type: 'kill'; id: number }
  /** Answered with an exit status: 0 once the port leads to the machine's. */
  | { type: 'listen'; id: number; port: number }
  /** Answered with an exit status: 0 if no command has left a process behind. */
  | { type: 'census'; id: number }
  /** Answered with the ports that commands listen on, as lines of standard output. */
  | { type: 'ports'; id: number }
  /** What arrives on the connection is reported as standard output, and its end as an exit. */
  | { type: 'connect'; id: number; port: number }
  /** With no data, ends the connection or the input. */
  | { type: 'write'; id: number; data?: string }

export type RequestOf<Type> = Extract<SupervisorRequest, { type: Type }>

/** Checked on arrival, because the supervisor lives beside the agent's commands. */
export const supervisorReport = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.enum(['stdout', 'stderr']), id: z.number(), data: z.string() }),
  z.object({ type: z.literal('connected'), id: z.number() }),
  /** A command asks something of the host, which answers with `write`. */
  z.object({ type: z.literal('call'), id: z.number(), data: z.string() }),
  z.object({ type: z.literal('exit'), id: z.number(), code: z.number() }),
])

export type SupervisorReport = z.infer<typeof supervisorReport>

export type KeeperRequest =
  | {
      type: 'open'
      /** On Linux. */
      mounts?: MountArguments
      /** On macOS. */
      lists?: PathLists
      sockets: string[]
      anySocket: boolean
      temporary: string
      argv: string[]
      env: Environment
      ripgrep: string
    }
  | { type: 'network-answer'; id: number; allow: boolean }
  | { type: 'close-connections' }

export type KeeperReport =
  | { type: 'network-question'; id: number; host: string; port?: number }
  /** A process that has the sandbox's mounts. */
  | { type: 'started'; pid: number }
