// This folder runs in the sandbox process.
import type { ChildProcess } from 'node:child_process'

export interface Launched {
  child: ChildProcess
  /** A process that has the sandbox's mounts, where it has any. */
  firstProcess?: Promise<number | undefined>
  /** Ends whatever is left in the sandbox. */
  end(): Promise<void>
}

export const unknownCommand = () =>
  new Error('The sandbox library made a command that Coppice does not know.')
