// What the host, a supervisor and a sandbox process can ask of each other. Bytes go in base64.
import type { Environment } from '../../base/git/run.ts'
import type { Destination } from '../policy/network.ts'
import type { MountArguments } from './mounts/bubblewrap.ts'

export interface Program {
  argv: [string, ...string[]]
  cwd: string
  env?: Environment
}

/** The host gives each process and connection an `id`, under which its output and its exit are reported. */
export interface SupervisorCalls {
  start(id: number, program: Program, input: string): void
  /** A program that is talked to: `write` goes to its standard input. */
  open(id: number, program: Program): void
  /** The processes that the program now has are its own, and any later one is a command's. */
  started(id: number): void
  /** Freezes or thaws those. */
  rest(id: number, resting: boolean): void
  /** However the leaving comes about. */
  runOnLeaving(argv: Program['argv']): void
  /** A line of bash in a terminal, at low priority. */
  command(id: number, command: string, cwd: string): void
  /** A program of the user's own in a terminal. */
  shell(id: number, program: Program): void
  /** Whether the command is waiting for its terminal to be typed in. */
  isReading(id: number): boolean
  type(id: number, text: string): void
  resize(id: number, columns: number, rows: number): void
  kill(id: number): void
  /** Whether a command has left a process behind. */
  hasProcesses(): boolean
  listeningPorts(): number[]
  /** Makes a port lead to the machine's. False if something has taken it. */
  relayPort(port: number): Promise<boolean>
  /** False if nothing listens there. What arrives is reported as output, and the end as an exit. */
  connect(id: number, port: number): Promise<boolean>
  /** With no data, ends the connection or the input. */
  write(id: number, data?: string): void
}

export interface SupervisorReports {
  ready(): void
  output(id: number, stream: 'stdout' | 'stderr', data: string): void
  exited(id: number, code: number): void
  /** What a command asks of the host. */
  answer(request: string): Promise<string>
}

export interface BubblewrapRules extends MountArguments {
  kind: 'bubblewrap'
  anySocket: boolean
}

export interface SandboxSetup {
  rules: BubblewrapRules | { kind: 'seatbelt'; text: string }
  temporary: string
  argv: string[]
  env: Environment
  ripgrep: string
}

export interface SandboxCalls {
  open(setup: SandboxSetup): void
  closeConnections(): void
}

export interface SandboxReports {
  mayReach(destination: Destination): Promise<boolean>
  /** With a process that has the sandbox's mounts. */
  started(pid: number): void
}
