import { CoppiceError } from '#shared/problem.ts'
import { readConfig } from '../base/git/config.ts'
import { readRef, remoteNames, remoteUrl } from '../base/git/refs.ts'
import type { Git } from '../base/git/run.ts'
import { hostBehind } from './ssh-alias.ts'

export interface RemoteAddress {
  /** With the port, for an HTTP remote that has one. For a folder, the remote's name. */
  host: string
  /** Such as `https://example.com`. Empty for a folder. */
  origin: string
  /** All that follows the host, without `.git`. Only the forge knows whether it starts with a folder that it is served under. */
  path: string
  /** The name in the user's SSH settings, which tells two accounts on one host apart. */
  alias?: string
  /** The remote itself, if it is reached over HTTP. */
  httpUrl?: string
}

export interface Remote extends RemoteAddress {
  name: string
  /** On a fork's parent: the path of the fork, to which the account must be able to push. */
  forkPath?: string
}

/** The hosted services have other names for SSH on port 443. */
const webHostOf = (host: string) =>
  host.toLowerCase().replace(/^(alt)?ssh\.(?=github\.com$|gitlab\.com$|bitbucket\.org$)/, '')

export function parseRemoteUrl(text: string): RemoteAddress | undefined {
  const scpLike = /^(?:[^@/]+@)?([^:/]{2,}):(?!\/\/)\/?(.+)$/.exec(text)
  const url = URL.parse(scpLike ? `ssh://${scpLike[1]}/${scpLike[2]}` : text)
  const folders = url?.pathname.split('/').filter(Boolean) ?? []
  if (!url?.hostname || folders.length < 2) return undefined
  const path = folders.join('/').replace(/\.git$/, '')
  if (/^https?:$/.test(url.protocol)) return { host: url.host, origin: url.origin, path, httpUrl: text }
  const host = webHostOf(url.hostname)
  return { host, origin: `https://${host}`, path }
}

async function readAddress(git: Git, url: string): Promise<RemoteAddress | undefined> {
  const address = parseRemoteUrl(url)
  if (!address || address.httpUrl) return address
  const host = webHostOf(await hostBehind(git, address.host))
  return host === address.host
    ? address
    : { ...address, host, origin: `https://${host}`, alias: address.host }
}

/** Whether it is the repository that its forge calls `fullName`. */
export const isAt = ({ path }: RemoteAddress, fullName: string) =>
  `/${path}`.toLowerCase().endsWith(`/${fullName}`.toLowerCase())

/** The remote that the base branch belongs to, and that branch's name there: empty for a tag or a commit. */
export async function findRemote(git: Git, baseRef: string): Promise<{ remote: Remote; base: string }> {
  const names = await remoteNames(git)
  const isLocal = await readRef(git, `refs/heads/${baseRef}`)
  const prefix = isLocal ? undefined : names.find((name) => baseRef.startsWith(`${name}/`))
  const preferred = [prefix, await readConfig(git, `branch.${baseRef}.remote`), 'origin', names[0]]
  const name = preferred.find((candidate) => candidate && names.includes(candidate))
  if (!name)
    throw new CoppiceError(
      'no-remote',
      'This repository has no remote to push to. Add one with `git remote add origin URL`, then try again.',
    )
  return {
    remote: await requireRemote(git, name),
    base: prefix ? baseRef.slice(prefix.length + 1) : isLocal ? baseRef : '',
  }
}

export async function requireRemote(git: Git, name: string): Promise<Remote> {
  const written = await readConfig(git, `remote.${name}.url`)
  if (!written) throw new CoppiceError('no-forge', `This repository has no remote "${name}".`)
  const used = await remoteUrl(git, name)
  const [given, real] = await Promise.all([written, used].map((url) => readAddress(git, url)))
  // An insteadOf rule may spell out a short name or pick an account. Or it leads to a mirror, which is not the forge.
  const isMirrored = given?.host.includes('.') && given.host !== real?.host
  return { name, ...((isMirrored ? given : (real ?? given)) ?? { host: name, origin: '', path: '' }) }
}

export async function listRemotes(git: Git): Promise<Remote[]> {
  const all = await Promise.allSettled((await remoteNames(git)).map((name) => requireRemote(git, name)))
  return all.flatMap((one) => (one.status === 'fulfilled' ? one.value : []))
}

export const addressOf = ({ host, path }: RemoteAddress) => (path ? `${host}/${path}` : host)
