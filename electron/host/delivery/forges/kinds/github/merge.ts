import { setTimeout as sleep } from 'node:timers/promises'
import type { MergeMethod } from '#shared/landing.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { GitHubClient } from './client.ts'

const MOST_LOOKS = 30
const LOOK_MS = 1000

const QUEUE = `query ($owner: String!, $repo: String!, $number: Int!) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) { id isMergeQueueEnabled isInMergeQueue } }
}`

export async function nodeOf({ graphql, at }: GitHubClient, number: number) {
  type Node = { id: string; isMergeQueueEnabled: boolean; isInMergeQueue: boolean }
  return (await graphql<{ repository: { pullRequest: Node } }>(QUEUE, { ...at, number })).repository
    .pullRequest
}

/** `name` is one of GitHub's mutations, whose input type is named after it. */
export const mutate = ({ graphql }: GitHubClient, name: string, input: object) =>
  graphql(
    `mutation ($input: ${name.replace(/^./, (first) => first.toUpperCase())}Input!) { ${name}(input: $input) { clientMutationId } }`,
    { input },
  )

export async function merge(
  client: GitHubClient,
  pull_number: number,
  merge_method: MergeMethod,
  sha: string,
  whenAllowed?: boolean,
): Promise<void> {
  const { request, at } = client
  const { id, isMergeQueueEnabled } = await nodeOf(client, pull_number)
  const { data: pull } = await request('GET /repos/{owner}/{repo}/pulls/{pull_number}', {
    ...at,
    pull_number,
  })
  const { stack } = pull
  // GitHub would merge those too, and the user has not been shown them.
  if (stack && pull.base.ref !== stack.base.ref)
    throw new CoppiceError(
      'forge-refused',
      `#${pull_number} is in a stack on GitHub. Merge those below it first.`,
    )
  const exactly = { pullRequestId: id, expectedHeadOid: sha }
  const how = { ...at, pull_number, merge_method, sha }
  if (whenAllowed)
    await mutate(client, 'enablePullRequestAutoMerge', {
      ...exactly,
      mergeMethod: merge_method.toUpperCase(),
    })
  else if (stack)
    await mergeInBackground(client, isMergeQueueEnabled ? { ...how, merge_method: undefined } : how)
  else if (isMergeQueueEnabled) await mutate(client, 'enqueuePullRequest', exactly)
  else await request('PUT /repos/{owner}/{repo}/pulls/{pull_number}/merge', how)
}

/** The only way for a pull request in one of GitHub's own stacks. */
async function mergeInBackground(
  { request, at }: GitHubClient,
  how: GitHubClient['at'] & { pull_number: number; merge_method?: MergeMethod; sha: string },
): Promise<void> {
  let { data } = await request('PUT /repos/{owner}/{repo}/pulls/{pull_number}/merge-async', how)
  for (let looks = 0; data.status === 'pending' && 'uuid' in data.details && looks < MOST_LOOKS; looks++) {
    await sleep(LOOK_MS)
    const which = { ...at, pull_number: how.pull_number, uuid: `${data.details.uuid}` }
    ;({ data } = await request('GET /repos/{owner}/{repo}/pulls/{pull_number}/merge-async/{uuid}', which))
  }
  if (data.status === 'failed')
    throw new CoppiceError('forge-refused', `GitHub did not merge it: ${data.details.message}`)
}

export async function cancelMerge(client: GitHubClient, number: number): Promise<void> {
  const { id, isInMergeQueue } = await nodeOf(client, number)
  if (isInMergeQueue) await mutate(client, 'dequeuePullRequest', { id })
  else await mutate(client, 'disablePullRequestAutoMerge', { pullRequestId: id })
}
