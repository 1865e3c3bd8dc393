import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { GITHUB_TOKEN, startGitHub } from '../support/github.ts'
import { failure } from '../support/landing.ts'
import { create, say } from '../support/scripted-model.ts'
import { until, write } from '../support/world.ts'

const work = [create('feature.txt', 'feature\n'), say('Adds the feature.')]

async function opened(world) {
  const repository = world.repository()
  const github = await startGitHub(world, repository)
  const tokenFile = join(world.home, 'token')
  write(world.home, { token: GITHUB_TOKEN })
  world.git(
    repository,
    'config',
    'credential.helper',
    `!echo username=x; echo "password=$(cat ${tokenFile})"; :`,
  )
  const session = await world.session(repository, work)
  await world.json('pr', session.id)
  return { ...session, ...github, repository }
}

test('checks, logs, reviews and comments are read in pages, only when changed, up to a protected merge', async ({
  world,
}) => {
  const { id, state, faults, answered, bare, branch } = await opened(world)
  state.checkRuns = Array.from({ length: 130 }, (_, index) => ({
    name: `job-${index}`,
    conclusion: index === 120 ? 'failure' : 'success',
  }))
  state.log =
    '2026-01-01T00:00:00.0Z \x1b[31mexpected 2\n2026-01-01T00:00:01.0Z ##[error]Exit code 1\n2026-01-01T00:00:02.0Z Cleaning up\n'
  state.reviews = [
    { state: 'CHANGES_REQUESTED', body: '' },
    { state: 'APPROVED', body: '' },
  ]
  state.threads = Array.from({ length: 105 }, (_, index) => ({
    isOutdated: index === 0,
    comments: [['octocat', `Remark ${index}`]],
  }))
  const status = await world.json('pr-status', id)
  expect([status.checks.length, status.review, status.newComments]).toEqual([130, 'approved', 104])
  answered.length = 0
  expect(await world.json('pr-status', id)).toEqual(status)
  expect([answered.length, answered.filter((line) => !line.startsWith('304'))]).toEqual([
    9,
    ['200 graphql', '200 graphql'],
  ])

  await world.json('fix', id)
  expect(world.model.said('user').at(-1)).toMatch(
    /job-120, on the pull request:\n {4}expected 2\n {4}##\[error\]Exit code 1$/,
  )
  await world.json('pr-comments', id)
  expect(world.model.said('user').at(-1)).toMatch(/feature.txt:1:\n> octocat: Remark 1\n.*Remark 104$/s)

  state.protection = 'At least 2 approving reviews are required'
  expect((await failure(world, 'pr-merge', id)).message).toContain(state.protection)
  state.protection = ''
  world.git(
    bare,
    'update-ref',
    `refs/heads/${branch}`,
    world.git(bare, 'commit-tree', '-m', 'Unseen', '-p', branch, `${branch}^{tree}`),
  )
  expect((await failure(world, 'pr-merge', id)).message).toContain('Head branch was modified')
  await world.json('pr-status', id)
  expect(await world.json('pr-merge', id, '--allow', 'others')).toMatchObject({ status: 'merged' })
  expect(faults).toEqual([])
})

test('the board is followed through an expired token and a rate limit', async ({ world }) => {
  const { id, state, faults, answered } = await opened(world)
  world.settings({ 'coppice.pullRequests.pollSeconds': 1 })
  const { client } = await world.api()
  const once = (what, check) => until(what, async () => check(await world.get(id)))
  await (await client.sessions.watch()).next()
  await once('the first look', ({ pullRequestStatus }) => pullRequestStatus)

  state.token = 'dummy-renewed-token-0123456789'
  await once('the token to be refused', ({ pollProblem }) => pollProblem?.code === 'forge-token')
  state.checkRuns = [{ name: 'build', conclusion: null, status: 'in_progress' }]
  write(world.home, { token: state.token })
  await once(
    'the new token',
    ({ pollProblem, pullRequestStatus }) => !pollProblem && pullRequestStatus.checks[0]?.state === 'pending',
  )

  state.limitedUntil = Date.now() + 3_600_000
  await once('the limit', ({ pollProblem }) => pollProblem?.code === 'forge-rate-limited')
  for (const command of ['pr-status', 'pr-merge'])
    expect((await failure(world, command, id)).message).toMatch(/limiting requests. Try again after \d/)
  expect(answered.filter((line) => line.startsWith('403'))).toHaveLength(1)
  expect(faults).toEqual([])
})

test('an Enterprise host is recognised, and takes only its own token', async ({ world }) => {
  const repository = world.repository()
  const { pulls, faults } = await startGitHub(world, repository, { enterprise: true })
  world.env.GH_TOKEN = GITHUB_TOKEN
  const { id } = await world.session(repository, work)
  expect(await failure(world, 'pr', id)).toMatchObject({ code: 'forge-token' })
  await world.stopHost()
  world.env.GH_ENTERPRISE_TOKEN = GITHUB_TOKEN
  await world.json('pr', id, '--draft')
  expect(await world.json('pr-status', id)).toMatchObject({ draft: true })
  expect([pulls, faults]).toMatchObject([[{ draft: true }], []])
})

test('a session starts from an issue', async ({ world }) => {
  const { repository, state, faults } = await opened(world)
  state.issues = [{ number: 7, title: 'Totals are wrong', body: null }]
  const session = await world.json(
    'run',
    'Start with the tests',
    '--repo',
    repository,
    '--from',
    'https://github.com/acme/project/issues/7',
  )
  expect([session.title, faults]).toEqual(['Totals are wrong', []])
  expect(world.model.said('user').at(-1)).toMatch(
    /^Start with the tests\n\nThis is the issue: #7.*> Totals are wrong$/s,
  )
})

test('an issue or a comment with CRLF line endings is quoted line by line', async ({ world }) => {
  const { id, repository, state } = await opened(world)
  state.threads = [{ comments: [['octocat', 'One\r\nTwo']] }]
  await world.json('pr-comments', id)
  expect(world.model.said('user').at(-1)).toMatch(/\n> octocat: One\n> Two$/)
  state.issues = [{ number: 7, title: 'Totals', body: 'One\r\nTwo' }]
  await world.json('run', 'Fix it', '--repo', repository, '--from', '7')
  expect(world.model.said('user').at(-1)).toMatch(/\n> One\n> Two$/)
})

test('a fine-grained token reads the runs of Actions, and says what it cannot read', async ({ world }) => {
  const { id, state, faults } = await opened(world)
  Object.assign(state, {
    denied: ['checks/list-for-ref'],
    jobs: [{ name: 'build', conclusion: 'failure' }],
    log: 'expected 2',
  })
  const status = await world.json('pr-status', id)
  expect([status.checks, status.checksHidden]).toEqual([[{ name: 'build', state: 'failed' }], undefined])
  await world.json('fix', id)
  expect(world.model.said('user').at(-1)).toContain('expected 2')
  state.denied.push('actions/list-workflow-runs-for-repo')
  expect((await world.cli('pr-status', id)).stdout).toContain('Give it read access to Actions')
  expect(faults).toEqual([])
})

test('a token that lacks single sign-on is told where to get it', async ({ world }) => {
  const { id, state } = await opened(world)
  state.singleSignOn = 'https://github.com/orgs/acme/sso?authorization_request=abc'
  for (const command of ['pr-status', 'pr'])
    expect((await failure(world, command, id)).message).toContain(
      `Authorize the token at ${state.singleSignOn}`,
    )
})

test('a protected branch says what it waits for, and takes an automatic merge', async ({ world }) => {
  const { id, state, faults, pulls } = await opened(world)
  Object.assign(state, {
    ...{ mergeState: 'BLOCKED', reviewDecision: 'REVIEW_REQUIRED', allowsAutoMerge: true },
    rule: {
      requiredApprovingReviewCount: 2,
      requiredStatusCheckContexts: ['build'],
      requiresConversationResolution: true,
    },
    reviews: [{ state: 'APPROVED', body: '' }],
    threads: [{ comments: [['octocat', 'Why?']] }, { isResolved: true, comments: [['octocat', 'Settled']] }],
  })
  expect(await world.json('pr-status', id)).toMatchObject({
    waitsFor: ['1 more approval', 'the check build', '1 thread to be resolved'],
    ...{ newComments: 1, offers: 'automatic', methods: ['squash', 'rebase'] },
  })
  await world.json('pr-threads', id, 'PRRT_0', '--reply', 'Because.', '--resolve')
  expect(state.threads[0]).toEqual({
    isResolved: true,
    comments: [
      ['octocat', 'Why?'],
      ['dev', 'Because.'],
    ],
  })
  await world.json('pr-merge', id, '--when-allowed', '--method', 'squash')
  expect([pulls[0].automatic, (await world.json('pr-status', id)).merging]).toEqual(['SQUASH', 'automatic'])
  await world.json('pr-merge', id, '--cancel')
  expect([pulls[0].automatic, faults]).toEqual([undefined, []])
})

test('a merge joins the queue, and seeing it through stops when it is thrown out', async ({ world }) => {
  const { id, state, faults, pulls } = await opened(world)
  state.hasQueue = true
  expect(await world.json('pr-merge', id)).toMatchObject({ status: 'review' })
  expect(await world.json('pr-status', id)).toMatchObject({ merging: 'queued' })
  await world.json('pr-merge', id, '--cancel')
  expect(pulls[0].queued).toBe(false)
  world.settings({ 'coppice.pullRequests.pollSeconds': 1 })
  await world.json('see-through', id, '--merge')
  await until('the queue', async () => (await world.get(id)).seeThrough.queued)
  pulls[0].queued = false
  expect(await until('it to stop', async () => (await world.get(id)).seeThrough.stopped)).toContain(
    'out of the merge queue',
  )
  expect([pulls[0].queued, faults]).toEqual([false, []])
})

test("one of GitHub's own stacks is merged from the bottom", async ({ world }) => {
  const { id, faults, pulls } = await opened(world)
  pulls[0].stack = { base: { ref: 'lower', sha: '0' } }
  expect((await failure(world, 'pr-merge', id)).message).toContain('Merge those below it first')
  pulls[0].stack.base.ref = 'main'
  expect([(await world.json('pr-merge', id)).status, faults]).toEqual(['merged', []])
})

test('a draft is marked ready, with reviewers and labels', async ({ world }) => {
  const { id, faults, pulls } = await opened(world)
  Object.assign(pulls[0], { draft: true, reviewers: ['hubot'] })
  await world.json('pr-edit', id, '--ready', '--reviewers', 'octocat', '--labels', 'bug')
  expect([pulls[0], faults]).toMatchObject([{ draft: false, reviewers: ['octocat'], labels: ['bug'] }, []])
})

test('of two accounts, the one that may push is used', async ({ world }) => {
  const repository = world.repository()
  const { state, pulls } = await startGitHub(world, repository)
  state.readers = ['dummy-personal-token-0123456789']
  Object.assign(world.env, { GH_TOKEN: state.readers[0], GITHUB_TOKEN })
  await world.json('pr', (await world.session(repository, work)).id)
  expect(pulls).toHaveLength(1)
})

test('an automation starts from an issue that a writer has labelled', async ({ world }) => {
  const { repository, state, faults } = await opened(world)
  await world.json('automate', 'issues', 'Resolve it', '--repo', repository, '--label', 'agent')
  state.issues = ['stranger', 'octocat'].map((labelledBy, index) => ({
    ...{ number: index + 7, title: `From ${labelledBy}`, body: '' },
    ...{ labelledBy, labelledAt: new Date() },
  }))
  world.settings({ 'coppice.pullRequests.pollSeconds': 1 })
  const runs = async () => (await world.json('automations', 'show', 'issues')).runs
  await until('a run', async () => (await runs())[0]?.outcome)
  expect([await runs(), faults]).toMatchObject([[{ issue: 8 }], []])
})
