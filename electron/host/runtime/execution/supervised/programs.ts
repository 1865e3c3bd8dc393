// Agent programs, which live from turn to turn.

import type { ChildProcessWithoutNullStreams } from 'node:child_process'
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Program } from '../protocol.ts'
import { family, MARK_VARIABLE } from './family.ts'
import { anyLeftBehind, holders, markFor, send, start } from './processes.ts'

const SAVING_GRACE_MS = 1500
const HELPERS_GRACE_MS = 500

export const programs = new Map<number, { child: ChildProcessWithoutNullStreams; own: number[] }>()

export function openProgram(id: number, program: Program): void {
  const child = start(id, program)
  programs.set(id, { child, own: [] })
  child.once('exit', () => {
    rest(id, false)
    programs.delete(id)
  })
}

export function noteOwnProcesses(id: number): void {
  const program = programs.get(id)
  if (program?.child.pid) program.own = family([program.child.pid], markFor(id)[MARK_VARIABLE])
}

/**
 * A frozen agent cannot write, so an edit between turns is known to be the user's. One that has left a command
 * running is not frozen, because it reads that command's output.
 */
export function rest(id: number, resting: boolean): void {
  const own = programs.get(id)?.own ?? []
  for (const pid of own) holders.add(pid)
  const freeze = resting && !anyLeftBehind()
  for (const pid of own) {
    if (!send(pid, freeze ? 'SIGSTOP' : 'SIGCONT') || !freeze) holders.delete(pid)
  }
}

/** Gives each a moment to save its conversation and its cost. */
export async function closePrograms(): Promise<void> {
  const hasHelpers = [...programs.values()].some(({ own }) => own.length > 1)
  const exits = [...programs].map(([id, { child }]) => {
    rest(id, false)
    child.stdin.end()
    return child.pid && once(child, 'exit')
  })
  await Promise.race([Promise.allSettled(exits), sleep(SAVING_GRACE_MS)])
  // Claude's helper saves only once the program has exited.
  if (hasHelpers) await sleep(HELPERS_GRACE_MS)
}
