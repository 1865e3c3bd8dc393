import { CoppiceError } from '#shared/problem.ts'
import { readConfig } from '../base/git/config.ts'
import { readRef, remoteNames, remoteUrl } from '../base/git/refs.ts'
import type { Git } from '../base/git/run.ts'

export interface RemoteAddress {
  /** With the port, for an HTTP remote that has one. */
  host: string
  /** Where the forge's pages are, including any folder that it is served under. */
  webUrl: string
  owner: string
  repo: string
  /** The remote itself, if it is reached over HTTP. */
  httpUrl?: string
}

export interface Remote extends RemoteAddress {
  name: string
}

export function parseRemoteUrl(text: string): RemoteAddress | undefined {
  const scpLike = /^(?:[^@/]+@)?([^:/]{2,}):(?!\/\/)\/?(.+)$/.exec(text)
  const url = URL.parse(scpLike ? `ssh://${scpLike[1]}/${scpLike[2]}` : text)
  const folders = url?.pathname.split('/').filter(Boolean) ?? []
  const [owner, repo] = folders.splice(-2)
  if (!url?.hostname || !owner || !repo) return undefined
  const names = { owner, repo: repo.replace(/\.git$/, '') }
  if (/^https?:$/.test(url.protocol))
    return { host: url.host, webUrl: [url.origin, ...folders].join('/'), httpUrl: text, ...names }
  const host = url.hostname.toLowerCase().replace(/^ssh\.github\.com$/, 'github.com')
  return { host, webUrl: `https://${host}`, ...names }
}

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

/** Undefined if there is none by that name, or it is not on a forge. */
export async function remoteNamed(git: Git, name: string): Promise<Remote | undefined> {
  // The URL as written comes first: an insteadOf rule may turn it into a mirror or a path.
  const written = await readConfig(git, `remote.${name}.url`)
  const address = written && (parseRemoteUrl(written) ?? parseRemoteUrl(await remoteUrl(git, name)))
  return address ? { name, ...address } : undefined
}

export async function requireRemote(git: Git, name: string): Promise<Remote> {
  const remote = await remoteNamed(git, name)
  if (remote) return remote
  throw new CoppiceError(
    'no-forge',
    `The remote "${name}" is not on GitHub or Gitea, so it cannot take a pull request. Point it at one with \`git remote set-url\`.`,
  )
}

export async function listRemotes(git: Git): Promise<Remote[]> {
  const names = await remoteNames(git)
  return (await Promise.all(names.map((name) => remoteNamed(git, name)))).filter(
    (remote) => remote !== undefined,
  )
}

export const addressOf = ({ host, owner, repo }: RemoteAddress) => `${host}/${owner}/${repo}`
