import { type ChildProcess, spawn } from 'node:child_process'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { Duplex, type Readable, type Writable } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import { CoppiceError } from '#shared/problem.ts'
import { programsFolder } from '../../../discovery/installation.ts'
import { type Environment, killGroup, type ProcessResult } from '../../base/git/run.ts'
import {
  type RequestOf,
  type SupervisorReport,
  type SupervisorRequest,
  supervisorReport,
} from './protocol.ts'

export interface Launch {
  argv: [string, ...string[]]
  cwd: string
  env?: Environment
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

export type TerminalLaunch = Omit<RequestOf<'command'>, 'id'> | Omit<RequestOf<'shell'>, 'id'>

export type OutputListener = (data: Buffer, stream: 'stdout' | 'stderr') => void

const KILLED = 137
const STOP_GRACE_MS = 3000
const CENSUS_WAIT_MS = 5000

export const supervisorArgv = [process.execPath, join(programsFolder, 'supervisor.js')]

/** The host's end of a supervisor program. */
export class Supervisor {
  /** Rejects, with what the program printed as the detail, if it ends before it is ready. */
  readonly ready: Promise<void>
  readonly ended: Promise<void>
  /** Answers what a command asks of the host. It must not reject. */
  onCall: (request: string) => Promise<string> = async () => ''
  readonly #child: ChildProcess
  readonly #running = new Map<
    number,
    { onOutput: OutputListener; onConnected?(): void; resolve(code: number): void }
  >()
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
    createInterface({ input: child.stdout as Readable }).on('line', (line) => {
      const report = parseReport(line)
      if (report?.type === 'ready') ready.resolve()
      else if (report?.type === 'exit') this.#finish(report.id, report.code)
      else if (report?.type === 'connected') this.#running.get(report.id)?.onConnected?.()
      else if (report?.type === 'call') void this.#answer(report.id, report.data)
      else if (report) this.#running.get(report.id)?.onOutput(Buffer.from(report.data, 'base64'), report.type)
    })
    // A keeper that was killed could not end its own helpers.
    child.once('exit', () => killGroup(this.#child.pid))
    this.ready = ready.promise
    this.ended = new Promise((resolve) => {
      child.once('close', () => {
        this.#alive = false
        ready.reject(new CoppiceError('supervisor-failed', 'Commands could not be started.', printed.trim()))
        for (const id of this.#running.keys()) this.#finish(id, KILLED)
        resolve()
      })
    })
  }

  start({ input, ...launch }: Launch, onOutput: OutputListener): RunningProcess {
    const id = this.#nextId++
    const exited = this.#request(
      { type: 'start', id, ...launch, input: Buffer.from(input ?? '').toString('base64') },
      onOutput,
    )
    return { exited, kill: () => this.#send({ type: 'kill', id }) }
  }

  open(launch: Omit<Launch, 'input'>, onOutput: OutputListener): RunningProgram {
    const id = this.#nextId++
    return {
      exited: this.#request({ type: 'open', id, ...launch }, onOutput),
      kill: () => this.#send({ type: 'kill', id }),
      write: (data) => this.#send({ type: 'write', id, data: data && Buffer.from(data).toString('base64') }),
      started: () => this.#send({ type: 'started', id }),
      rest: (resting) => this.#request({ type: 'rest', id: this.#nextId++, of: id, resting }, () => {}),
    }
  }

  runOnLeaving(argv: Launch['argv']): void {
    this.#send({ type: 'finally', id: this.#nextId++, argv })
  }

  startTerminal(launch: TerminalLaunch, onOutput: (text: string) => void): RunningTerminal {
    const id = this.#nextId++
    return {
      exited: this.#request({ ...launch, id }, (data) => onOutput(data.toString())),
      kill: () => this.#send({ type: 'kill', id }),
      isReading: async () =>
        (await this.#request({ type: 'reading', id: this.#nextId++, of: id }, () => {})) === 1,
      type: (text) => this.#send({ type: 'type', id, text }),
      resize: (columns, rows) => this.#send({ type: 'resize', id, columns, rows }),
    }
  }

  /** Makes a port where the supervisor is lead to the machine's. False if something there has taken it. */
  async relayPort(port: number): Promise<boolean> {
    return (await this.#request({ type: 'listen', id: this.#nextId++, port }, () => {})) === 0
  }

  /** Whether a command has left a process behind. One that does not answer is taken to have. */
  async hasProcesses(): Promise<boolean> {
    const answer = this.#request({ type: 'census', id: this.#nextId++ }, () => {})
    return (await Promise.race([answer, sleep(CENSUS_WAIT_MS, 1, { ref: false })])) === 1
  }

  async listeningPorts(): Promise<number[]> {
    let listed = ''
    const answer = this.#request({ type: 'ports', id: this.#nextId++ }, (data) => {
      listed += data
    })
    await Promise.race([answer, sleep(CENSUS_WAIT_MS, 1, { ref: false })])
    return listed
      .split('\n')
      .map(Number)
      .filter((port) => Number.isInteger(port) && port > 0 && port < 65_536)
  }

  /** A connection to a port where the supervisor is. Undefined if nothing listens there. */
  connect(port: number): Promise<Duplex | undefined> {
    const id = this.#nextId++
    const tell = (request: SupervisorRequest, done: () => void) => {
      this.#send(request)
      done()
    }
    const stream = new Duplex({
      read() {},
      write: (data: Buffer, _encoding, done) =>
        tell({ type: 'write', id, data: data.toString('base64') }, done),
      final: (done) => tell({ type: 'write', id }, done),
      destroy: (_error, done) => tell({ type: 'kill', id }, () => done(null)),
    })
    return new Promise((resolve) => {
      void this.#request(
        { type: 'connect', id, port },
        (data) => stream.push(data),
        () => resolve(stream),
      ).then(() => {
        stream.push(null)
        resolve(undefined)
      })
    })
  }

  #request(request: SupervisorRequest, onOutput: OutputListener, onConnected?: () => void): Promise<number> {
    if (!this.#alive) return Promise.resolve(KILLED)
    this.#send(request)
    return new Promise((resolve) => this.#running.set(request.id, { onOutput, onConnected, resolve }))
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

  async #answer(id: number, request: string): Promise<void> {
    this.#send({ type: 'write', id, data: Buffer.from(await this.onCall(request)).toString('base64') })
    this.#send({ type: 'write', id })
  }

  #send(request: SupervisorRequest): void {
    ;(this.#child.stdin as Writable).write(`${JSON.stringify(request)}\n`)
  }

  #finish(id: number, code: number): void {
    this.#running.get(id)?.resolve(code)
    this.#running.delete(id)
  }
}

function parseReport(line: string): SupervisorReport | undefined {
  try {
    return supervisorReport.parse(JSON.parse(line))
  } catch {
    return undefined
  }
}

export function spawnSupervisor(env: Environment): ChildProcess {
  return spawn(process.execPath, supervisorArgv.slice(1), {
    env: { ...env, ELECTRON_RUN_AS_NODE: '1' },
    detached: true,
  })
}

/** A supervisor with no sandbox around it. */
export async function startPlainSupervisor(env: Environment): Promise<Supervisor> {
  const supervisor = new Supervisor(spawnSupervisor(env))
  await supervisor.ready
  return supervisor
}
