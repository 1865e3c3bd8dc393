import { Duplex } from 'node:stream'
import { shellLine } from '#shared/words.ts'
import { newId } from '../../../base/store/ids.ts'
import {
  type Launch,
  type OutputListener,
  type RunningProcess,
  type RunningProgram,
  type RunningTerminal,
  Supervisor,
  type TerminalLaunch,
} from '../supervisor.ts'
import { KILL_MARKED, LIST_MARKED, LISTENS, LOGIN, MARK, RELAY, RUN, SIGNAL } from './scripts.ts'

export interface Container {
  engine: string
  id: string
  user: string
  /** Where the definition has the project. */
  folder: string
  envFile: string
}

const STOP_GRACE_MS = 30_000

/** A supervisor on this machine that does its work inside a container, through the engine's `exec`. */
export class ContainerSupervisor extends Supervisor {
  #container?: Container
  #frozen: string[] = []

  /** Until this is called, it starts programs on this machine. */
  enter(container: Container): void {
    this.#container = container
  }

  get folder(): string | undefined {
    return this.#container?.folder
  }

  /** The user's own shell in the container. */
  get shellArgv(): Launch['argv'] {
    return this.#exec(['--tty', '--env', 'TERM=xterm-256color'], ['sh', '-c', LOGIN])
  }

  override start(launch: Launch, onOutput: OutputListener): RunningProcess {
    if (!this.#container) return super.start(launch, onOutput)
    const mark = newId()
    return this.#killableInside(super.start(this.#inside(launch, mark), onOutput), mark)
  }

  override open(launch: Launch, onOutput: OutputListener): RunningProgram {
    const mark = newId()
    let own = Promise.resolve<string[] | undefined>([])
    return {
      ...this.#killableInside(super.open(this.#inside(launch, mark), onOutput), mark),
      started: () => {
        own = this.#marked(mark)
      },
      rest: async (resting) => {
        const known = (await own) ?? []
        const live = resting ? await this.#marked() : undefined
        const frozen = live?.every((pid) => known.includes(pid)) ? live : []
        const signalled = resting ? frozen : this.#frozen
        if (signalled.length > 0) await this.#script(SIGNAL, resting ? 'STOP' : 'CONT', ...signalled)
        this.#frozen = frozen
      },
    }
  }

  override startTerminal(launch: TerminalLaunch, onOutput: (text: string) => void): RunningTerminal {
    if (launch.type !== 'command') return super.startTerminal(launch, onOutput)
    const mark = newId()
    const argv = this.#exec(['--tty', '--env', `${MARK}=${mark}`], ['sh', '-c', RUN, 'sh', launch.command])
    const running = super.startTerminal({ ...launch, command: shellLine(argv) }, onOutput)
    // The engine's client is always reading its terminal.
    return { ...this.#killableInside(running, mark), isReading: async () => false }
  }

  override async hasProcesses(): Promise<boolean> {
    return (await this.#marked())?.some((pid) => !this.#frozen.includes(pid)) ?? true
  }

  override async connect(port: number): Promise<Duplex | undefined> {
    if ((await this.#script(LISTENS, `${port}`)) === undefined) return undefined
    const argv = this.#exec([], ['sh', '-c', RELAY, 'sh', `${port}`])
    const relay = super.open({ argv, cwd: '/' }, (data, from) => from === 'stdout' && stream.push(data))
    const stream = new Duplex({
      read() {},
      write: (data, _encoding, done) => done(void relay.write(data)),
      final: (done) => done(void relay.write()),
      destroy: (_error, done) => done(void relay.kill()),
    })
    void relay.exited.then(() => stream.push(null))
    return stream
  }

  override stop(): Promise<void> {
    return super.stop(STOP_GRACE_MS)
  }

  /** Ending the engine's client leaves what it started running. */
  #killableInside<Running extends RunningProcess>(running: Running, mark: string): Running {
    return { ...running, kill: () => void this.#script(KILL_MARKED, mark).then(running.kill) }
  }

  async #marked(mark = ''): Promise<string[] | undefined> {
    return (await this.#script(LIST_MARKED, mark))?.split('\n').filter(Boolean)
  }

  /** What it prints, or undefined if it fails. */
  async #script(script: string, ...args: string[]): Promise<string | undefined> {
    let printed = ''
    const argv = this.#exec([], ['sh', '-c', script, 'sh', ...args])
    const running = super.start({ argv, cwd: '/' }, (data, from) => {
      if (from === 'stdout') printed += data
    })
    return (await running.exited) === 0 ? printed : undefined
  }

  /** Keys go by name, because anyone on the machine can read a command line. The rest would mislead the client. */
  #inside({ argv, cwd, env = {}, input }: Launch, mark: string): Launch {
    const variables = Object.entries({ ...env, [MARK]: mark })
    const isOpen = ([name]: [string, unknown]) => /^(XDG_|GIT_|HOME$|PATH$)/.test(name)
    const options = variables.flatMap((variable) => [
      '--env',
      isOpen(variable) ? variable.join('=') : variable[0],
    ])
    const byName = Object.fromEntries(variables.filter((variable) => !isOpen(variable)))
    return { argv: this.#exec(options, argv, cwd), cwd: '/', env: byName, input }
  }

  #exec(options: string[], argv: string[], cwd?: string): Launch['argv'] {
    const { engine, id, user, folder, envFile } = this.#container as Container
    const about = ['--user', user, '--workdir', cwd ?? folder, '--env-file', envFile]
    return [engine, 'exec', '--interactive', ...about, ...options, id, ...argv]
  }
}
