import { mergeMethods } from '#shared/landing.ts'
import type { Thread } from '#shared/pull-request.ts'
import { count } from '#shared/words.ts'
import { type Inspection, ifDenied, loneComment, type PullRequestState, verdictOf } from '../../forge.ts'
import { allPages } from '../../polite-fetch.ts'
import { checksOf } from './checks.ts'
import { type GitHubClient, whole } from './client.ts'

// The REST API tells neither what a merge waits for, nor which threads are resolved.
const QUERY = `query ($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) {
    merge: mergeCommitAllowed
    squash: squashMergeAllowed
    rebase: rebaseMergeAllowed
    pullRequest(number: $number) {
      mergeStateStatus reviewDecision isMergeQueueEnabled isInMergeQueue viewerCanEnableAutoMerge
      autoMergeRequest { enabledAt }
      baseRef { refUpdateRule { requiredApprovingReviewCount requiredStatusCheckContexts requiresConversationResolution } }
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes {
          id path line diffSide isResolved isOutdated viewerCanResolve
          comments(last: 100) { nodes { fullDatabaseId url body state author { login } } }
        }
      }
    }
  }
}`

interface ReviewThread {
  id: string
  path: string
  line: number | null
  diffSide: string
  isResolved: boolean
  isOutdated: boolean
  viewerCanResolve: boolean
  comments: {
    nodes: {
      fullDatabaseId: string
      url: string
      body: string
      state: string
      author: { login: string } | null
    }[]
  }
}

interface Standing {
  mergeStateStatus: string
  reviewDecision: string | null
  isMergeQueueEnabled: boolean
  isInMergeQueue: boolean
  viewerCanEnableAutoMerge: boolean
  autoMergeRequest: object | null
  baseRef: {
    refUpdateRule: {
      requiredApprovingReviewCount: number | null
      requiredStatusCheckContexts: string[] | null
      requiresConversationResolution: boolean
    } | null
  } | null
  reviewThreads: { pageInfo: { hasNextPage: boolean; endCursor: string | null }; nodes: ReviewThread[] }
}

type Answer = { repository: Record<(typeof mergeMethods)[number], boolean> & { pullRequest: Standing } }

function threadOf({ id, path, line, diffSide, comments, ...is }: ReviewThread): Thread {
  const posted = comments.nodes.filter(({ state }) => state !== 'PENDING')
  return {
    ...{ id, path, url: posted[0]?.url ?? '', line: (diffSide === 'RIGHT' && line) || undefined },
    ...{ resolved: is.isResolved, outdated: is.isOutdated, resolvable: is.viewerCanResolve },
    comments: posted.map(({ fullDatabaseId, author, body }) => ({
      id: `line ${fullDatabaseId}`,
      author: author?.login ?? 'someone',
      body,
    })),
  }
}

function waitsOf(
  standing: Standing,
  { checks, threads }: Pick<Inspection, 'checks' | 'threads'>,
  approvals: number,
) {
  const { mergeStateStatus: state, reviewDecision, baseRef } = standing
  if (state === 'UNKNOWN') return ['GitHub to work out whether it can merge']
  const rule = baseRef?.refUpdateRule
  const isBlocked = state === 'BLOCKED'
  const lacking = (rule?.requiredApprovingReviewCount ?? 0) - approvals
  const open = threads.filter(({ path, resolved }) => path && !resolved).length
  const waits = [
    state === 'BEHIND' && 'an update from its base',
    reviewDecision === 'REVIEW_REQUIRED' &&
      (lacking > 0 ? count(lacking, 'more approval') : 'a required review'),
    reviewDecision === 'CHANGES_REQUESTED' && 'the changes that were requested',
    ...(isBlocked ? (rule?.requiredStatusCheckContexts ?? []) : []).map(
      (name) => !checks.some((one) => one.name === name && one.state === 'passed') && `the check ${name}`,
    ),
    isBlocked &&
      rule?.requiresConversationResolution &&
      open > 0 &&
      `${count(open, 'thread')} to be resolved`,
  ].filter((wait) => typeof wait === 'string')
  // A ruleset does not show among those rules.
  if (isBlocked && !waits[0])
    return [checks.some((one) => one.state !== 'passed') ? 'its checks' : 'a rule of its base branch']
  return waits
}

export async function inspect(client: GitHubClient, { number, head }: PullRequestState): Promise<Inspection> {
  const { request, paged, graphql, at } = client
  let answer = await graphql<Answer>(QUERY, { ...at, number })
  const onLines = await allPages(async (page) => {
    const after = answer.repository.pullRequest.reviewThreads.pageInfo.endCursor
    if (page > 1) answer = await graphql<Answer>(QUERY, { ...at, number, after })
    const { nodes, pageInfo } = answer.repository.pullRequest.reviewThreads
    return { items: nodes.map(threadOf), more: pageInfo.hasNextPage }
  })
  const reviews = await paged(
    (page) =>
      request('GET /repos/{owner}/{repo}/pulls/{pull_number}/reviews', { ...page, pull_number: number }),
    whole,
  )
  const general = await paged(
    (page) =>
      request('GET /repos/{owner}/{repo}/issues/{issue_number}/comments', { ...page, issue_number: number }),
    whole,
  ).catch(ifDenied([]))
  const lone = (
    kind: string,
    one: { id: number | bigint; html_url: string; user: { login: string } | null; body?: string },
    isAside: boolean,
  ) =>
    loneComment(
      { id: `${kind} ${one.id}`, author: one.user?.login ?? 'someone', body: one.body ?? '', isAside },
      one.html_url,
    )
  const threads = [
    ...reviews
      .filter(({ state }) => state !== 'PENDING' && state !== 'DISMISSED')
      .map((one) => lone('review', one, one.state === 'APPROVED')),
    ...onLines,
    ...general.filter(({ user }) => user?.type !== 'Bot').map((one) => lone('comment', one, false)),
  ]
  const verdicts = reviews
    .filter(({ state }) => state === 'APPROVED' || state === 'CHANGES_REQUESTED')
    .map(({ user, state }) => ({ author: user?.login ?? '', approves: state === 'APPROVED' }))
  const approvals = [...new Map(verdicts.map(({ author, approves }) => [author, approves])).values()].filter(
    Boolean,
  )
  const { data } = await request('GET /repos/{owner}/{repo}/pulls/{pull_number}', {
    ...at,
    pull_number: number,
  })
  const checked = await checksOf(client, head.commit)
  const { repository } = answer
  const standing = repository.pullRequest
  const merging = standing.isInMergeQueue ? 'queued' : standing.autoMergeRequest ? 'automatic' : undefined
  const waitsFor = merging === 'queued' ? [] : waitsOf(standing, { ...checked, threads }, approvals.length)
  return {
    ...checked,
    threads,
    waitsFor,
    merging,
    review: verdictOf(verdicts),
    behind: standing.mergeStateStatus === 'BEHIND' || undefined,
    offers:
      ['BLOCKED', 'BEHIND'].includes(standing.mergeStateStatus) && standing.viewerCanEnableAutoMerge
        ? 'automatic'
        : standing.isMergeQueueEnabled
          ? 'queue'
          : undefined,
    methods: mergeMethods.filter((method) => repository[method]),
    reviewers: reviewersOf(data, at.owner),
    labels: data.labels.map(({ name }) => name),
  }
}

/** A team is named as `owner/team`. */
export const reviewersOf = (
  pull: { requested_reviewers?: { login: string }[] | null; requested_teams?: { slug: string }[] | null },
  owner: string,
) => [
  ...(pull.requested_reviewers ?? []).map(({ login }) => login),
  ...(pull.requested_teams ?? []).map(({ slug }) => `${owner}/${slug}`),
]
