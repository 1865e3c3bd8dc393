// GitHub's GraphQL API for the stand-in. Queries are validated against the published schema, and run on it.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { buildClientSchema, graphql } from 'graphql'
import { root } from './world.ts'

let schema

function publishedSchema() {
  const json = JSON.parse(
    readFileSync(join(root, 'node_modules/@octokit/graphql-schema/schema.json'), 'utf8'),
  )
  return buildClientSchema(json.data ?? json, { assumeValid: true })
}

const refusal = (message) => Object.assign(new Error(message), { isRefusal: true })

/** `headOf` gives a pull request's commit. Anything that the schema refuses goes to `faults`. */
export function graphqlFor({ state, pulls, faults, headOf }) {
  const pullOf = (id) => pulls[id.replace('PR_', '') - 1]
  const atHead = ({ pullRequestId, expectedHeadOid }) => {
    const pull = pullOf(pullRequestId)
    if (expectedHeadOid !== headOf(pull)) throw refusal('Head branch was modified')
    return pull
  }
  const thread = ({ comments, ...given }, index) => ({
    ...{ id: `PRRT_${index}`, path: 'feature.txt', line: 1, diffSide: 'RIGHT' },
    ...{ isResolved: false, isOutdated: false, viewerCanResolve: true, ...given },
    comments: {
      nodes: comments.map(([login, body], position) => ({
        fullDatabaseId: `${1000 * index + position}`,
        url: 'https://github.com/acme/project/pull/1',
        state: 'SUBMITTED',
        author: { __typename: 'User', login },
        body,
      })),
    },
  })
  const threadOf = (id) => state.threads[id.replace('PRRT_', '')]
  const changing =
    (change) =>
    ({ input }) =>
      change(input) && {}
  const rootValue = {
    repository: () => ({
      ...{ mergeCommitAllowed: false, squashMergeAllowed: true, rebaseMergeAllowed: true },
      pullRequest: ({ number }) => ({
        id: `PR_${number}`,
        mergeStateStatus: state.mergeState,
        reviewDecision: state.reviewDecision,
        isMergeQueueEnabled: state.hasQueue,
        isInMergeQueue: pulls[number - 1].queued === true,
        viewerCanEnableAutoMerge: state.allowsAutoMerge,
        autoMergeRequest: pulls[number - 1].automatic && { enabledAt: new Date(0).toISOString() },
        baseRef: { refUpdateRule: state.rule },
        reviewThreads({ first, after }) {
          if (first > 100) throw new Error('Requesting more than 100 records exceeds the limit')
          const end = Number(after ?? 0) + first
          const pageInfo = { hasNextPage: end < state.threads.length, endCursor: `${end}` }
          return { pageInfo, nodes: state.threads.map(thread).slice(end - first, end) }
        },
      }),
    }),
    enqueuePullRequest: changing((input) => Object.assign(atHead(input), { queued: true })),
    dequeuePullRequest: changing(({ id }) => Object.assign(pullOf(id), { queued: false })),
    enablePullRequestAutoMerge: changing((input) => {
      if (state.mergeState === 'CLEAN') throw refusal('Pull request is in clean status')
      return Object.assign(atHead(input), { automatic: input.mergeMethod })
    }),
    disablePullRequestAutoMerge: changing((input) =>
      Object.assign(pullOf(input.pullRequestId), { automatic: undefined }),
    ),
    markPullRequestReadyForReview: changing((input) =>
      Object.assign(pullOf(input.pullRequestId), { draft: false }),
    ),
    resolveReviewThread: changing(({ threadId }) => Object.assign(threadOf(threadId), { isResolved: true })),
    addPullRequestReviewThreadReply({ input: { pullRequestReviewThreadId: id, body } }) {
      threadOf(id).comments.push(['dev', body])
      return { comment: thread(threadOf(id), state.threads.indexOf(threadOf(id))).comments.nodes.at(-1) }
    },
  }
  return async ({ query, variables }) => {
    schema ??= publishedSchema()
    const { data, errors } = await graphql({ schema, source: query, rootValue, variableValues: variables })
    faults.push(...(errors ?? []).flatMap((error) => (error.originalError?.isRefusal ? [] : error.message)))
    return { data, errors: errors?.map(({ message }) => ({ type: 'UNPROCESSABLE', message })) }
  }
}
