import type { MergeMethod, PullRequestStatus } from '#shared/landing.ts'
import { CoppiceError } from '#shared/problem.ts'
import { networkAdvice } from '../../base/network/proxy.ts'
import type { ForgeKind } from '../../base/settings/forge-kinds.ts'
import type { RemoteAddress } from '../remote.ts'

export interface ForgeSite extends RemoteAddress {
  kind: ForgeKind
  type: ForgeType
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

/** What a file in kinds/ exports as `forgeType`. The file's name is listed in `forgeKinds`. */
export interface ForgeType {
  name: string
  /** Under the address of a self-managed server. */
  apiPath: string
  /** The hosted service, which needs no probe. */
  hosted?: { host: string; apiUrl: string }
  /** `get` asks for a path under `apiPath`, with no token. A server that demands a login shows what it is by how it refuses. */
  recognize(get: (path: string) => Promise<Response>): Promise<boolean>
  /** No forge is offered another's token, and no server the hosted service's. */
  tokenVariables(host: string): string[]
  /** The forge's own command line, as a source of tokens. */
  cli?: { name: string; login: string; token(host: string): Promise<string> }
  open(site: ForgeSite, credential: Credential): Promise<Forge>
}

export const LOOKUP_TIMEOUT_MS = 15_000
export const REQUEST_TIMEOUT_MS = 30_000

export class ForgeError extends CoppiceError {
  /** Undefined when the forge did not answer at all. */
  readonly status?: number

  constructor({ host, apiUrl }: ForgeSite, status: number | undefined, said: string) {
    super(
      status ? 'forge-refused' : 'forge-unreachable',
      status
        ? describe(host, status, said.replace(/\.$/, ''))
        : `Could not reach ${host}. ${networkAdvice(apiUrl, said) ?? 'Check your network, then try again.'}`,
      said,
    )
    this.status = status
  }
}

function describe(host: string, status: number, said: string): string {
  if (status >= 500) return `${host} had an error (${status}). Try again in a moment.`
  if (status === 429 || /rate limit/i.test(said))
    return `${host} is limiting requests. Wait a few minutes, then try again.`
  if (status === 401 || status === 403)
    return `${host} refused (${status}): ${said}. Use a token that may write pull requests.`
  if (status === 405 || status === 409) return `${host} refused (${status}): ${said}.`
  return `${host} refused the pull request (${status}): ${said}. Check that the base branch exists there, then try again.`
}
