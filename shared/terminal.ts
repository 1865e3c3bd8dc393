export interface TerminalInfo {
  id: string
  owner: 'agent' | 'user'
  /** The command, or the shell's name. */
  title: string
  sandboxed: boolean
  /** The agent is waiting for it. */
  foreground: boolean
  running: boolean
  /** Not known for a terminal that was made again from saved output. */
  exitCode?: number
}

/** The group of terminals that belong to no session, such as the one that installs the sandbox. */
export const HOST_TERMINALS = 'host'
