import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process'
import { CoppiceError } from '#shared/problem.ts'
import type { Settings } from '../../base/settings/settings.ts'

/** Everything else is as the user's config has it. */
const OPTIONS = {
  BatchMode: 'yes',
  ConnectTimeout: 10,
  ServerAliveInterval: 10,
  ServerAliveCountMax: 3,
  // It may use a connection that the user shares, but theirs must not come to depend on this one.
  ControlMaster: 'no',
  ClearAllForwardings: 'yes',
  RemoteCommand: 'none',
  RequestTTY: 'no',
}

const SSH_FAILED = 255
const NOT_FOUND = 127

/** It ends when its input closes, which also happens when the host is killed. */
export function startSsh(
  settings: Settings,
  name: string,
  purpose: { command: string } | { connectTo: string },
): ChildProcessWithoutNullStreams {
  const config = settings.get('remote.SSH.configFile')
  return spawn(settings.get('remote.SSH.path') || 'ssh', [
    ...(config ? ['-F', config] : []),
    ...Object.entries(OPTIONS).map(([option, value]) => `-o${option}=${value}`),
    ...('command' in purpose ? ['--', name, purpose.command] : ['-W', purpose.connectTo, '--', name]),
  ])
}

export const unreachable = (name: string, detail?: string) =>
  new CoppiceError('remote-unreachable', `${name} cannot be reached. Its agents keep working.`, detail)

/** Why ssh ended before Coppice had answered. */
export function explainEnding(name: string, status: number | null, said: string): CoppiceError {
  const refusal = (code: string, message: string) => new CoppiceError(code, message, said)
  if (said.includes('Host key verification failed'))
    return refusal(
      'remote-host-key',
      `ssh does not know ${name} by the key that it shows. Run \`ssh ${name}\` in a terminal and check the key there.`,
    )
  if (status === SSH_FAILED && /Permission denied|Too many authentication failures/.test(said))
    return refusal(
      'remote-login',
      `${name} refused the login. Coppice cannot ask for a password: load a key with \`ssh-add\`, or keep a connection open with ControlMaster.`,
    )
  if (status === SSH_FAILED || status === null) return unreachable(name, said)
  if (status === NOT_FOUND)
    return refusal(
      'remote-not-installed',
      `Coppice was not found on ${name}. Install it there, or give the command that runs it.`,
    )
  if (said.includes("unknown option '--stdio'"))
    return refusal(
      'remote-version',
      `The Coppice on ${name} is too old to serve another machine. Update it there.`,
    )
  return refusal('remote-failed', `Coppice could not start on ${name}. ${said.split('\n').at(-1)}`)
}
