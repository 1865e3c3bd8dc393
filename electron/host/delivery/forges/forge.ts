import type { MergeMethod, PullRequestStatus } from '#shared/landing.ts'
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

/** A branch, in this repository or in a fork of it. */
export interface Head {
  owner: string
  branch: string
}

export interface PullRequestFields {
  head: Head
  base: string
  title: string
  body: string
  draft: boolean
}

export interface Issue {
  number: number
  url: string
  title: string
  body: string
  isPullRequest: boolean
}

export interface PullRequestLink {
  url: string
  number: number
  draft: boolean
}

export interface PullRequestState extends PullRequestLink, Pick<PullRequestStatus, 'state' | 'conflicts'> {
  title: string
  body: string
  base: string
  head: Head & { commit: string }
  mergeCommit?: string
}

export interface ForgeCheck {
  name: string
  state: 'passed' | 'failed' | 'pending'
  log(): Promise<string>
}

export interface Remark {
  id: string
  author: string
  body: string
  /** Such as `src/a.ts:12`. */
  place?: string
}

export interface Reviews {
  /** Oldest first. */
  verdicts: { author: string; approves: boolean }[]
  /** Without those that are resolved or outdated, as far as the forge tells. */
  remarks: Remark[]
}

/** One repository on a forge, as one user. Calls reject with a `ForgeError`. */
export interface Forge {
  /** Also proves that the credential can see the repository. `parent` is `owner/name`. */
  repository(): Promise<{ defaultBranch: string; parent?: string }>
  findOpenPullRequest(head: Head): Promise<PullRequestLink | undefined>
  createPullRequest(fields: PullRequestFields): Promise<PullRequestLink>
  updatePullRequest(number: number, fields: PullRequestFields): Promise<PullRequestLink>
  pullRequest(number: number): Promise<PullRequestState>
  checks(commit: string): Promise<ForgeCheck[]>
  reviews(number: number): Promise<Reviews>
  /** Refused unless the pull request's head is still `commit`. */
  merge(number: number, method: MergeMethod, commit: string): Promise<void>
  issue(number: number): Promise<Issue>
  /** The newest, with pull requests among them. */
  openIssues(): Promise<Issue[]>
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
  if (status === 405 || status === 409) return `${host} refused (${status}): ${said}.`
  return `${host} refused the pull request (${status}): ${said}. Check that the base branch exists there, then try again.`
}
