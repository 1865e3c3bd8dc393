import { type ChildProcess, spawn } from 'node:child_process'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { Duplex, type Readable } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import { type BirpcReturn, createBirpc } from 'birpc'
import { CoppiceError } from '#shared/problem.ts'
import { programsFolder } from '../../../discovery/installation.ts'
import type { Environment, ProcessResult } from '../../base/git/run.ts'
import { ownNode } from '../../base/own-node.ts'
import { killGroup } from '../../base/platform/kill.ts'
import type { Program, SupervisorCalls, SupervisorReports } from './protocol.ts'
import { parseMessage, portList } from './supervisor-messages.ts'

export interface Launch extends Program {
  input?: string | Buffer
}

export interface RunningProcess {
  /** The exit status. A signal counts as 128 plus its number, as in a shell. */
  exited: Promise<number>
  kill(): void
}

export interface RunningTerminal extends RunningProcess {
  isReading(): Promise<boolean>
  type(text: string): void
  resize(columns: number, rows: number): void
}

export interface RunningProgram extends RunningProcess {
  /** With nothing, ends its input. */
  write(data?: Uint8Array): void
  /** Call once it has started whatever helpers it keeps. */
  started(): void
  rest(resting: boolean): Promise<unknown>
}

export type TerminalLaunch = { type: 'command'; command: string; cwd: string } | ({ type: 'shell' } & Program)

export type OutputListener = (data: Buffer, stream: 'stdout' | 'stderr') => void

const KILLED = 137
const STOP_GRACE_MS = 3000
const ANSWER_WAIT_MS = 5000

export const supervisorProgram = join(programsFolder, 'supervisor.js')

/** The host's end of a supervisor program. */
export class Supervisor {
  /** Rejects, with what the program printed as the detail, if it ends before it is ready. */
  readonly ready: Promise<void>
  readonly ended: Promise<void>
  /** Answers what a command asks of the host. It must not reject. */
  onCall: (request: string) => Promise<string> = async () => ''
  readonly #child: ChildProcess
  readonly #remote: BirpcReturn<SupervisorCalls, SupervisorReports>
  readonly #running = new Map<number, { onOutput: OutputListener; resolve(code: number): void }>()
  #nextId = 0
  #alive = true

  /** `child` leads its own process group, and its standard streams are pipes to the supervisor. */
  constructor(child: ChildProcess) {
    this.#child = child
    const ready = Promise.withResolvers<void>()
    let printed = ''
    const note = (text: unknown) => {
      printed = `${printed}${text}`.slice(-4000)
    }
    child.stderr?.on('data', note)
    child.on('error', note)
    child.stdin?.on('error', () => {})
    const reports: SupervisorReports = {
      ready: ready.resolve,
      output: (id, stream, data) => this.#running.get(id)?.onOutput(Buffer.from(data, 'base64'), stream),
      exited: (id, code) => this.#finish(id, code),
      answer: (request) => this.onCall(request),
    }
    this.#remote = createBirpc<SupervisorCalls, SupervisorReports>(reports, {
      post: (message) => void child.stdin?.write(`${JSON.stringify(message)}\n`),
      on: (receive) =>
        void createInterface({ input: child.stdout as Readable }).on('line', (line) => {
          const message = parseMessage(line)
          if (message) receive(message)
        }),
      timeout: -1,
    })
    // A sandbox process that was killed could not end its own helpers.
    child.once('exit', () => killGroup(this.#child.pid))
    this.ready = ready.promise
    this.ended = new Promise((resolve) => {
      child.once('close', () => {
        this.#alive = false
        this.#remote.$close()
        ready.reject(new CoppiceError('supervisor-failed', 'Commands could not be started.', printed.trim()))
        for (const id of this.#running.keys()) this.#finish(id, KILLED)
        resolve()
      })
    })
  }

  /** The process under which all of its own run. */
  get root(): number | undefined {
    return this.#child.pid
  }

  start({ input = '', ...program }: Launch, onOutput: OutputListener): RunningProcess {
    const id = this.#nextId++
    this.#tell('start', id, program, Buffer.from(input).toString('base64'))
    return this.#follow(id, onOutput)
  }

  open(program: Program, onOutput: OutputListener): RunningProgram {
    const id = this.#nextId++
    this.#tell('open', id, program)
    return {
      ...this.#follow(id, onOutput),
      write: (data) => this.#tell('write', id, data && Buffer.from(data).toString('base64')),
      started: () => this.#tell('started', id),
      rest: (resting) => this.#ask('rest', id, resting),
    }
  }

  runOnLeaving(argv: Launch['argv']): void {
    this.#tell('runOnLeaving', argv)
  }

  startTerminal(launch: TerminalLaunch, onOutput: (text: string) => void): RunningTerminal {
    const id = this.#nextId++
    if (launch.type === 'command') this.#tell('command', id, launch.command, launch.cwd)
    else this.#tell('shell', id, launch)
    return {
      ...this.#follow(id, (data) => onOutput(data.toString())),
      isReading: async () => (await this.#ask('isReading', id)) === true,
      type: (text) => this.#tell('type', id, text),
      resize: (columns, rows) => this.#tell('resize', id, columns, rows),
    }
  }

  /** Makes a port where the supervisor is lead to the machine's. False if something there has taken it. */
  async relayPort(port: number): Promise<boolean> {
    return (await this.#ask('relayPort', port)) === true
  }

  /** Whether a command has left a process behind. One that does not answer is taken to have. */
  async hasProcesses(): Promise<boolean> {
    return (
      (await Promise.race([this.#ask('hasProcesses'), sleep(ANSWER_WAIT_MS, true, { ref: false })])) === true
    )
  }

  async listeningPorts(): Promise<number[]> {
    return portList.parse(
      await Promise.race([this.#ask('listeningPorts'), sleep(ANSWER_WAIT_MS, [], { ref: false })]),
    )
  }

  /** A connection to a port where the supervisor is. Undefined if nothing listens there. */
  async connect(port: number): Promise<Duplex | undefined> {
    const id = this.#nextId++
    const stream = new Duplex({
      read() {},
      write: (data: Buffer, _encoding, done) => done(void this.#tell('write', id, data.toString('base64'))),
      final: (done) => done(void this.#tell('write', id)),
      destroy: (_error, done) => done(void this.#tell('kill', id)),
    })
    void this.#follow(id, (data) => stream.push(data)).exited.then(() => stream.push(null))
    return (await this.#ask('connect', id, port)) === true ? stream : undefined
  }

  async collect(
    launch: Launch,
    signal?: AbortSignal,
    onLog?: (text: string) => void,
  ): Promise<ProcessResult> {
    const chunks = { stdout: [] as Buffer[], stderr: [] as Buffer[] }
    const running = this.start(launch, (data, stream) => {
      chunks[stream].push(data)
      if (stream === 'stderr') onLog?.(data.toString())
    })
    signal?.addEventListener('abort', running.kill, { once: true })
    const exitCode = await running.exited
    signal?.removeEventListener('abort', running.kill)
    return { stdout: Buffer.concat(chunks.stdout), stderr: Buffer.concat(chunks.stderr).toString(), exitCode }
  }

  /** Ends every process that the supervisor started. */
  async stop(graceMs = STOP_GRACE_MS): Promise<void> {
    if (!this.#alive) return
    this.#child.stdin?.end()
    const force = setTimeout(() => killGroup(this.#child.pid), graceMs)
    await this.ended
    clearTimeout(force)
  }

  #follow(id: number, onOutput: OutputListener): RunningProcess {
    const { promise: exited, resolve } = Promise.withResolvers<number>()
    if (this.#alive) this.#running.set(id, { onOutput, resolve })
    else resolve(KILLED)
    return { exited, kill: () => this.#tell('kill', id) }
  }

  #tell<Name extends keyof SupervisorCalls>(name: Name, ...args: Parameters<SupervisorCalls[Name]>): void {
    if (this.#alive) void this.#remote.$callEvent(name, ...args)
  }

  /** Undefined if it has gone. The answer is unchecked. */
  #ask<Name extends keyof SupervisorCalls>(
    name: Name,
    ...args: Parameters<SupervisorCalls[Name]>
  ): Promise<unknown> {
    return this.#remote.$call(name, ...args).catch(() => undefined)
  }

  #finish(id: number, code: number): void {
    this.#running.get(id)?.resolve(code)
    this.#running.delete(id)
  }
}

export function spawnSupervisor(env: Environment): ChildProcess {
  return spawn(ownNode, [supervisorProgram], { env, detached: true })
}

/** A supervisor with no sandbox around it. */
export async function startPlainSupervisor(env: Environment): Promise<Supervisor> {
  const supervisor = new Supervisor(spawnSupervisor(env))
  await supervisor.ready
  return supervisor
}
