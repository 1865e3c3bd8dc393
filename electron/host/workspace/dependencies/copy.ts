import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { shorten } from '#shared/words.ts'
import { platform } from '../../base/platform/index.ts'
import { removeFolder } from '../worktrees/remove.ts'

/** Rejects with the first thing that the program complained of. */
export async function runProgram(program: string, args: string[], signal?: AbortSignal): Promise<string> {
  const { stdout } = await promisify(execFile)(program, args, { signal }).catch((error) => {
    throw error.stderr ? new Error(shorten(error.stderr.split('\n')[0], 300)) : error
  })
  return stdout
}

/** `cp` is several times quicker than Node at this, and leaves the host's threads free. */
export async function cloneFolder(from: string, to: string, signal?: AbortSignal): Promise<void> {
  const { copyCommands } = platform.files
  for (const command of copyCommands) {
    const [program, ...flags] = command
    try {
      return void (await runProgram(program, [...flags, from, to], signal))
    } catch (error) {
      if (signal?.aborted || command === copyCommands.at(-1)) throw error
      await removeFolder(to)
    }
  }
}
