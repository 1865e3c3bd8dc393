import { eventIterator, type } from '@orpc/contract'
import { z } from 'zod'
import type { TerminalInfo } from '../terminal.ts'
import { ofSession } from './common.ts'
import { bySession } from './routes.ts'

const ofTerminal = ofSession.extend({ terminalId: z.string().min(1) })

const cells = z.int().min(1).max(1000)

/** Where a terminal is named, `id` may also be `HOST_TERMINALS`. */
export const terminals = {
  watch: bySession.input(ofSession).output(eventIterator(type<TerminalInfo[]>())),
  /** The user's own shell in the worktree, with no sandbox. */
  openShell: bySession.input(ofSession).output(type<TerminalInfo>()),
  /** Recent output, which may be empty, then more as it comes. From now on the terminal stays until it is closed. */
  attach: bySession.input(ofTerminal).output(eventIterator(type<string>())),
  write: bySession.input(ofTerminal.extend({ text: z.string() })).output(type<void>()),
  resize: bySession.input(ofTerminal.extend({ columns: cells, rows: cells })).output(type<void>()),
  /** Lets the agent go on while the command runs. */
  background: bySession.input(ofTerminal).output(type<void>()),
  /** Ends what runs in it, and takes it off the list. */
  close: bySession.input(ofTerminal).output(type<void>()),
}
