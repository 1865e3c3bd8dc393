import { CoppiceError } from '#shared/problem.ts'
import type { RemoteAddress } from '../remote.ts'

export type ForgeKind = 'github' | 'gitea'

export interface ForgeSite extends RemoteAddress {
  kind: ForgeKind
  apiUrl: string
  tokenEnv?: string
}

export interface Credential {
  /** Where it came from, in words for the user. */
  source: string
  secret: string
  /** Set when git's credential helper gave it, in which case the secret may be a password. */
  username?: string
}

export interface PullRequestFields {
  head: string
  base: string
  title: string
  body: string
  draft: boolean
}

export interface PullRequestLink {
  url: string
  number: number
  draft: boolean
}

/** One repository on a forge, as one user. Calls reject with a `ForgeError`. */
export interface Forge {
  /** Also proves that the credential can see the repository. */
  defaultBranch(): Promise<string>
  findOpenPullRequest(head: string): Promise<PullRequestLink | undefined>
  createPullRequest(fields: PullRequestFields): Promise<PullRequestLink>
  updatePullRequest(number: number, fields: PullRequestFields): Promise<PullRequestLink>
}

export const REQUEST_TIMEOUT_MS = 30_000

export class ForgeError extends CoppiceError {
  /** Undefined when the forge did not answer at all. */
  readonly status?: number

  constructor({ host }: ForgeSite, status: number | undefined, said: string) {
    super(
      status ? 'forge-refused' : 'forge-unreachable',
      describe(host, status, said.replace(/\.$/, '')),
      said,
    )
    this.status = status
  }
}

function describe(host: string, status: number | undefined, said: string): string {
  if (!status) return `Could not reach ${host}. Check your network, then try again.`
  if (status >= 500) return `${host} had an error (${status}). Try again in a moment.`
  if (status === 429 || /rate limit/i.test(said))
    return `${host} is limiting requests. Wait a few minutes, then try again.`
  if (status === 401 || status === 403)
    return `${host} refused (${status}): ${said}. Use a token that may write pull requests.`
  return `${host} refused the pull request (${status}): ${said}. Check that the base branch exists there, then try again.`
}
