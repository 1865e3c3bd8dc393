import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { shorten } from '#shared/words.ts'

/** Rejects with the first thing that the program complained of. */
export async function runProgram(program: string, args: string[], signal?: AbortSignal): Promise<string> {
  const { stdout } = await promisify(execFile)(program, args, { signal }).catch((error) => {
    throw error.stderr ? new Error(shorten(error.stderr.split('\n')[0], 300)) : error
  })
  return stdout
}

/** The arguments with which `cp` keeps links, modes and times, and shares blocks where the disk can. */
export const CLONING =
  process.platform === 'darwin' ? ['-cpR'] : ['-dR', '--preserve=mode,timestamps', '--reflink=auto']

/** `cp` is several times quicker than Node at this, and leaves the host's threads free. */
export async function cloneFolder(from: string, to: string, signal?: AbortSignal): Promise<void> {
  await runProgram('cp', [...CLONING, from, to], signal)
}
