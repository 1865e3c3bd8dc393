import { userInfo } from 'node:os'
import { basename } from 'node:path'
import type { Environment } from '../../../base/git/run.ts'
import { newId } from '../../../base/store/ids.ts'
import { type Supervisor, startPlainSupervisor } from '../supervisor.ts'
import { Terminal } from './terminal.ts'
import type { Terminals } from './terminals.ts'

interface Launch {
  cwd: string
  env?: Environment
  /** Run by `sh` in place of the login shell. */
  script?: string
  /** Opens a shell in a Dev Container, in place of one here. */
  inContainer?: [string, ...string[]]
}

/** The user's own terminals: their whole environment and no sandbox. Stopping the agent leaves them be. */
export class UserShells {
  readonly #terminals: Terminals
  readonly #supervisors = new Map<Supervisor, string>()

  constructor(terminals: Terminals) {
    this.#terminals = terminals
  }

  async open(group: string, { cwd, env, script, inContainer }: Launch): Promise<Terminal> {
    const supervisor = await startPlainSupervisor(process.env)
    this.#supervisors.set(supervisor, group)
    const shell = process.env.SHELL || userInfo().shell || 'sh'
    const terminal = new Terminal(
      {
        id: newId(),
        owner: 'user',
        title: inContainer ? 'Dev Container' : (script ?? basename(shell)),
        sandboxed: inContainer !== undefined,
        foreground: false,
        running: true,
      },
      (print) =>
        supervisor.startTerminal(
          { type: 'shell', argv: inContainer ?? (script ? ['sh', '-c', script] : [shell, '-l']), cwd, env },
          print,
        ),
    )
    terminal.revealed = true
    void terminal.process?.exited
      .then(() => supervisor.stop())
      .then(() => this.#supervisors.delete(supervisor))
    return this.#terminals.add(group, terminal)
  }

  /** Of one group, or of all. */
  supervisors(group?: string): Supervisor[] {
    return [...this.#supervisors].flatMap(([one, owner]) =>
      group === undefined || owner === group ? one : [],
    )
  }

  async close(group?: string): Promise<void> {
    await Promise.all(this.supervisors(group).map((supervisor) => supervisor.stop()))
  }
}
