import type { MergeMethod } from '#shared/landing.ts'
import { CoppiceError } from '#shared/problem.ts'
import type {
  Assignment,
  CheckState,
  PullRequestStatus,
  Thread,
  ThreadComment,
} from '#shared/pull-request.ts'
import { networkAdvice } from '../../base/network/proxy.ts'
import type { ForgeKind } from '../../base/settings/forge-kinds.ts'
import type { RemoteAddress } from '../remote.ts'

export interface ForgeSite extends RemoteAddress {
  kind: ForgeKind
  type: ForgeType
  apiUrl: string
  tokenEnv?: string
  /** The repository's name there, such as `group/team/app`. */
  fullName: string
}

/** For the forges whose repositories have one owner. */
export function ownerAndRepo(path: string): { owner: string; repo: string } {
  const [owner = '', repo = ''] = path.split('/').slice(-2)
  return { owner, repo }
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
  fullName: string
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
  state: CheckState
  log(): Promise<string>
}

/** How an open pull request stands. */
export interface Inspection
  extends Pick<
    PullRequestStatus,
    'review' | 'behind' | 'merging' | 'offers' | 'methods' | 'checksHidden' | 'reviewers' | 'labels'
  > {
  checks: ForgeCheck[]
  threads: Thread[]
  waitsFor: string[]
}

export interface Labelling {
  by: string
  at: number
}

/** One repository on a forge, as one user. Calls reject with a `ForgeError`. */
export interface Forge {
  /** Also proves that the credential can see the repository. `parent` is a full name. */
  repository(): Promise<{ defaultBranch: string; parent?: string; canPush: boolean }>
  findOpenPullRequest(head: Head): Promise<PullRequestLink | undefined>
  createPullRequest(fields: PullRequestFields): Promise<PullRequestLink>
  updatePullRequest(number: number, fields: PullRequestFields): Promise<PullRequestLink>
  pullRequest(number: number): Promise<PullRequestState>
  inspect(pull: PullRequestState): Promise<Inspection>
  /** Refused unless the pull request's head is still `commit`. It may only join a queue. */
  merge(number: number, method: MergeMethod, commit: string, whenAllowed?: boolean): Promise<void>
  cancelMerge(number: number): Promise<void>
  markReady(number: number): Promise<void>
  assignable(): Promise<Assignment>
  assign(number: number, wanted: Partial<Assignment>): Promise<void>
  /** Resolves to the new comment's id. */
  reply(number: number, thread: Thread, body: string): Promise<string>
  resolve(number: number, thread: Thread): Promise<void>
  /** False also where the forge will not tell. */
  mayWrite(login: string): Promise<boolean>
  /** `isPullRequest` matters where the two are numbered apart. */
  issue(number: number, isPullRequest?: boolean): Promise<Issue>
  /** The newest, with pull requests among them. */
  openIssues(): Promise<Issue[]>
  /** The numbers of the open issues with this label that have changed `since`. */
  labelled(label: string, since: Date): Promise<number[]>
  /** Who last gave the issue this label. */
  labelling(number: number, label: string): Promise<Labelling | undefined>
}

/** Each reviewer's last word counts. The oldest comes first. */
export function verdictOf(verdicts: { author: string; approves: boolean }[]): PullRequestStatus['review'] {
  const latest = [...new Map(verdicts.map(({ author, approves }) => [author, approves])).values()]
  return latest.includes(false) ? 'changes-requested' : latest.length > 0 ? 'approved' : undefined
}

/** A comment on the pull request as a whole, where the forge has no threads for those. */
export const loneComment = (comment: ThreadComment, url: string): Thread => ({
  ...{ id: comment.id, url, comments: [comment] },
  ...{ resolved: false, outdated: false, resolvable: false },
})

export const differenceOf = (now: string[], wanted: string[]) => ({
  added: wanted.filter((name) => !now.includes(name)),
  removed: now.filter((name) => !wanted.includes(name)),
})

export const isRefusal = (error: unknown, ...statuses: number[]): error is ForgeError =>
  error instanceof ForgeError &&
  statuses.includes(error.status ?? 0) &&
  !/rate limit/i.test(error.detail ?? '')

/** For `catch`: what the token may not see, or the server lacks, counts as `instead`. */
export const ifDenied =
  <Value>(instead: Value) =>
  (error: unknown): Value => {
    if (isRefusal(error, 403, 404)) return instead
    throw error
  }

/** What a folder in kinds/ exports as `forgeType`. The folder's name is listed in `forgeKinds`. */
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
  /** A repository may lie in a group within a group. */
  nestsGroups?: true
  /** Where git has a pull request's head. */
  pullRef(number: number): string
  /** The forge's own command line, as a source of tokens: one for each account. */
  cli?: { name: string; login: string; tokens(host: string): AsyncGenerator<string> }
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
  if (/SAML|single sign-on/i.test(said)) return `${host} refused (${status}): ${said}.`
  if (status === 401 || status === 403)
    return `${host} refused (${status}): ${said}. Use a token that may write pull requests.`
  return `${host} refused (${status}): ${said}.`
}

/** For `catch`, on opening or updating a pull request. */
export function blameBase(error: unknown): never {
  if (!isRefusal(error, 400, 404, 422)) throw error
  const message = error.message.replace(' refused ', ' refused the pull request ')
  throw new CoppiceError(
    error.code,
    `${message} Check that the base branch exists there, then try again.`,
    error.detail,
  )
}
