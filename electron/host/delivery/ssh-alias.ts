import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { LRUCache } from 'lru-cache'
import { readConfig } from '../base/git/config.ts'
import type { Git } from '../base/git/run.ts'

const TIMEOUT_MS = 5000
const HOSTED = /(^|\.)(github\.com|gitlab\.com|bitbucket\.org|codeberg\.org|dev\.azure\.com)$/

const resolved = new LRUCache<string, Promise<string | undefined>>({ max: 100, ttl: 60_000 })

/** `ssh -G` prints the settings for a host, and connects to nothing. */
function hostNameOf(command: string, host: string): Promise<string | undefined> {
  const key = `${command} ${host}`
  const asked =
    resolved.get(key) ??
    promisify(execFile)('sh', ['-c', `${command} -G -- "$1"`, 'ssh', host], { timeout: TIMEOUT_MS }).then(
      ({ stdout }) => /^hostname (\S+)$/m.exec(stdout)?.[1]?.toLowerCase(),
      () => undefined,
    )
  resolved.set(key, asked)
  return asked
}

/** The server behind an alias such as `github-work`. A real name that ssh reaches by another address stays as it is. */
export async function hostBehind(git: Git, host: string): Promise<string> {
  const own = process.env.GIT_SSH_COMMAND ?? (await readConfig(git, 'core.sshCommand')) ?? ''
  // Another program might take the option for a host, and connect.
  const name = await hostNameOf(/^(\S*\/)?ssh(\s|$)/.test(own) ? own : 'ssh', host)
  return name && (!host.includes('.') || HOSTED.test(name) || host.startsWith(name)) ? name : host
}
