import { spawn } from 'node:child_process'
import { killGroup } from '../platform/kill.ts'

export type Environment = Record<string, string | undefined>

export interface GitOptions {
  input?: string | Buffer
  env?: Environment
  /** Exit statuses besides 0 that are answers rather than failures. */
  okCodes?: number[]
  signal?: AbortSignal
  /** Given what it prints, as it comes. */
  onProgress?(text: string): void
}

export interface ProcessResult {
  stdout: Buffer
  stderr: string
  exitCode: number
}

/** Undefined if there is no git. */
export function spawnGit(args: string[], options: GitOptions): Promise<ProcessResult | undefined> {
  const { env, signal, input, onProgress } = options
  // In a group of its own, so that giving up also ends the helper that is waiting on the network.
  const child = spawn('git', args, { env, signal, detached: signal !== undefined })
  child.once('error', () => signal?.aborted && killGroup(child.pid))
  const stdout: Buffer[] = []
  const stderr: Buffer[] = []
  child.stdout.on('data', (chunk) => stdout.push(chunk))
  child.stderr.on('data', (chunk) => stderr.push(chunk))
  if (onProgress)
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => onProgress(`${chunk}`))
  // Git may exit before reading its input; the exit status then tells why.
  child.stdin.on('error', () => {}).end(input)
  return new Promise((resolve, reject) => {
    child.once('close', (code) =>
      resolve({ stdout: Buffer.concat(stdout), stderr: `${Buffer.concat(stderr)}`, exitCode: code ?? 128 }),
    )
    child.once('error', (error: NodeJS.ErrnoException) =>
      error.code === 'ENOENT' ? resolve(undefined) : reject(error),
    )
  })
}
