import picomatch from 'picomatch'
import { z } from 'zod'
import { mergeMethods } from '#shared/landing.ts'
import type { Thread } from '#shared/pull-request.ts'
import { count } from '#shared/words.ts'
import {
  type ForgeCheck,
  type Inspection,
  ifDenied,
  loneComment,
  type PullRequestState,
  verdictOf,
} from '../../forge.ts'
import { type GiteaClient, listOf, loginsOf, pullRequest, repository, text, user } from './client.ts'

const said = z.object({ id: z.number(), user, body: text, html_url: text })
const status = z.object({ context: z.string(), status: z.string(), description: text, target_url: text })
const review = said.extend({
  state: z.string(),
  dismissed: z.boolean(),
  official: z.boolean(),
  comments_count: z.number(),
})
const lineComment = said.extend({
  path: z.string(),
  position: z.number(),
  original_position: z.number(),
  commit_id: text,
  resolver: user,
})
const branch = z.object({
  required_approvals: z.number(),
  enable_status_check: z.boolean(),
  status_check_contexts: listOf(z.string()),
  user_can_merge: z.boolean(),
})

type Review = z.infer<typeof review>

const commentOf = (kind: string, { id, user: author, body }: z.infer<typeof said>) => ({
  id: `${kind} ${id}`,
  author: author?.login ?? 'someone',
  body,
})

async function checksOf({ paged }: GiteaClient, commit: string): Promise<ForgeCheck[]> {
  const latest = z.object({ statuses: listOf(status) }).transform(({ statuses }) => statuses)
  return (await paged(`/commits/${commit}/status`, latest)).map((one) => ({
    name: one.context,
    state:
      one.status === 'pending' ? 'pending' : ['failure', 'error'].includes(one.status) ? 'failed' : 'passed',
    log: async () => [one.description, one.target_url].filter(Boolean).join('\n'),
  }))
}

async function threadsOf(client: GiteaClient, pull: PullRequestState, reviews: Review[]): Promise<Thread[]> {
  const { request, call } = client
  const onLines = []
  for (const { id } of reviews.filter(({ comments_count }) => comments_count > 0))
    onLines.push(
      ...(await request('GET', `/pulls/${pull.number}/reviews/${id}/comments`, z.array(lineComment))),
    )
  const general = await request('GET', `/issues/${pull.number}/comments`, z.array(said))
  // The API can resolve from Gitea 1.26 on. Forgejo's versions have another form, and it cannot.
  const version = onLines[0] ? (await call('GET', '/version', z.object({ version: text }))).version : ''
  const resolvable = Number(/^1\.(\d+)/.exec(version)?.[1]) >= 26
  // Gitea has no threads. It shows the comments on one line together.
  const lines = Map.groupBy(
    onLines.sort((a, b) => a.id - b.id),
    ({ path, position, original_position }) => `${position} ${original_position} ${path}`,
  )
  return [
    ...reviews.map((one) =>
      loneComment({ ...commentOf('review', one), isAside: one.state === 'APPROVED' }, one.html_url),
    ),
    ...[...lines.values()].flatMap(([first, ...rest]) =>
      first
        ? {
            ...{ id: `line ${first.id}`, url: first.html_url, path: first.path },
            ...{ line: first.position || undefined, commit: first.commit_id || undefined },
            ...{ resolved: Boolean(first.resolver), outdated: false, resolvable },
            comments: [first, ...rest].map((one) => commentOf('line', one)),
          }
        : [],
    ),
    ...general.map((one) => loneComment(commentOf('comment', one), one.html_url)),
  ]
}

export async function inspect(client: GiteaClient, pull: PullRequestState): Promise<Inspection> {
  const { request, paged } = client
  const checks = await checksOf(client, pull.head.commit)
  const reviews = (await paged(`/pulls/${pull.number}/reviews`, z.array(review))).filter(
    ({ state, dismissed }) => state !== 'PENDING' && !dismissed,
  )
  const verdicts = reviews
    .filter(({ state }) => state === 'APPROVED' || state === 'REQUEST_CHANGES')
    .map(({ user: by, state, official }) => ({
      author: by?.login ?? '',
      approves: state === 'APPROVED',
      official,
    }))
  const latest = [...new Map(verdicts.map((one) => [one.author, one])).values()]
  const rules = await request('GET', `/branches/${encodeURIComponent(pull.base)}`, branch).catch(
    ifDenied(undefined),
  )
  const approvals =
    (rules?.required_approvals ?? 0) - latest.filter(({ approves, official }) => approves && official).length
  const unpassed = (rules?.enable_status_check ? rules.status_check_contexts : []).filter((pattern) => {
    const matching = checks.filter(
      ({ name }) => name === pattern || picomatch.isMatch(name, pattern, { bash: true }),
    )
    return !matching[0] || matching.some(({ state }) => state !== 'passed')
  })
  const allows = await request('GET', '', repository)
  const isAllowed = {
    merge: allows.allow_merge_commits,
    squash: allows.allow_squash_merge,
    rebase: allows.allow_rebase,
  }
  const { labels, requested_reviewers } = await request('GET', `/pulls/${pull.number}`, pullRequest)
  return {
    checks,
    threads: await threadsOf(client, pull, reviews),
    review: verdictOf(verdicts),
    waitsFor: [
      ...(approvals > 0 ? [count(approvals, 'more approval')] : []),
      ...unpassed.map((name) => `the check ${name}`),
      ...(rules?.user_can_merge === false ? ['someone who may merge'] : []),
    ],
    methods: mergeMethods.filter((method) => isAllowed[method]),
    reviewers: loginsOf(requested_reviewers),
    labels: labels.map(({ name }) => name),
  }
}
