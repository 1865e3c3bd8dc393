// To start a program, Node first copies its own page tables. In a busy host that holds up every session for longer
// than most gits run, so a small process starts them.

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { type BirpcReturn, createBirpc } from 'birpc'
import { type GitOptions, spawnGit } from './spawn.ts'

const IDLE_MS = 30_000

interface Launcher {
  remote: BirpcReturn<{ spawnGit: typeof spawnGit }>
  idle: NodeJS.Timeout
  running: number
  isReady: boolean
  /** Resolves once it has ended. */
  dismiss(): Promise<unknown>
}

let command: [string, string] | undefined
let current: Launcher | undefined

/** Until this is called, git is started directly. */
export function launchGitWith(node: string, program: string): void {
  command = [node, program]
}

export async function stopLauncher(): Promise<void> {
  command = undefined
  await current?.dismiss()
}

export function launch(args: string[], options: GitOptions): ReturnType<typeof spawnGit> {
  const { env, input, signal, onProgress } = options
  current ??= command && start(...command)
  const launcher = current
  if (!launcher?.isReady || signal || onProgress) return spawnGit(args, options)
  launcher.running++
  return launcher.remote.spawnGit(args, { env, input }).finally(() => {
    launcher.running--
    launcher.idle.refresh()
  })
}

function start(node: string, program: string): Launcher {
  const child = spawn(node, ['--max-semi-space-size=1', program], {
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    serialization: 'advanced',
  })
  const forget = () => {
    if (current === launcher) current = undefined
  }
  const launcher: Launcher = {
    remote: createBirpc(
      {},
      {
        post: (message) => void child.send(message, () => {}),
        on: (receive) => void child.on('message', receive),
        timeout: -1,
      },
    ),
    idle: setTimeout(() => launcher.running > 0 || launcher.dismiss(), IDLE_MS).unref(),
    async dismiss() {
      forget()
      if (!child.connected) return
      child.disconnect()
      await once(child, 'exit').catch(() => {})
    },
    running: 0,
    isReady: false,
  }
  // One that cannot start stays as it is until the timer, so that it is not tried for every git.
  child.on('error', () => {})
  child.once('message', () => {
    launcher.isReady = true
  })
  child.once('disconnect', () => {
    if (launcher.isReady) forget()
    launcher.remote.$close(new Error('The process that starts git was ended. Try again.'))
  })
  return launcher
}
