import { Duplex } from 'node:stream'
import { shellLine } from '#shared/words.ts'
import { newId } from '../../store/ids.ts'
import {
  type Launch,
  type OutputListener,
  type RunningProcess,
  type RunningTerminal,
  Supervisor,
  type TerminalLaunch,
} from '../supervisor.ts'

export interface Container {
  engine: string
  id: string
  user: string
  /** Where the definition has the project. */
  folder: string
  envFile: string
}

const MARK = 'COPPICE_IN_CONTAINER'
const STOP_GRACE_MS = 30_000

// An image may have nothing but a POSIX shell.
const RUN = 'trap "" HUP; exec "$(command -v bash || echo sh)" -c "$1"'
const LOGIN =
  'shell=$(grep "^$(id -un):" /etc/passwd | cut -d: -f7); [ -x "$shell" ] || shell=sh; exec "$shell" -l'
const ANY_MARKED = `cat /proc/[0-9]*/environ 2>/dev/null | tr '\\0' '\\n' | grep -q '^${MARK}='; [ $? = 1 ]`
const KILL_MARKED = `for signal in TERM KILL; do for p in /proc/[0-9]*; do
  tr '\\0' '\\n' < $p/environ | grep -qx "$1" && kill -s $signal "\${p#/proc/}"
done; [ $signal = KILL ] || sleep 1; done 2>/dev/null`
const LISTENS = `cat /proc/net/tcp /proc/net/tcp6 2>/dev/null | grep -qi ":$(printf %04X "$1") [0:]* 0A"`
const RELAY = `command -v bash >/dev/null || exec nc localhost "$1"
exec bash -c 'exec 3<>/dev/tcp/localhost/$0 4<&0; cat <&4 >&3 2>/dev/null & cat <&3; kill $! 2>/dev/null' "$1"`

/** A supervisor on this machine that does its work inside a container, through the engine's `exec`. */
export class ContainerSupervisor extends Supervisor {
  #container?: Container

  /** Until this is called, it starts programs on this machine. */
  enter(container: Container): void {
    this.#container = container
  }

  /** The user's own shell in the container. */
  get shellArgv(): Launch['argv'] {
    return this.#exec(['--tty', '--env', 'TERM=xterm-256color'], ['sh', '-c', LOGIN])
  }

  override start(launch: Launch, onOutput: OutputListener): RunningProcess {
    if (!this.#container) return super.start(launch, onOutput)
    const { argv, cwd, env = {}, input } = launch
    const mark = `${MARK}=${newId()}`
    const variables = [mark, ...Object.entries(env).map(([name, value]) => `${name}=${value ?? ''}`)]
    const inside = this.#exec(
      variables.flatMap((variable) => ['--env', variable]),
      argv,
      cwd,
    )
    return this.#killableInside(super.start({ argv: inside, cwd, input }, onOutput), mark)
  }

  override startTerminal(launch: TerminalLaunch, onOutput: (text: string) => void): RunningTerminal {
    if (launch.type !== 'command') return super.startTerminal(launch, onOutput)
    const mark = `${MARK}=${newId()}`
    const command = shellLine(this.#exec(['--tty', '--env', mark], ['sh', '-c', RUN, 'sh', launch.command]))
    const running = this.#killableInside(super.startTerminal({ ...launch, command }, onOutput), mark)
    // The engine's client is always reading its terminal.
    return { ...running, isReading: async () => false }
  }

  override async hasProcesses(): Promise<boolean> {
    return (await this.#script(ANY_MARKED)) !== 0
  }

  override async connect(port: number): Promise<Duplex | undefined> {
    if ((await this.#script(LISTENS, `${port}`)) !== 0) return undefined
    const argv = this.#exec([], ['sh', '-c', RELAY, 'sh', `${port}`])
    const relay = this.open({ argv, cwd: '/' }, (data, from) => from === 'stdout' && stream.push(data))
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

  #script(script: string, ...args: string[]): Promise<number> {
    return super.start({ argv: this.#exec([], ['sh', '-c', script, 'sh', ...args]), cwd: '/' }, () => {})
      .exited
  }

  #exec(options: string[], argv: string[], cwd?: string): Launch['argv'] {
    const { engine, id, user, folder, envFile } = this.#container as Container
    return [
      engine,
      'exec',
      '--interactive',
      '--user',
      user,
      '--workdir',
      cwd ?? folder,
      '--env-file',
      envFile,
      ...options,
      id,
      ...argv,
    ]
  }
}
