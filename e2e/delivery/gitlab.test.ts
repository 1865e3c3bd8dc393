import { chmodSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect } from 'vitest'
import { glabProgram } from '../../scripts/test-tools.js'
import { test } from '../support/fixtures.ts'
import { FORK, GITLAB_TOKEN, PROJECT, startGitLab } from '../support/gitlab.ts'
import { failure } from '../support/landing.ts'
import { create, say } from '../support/scripted-model.ts'
import { root, runProgram, until, write } from '../support/world.ts'

const work = [create('feature.txt', 'feature\n'), say('Adds the feature.\n/merge')]

async function started(world, { files, ...server } = {}) {
  const repository = world.repository(files)
  const gitlab = await startGitLab(world, repository, server)
  return { ...(await world.session(repository, work)), ...gitlab, repository }
}

async function opened(world) {
  world.env.GITLAB_TOKEN = GITLAB_TOKEN
  const session = await started(world)
  await world.json('pr', session.id)
  return session
}

test("the stand-in's replies have the types that GitLab's client gives them", async () => {
  const flags = ['--ignoreConfig', '--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext']
  const tsc = ['node_modules/typescript/bin/tsc', ...flags, 'e2e/support/gitlab-replies.ts']
  expect(await runProgram(process.execPath, tsc, { cwd: root })).toMatchObject({ stdout: '', status: 0 })
})

test('a merge request goes from a draft in the template to merged, past its pipeline, threads and approvals', async ({
  world,
}) => {
  world.env.GITLAB_TOKEN = GITLAB_TOKEN
  const files = { '.gitlab/merge_request_templates/Default.md': '## What\n\n/label ~bug\n' }
  const { id, state, requests, faults, bare } = await started(world, { files })
  const link = { url: `https://gitlab.com/${PROJECT}/-/merge_requests/1`, number: 1 }
  expect([await world.json('pr', id, '--draft'), await world.json('pr', id)]).toEqual([link, link])
  // The template's quick action stays, and the agent's is only text.
  expect(requests).toMatchObject([
    { title: 'Draft: Task 1', description: '## What\n\nAdds the feature.\n\\/merge\n\n/label ~bug' },
  ])
  await world.json('pr-edit', id, '--ready', '--reviewers', 'reviewer', '--labels', 'bug,agent')
  expect(requests).toMatchObject([{ title: 'Task 1', reviewers: ['reviewer'], labels: ['bug', 'agent'] }])

  Object.assign(state, {
    required: 1,
    jobs: [
      ...Array.from({ length: 120 }, (_, index) => [`job-${index}`, 'success']),
      ['lint', 'failed', true],
      ['test', 'failed'],
    ],
    log: 'section_start:1:step_script\r\x1b[0Kexpected 2\n',
    discussions: [
      ...Array.from({ length: 105 }, () => ({ resolved: true, notes: [['reviewer', 'Settled']] })),
      { notes: [['reviewer', 'added 1 commit', true]] },
      { line: 1, notes: [['reviewer', 'Shout it']] },
    ],
  })
  const status = await world.json('pr-status', id)
  expect(status).toMatchObject({
    newComments: 1,
    waitsFor: ['1 more approval'],
    methods: ['merge', 'squash'],
  })
  expect([status.checks.length, status.checks.filter((one) => one.state !== 'passed')]).toEqual([
    122,
    [{ name: 'test', state: 'failed' }],
  ])
  await world.json('fix', id)
  expect(world.model.said('user').at(-1)).toMatch(/test, on the pull request:\n {4}expected 2$/)
  await world.json('pr-comments', id)
  expect(world.model.said('user').at(-1)).toMatch(/feature.txt:1:\n> reviewer: Shout it$/)
  await world.json('pr-threads', id, 'd106', '--reply', 'Done.', '--resolve')
  expect(state.discussions[106]).toMatchObject({ resolved: true, notes: [{}, ['dev', 'Done.']] })

  state.testedCommit = 'an earlier commit'
  expect(await world.json('pr-status', id)).toMatchObject({ checks: [] })
  expect((await failure(world, 'pr-merge', id)).message).toContain('It waits for 1 more approval.')
  await world.json('pr-merge', id, '--when-allowed')
  expect(await world.json('pr-status', id)).toMatchObject({ state: 'open', merging: 'automatic' })
  await world.json('pr-merge', id, '--cancel')
  state.approvers = ['reviewer']
  expect((await failure(world, 'pr-merge', id, '--method', 'rebase')).message).toContain(
    'does not merge by rebase',
  )
  expect(await world.json('pr-merge', id, '--method', 'squash')).toMatchObject({ status: 'merged' })
  expect([requests[0].squashed, world.git(bare, 'show', 'main:feature.txt'), faults]).toEqual([
    true,
    'feature',
    [],
  ])
})

test.for(['', '/gitlab'])(
  'a self-managed server under "%s" is recognised, and gets only a token that is meant for it',
  async (folder, { world }) => {
    world.env.GITLAB_TOKEN = GITLAB_TOKEN
    const { id, url, requests, faults } = await started(world, { folder })
    expect((await failure(world, 'pr', id)).message).toMatch(/No token .* Or set GITLAB_HOST=127/)
    await world.stopHost()
    world.env.GITLAB_HOST = url
    expect(await world.json('pr', id)).toMatchObject({ url: `${url}${folder}/${PROJECT}/-/merge_requests/1` })
    expect([requests.length, faults]).toEqual([1, []])
  },
)

test.for(['glab', "git's credential helper"])(
  'the token comes from %s, after one that has expired',
  async (source, { world }) => {
    world.env.GITLAB_TOKEN = 'dummy-expired-token'
    world.env.PATH += `:${dirname(glabProgram())}`
    const { id } = await started(world)
    expect((await failure(world, 'pr', id)).message).toContain(
      `from GITLAB_TOKEN for ${PROJECT}: Token is expired`,
    )
    if (source === 'glab') {
      write(world.home, {
        '.config/glab-cli/config.yml': `hosts:\n  gitlab.com:\n    token: ${GITLAB_TOKEN}\n`,
      })
      chmodSync(join(world.home, '.config/glab-cli/config.yml'), 0o600)
    } else {
      world.git(world.home, 'config', '--global', 'credential.helper', 'store')
      write(world.home, { '.git-credentials': `https://oauth2:${GITLAB_TOKEN}@gitlab.com\n` })
    }
    expect(await world.json('pr', id)).toMatchObject({ number: 1 })
  },
)

test('a rate limit is waited out', async ({ world }) => {
  const { id, state, answered } = await opened(world)
  state.limitedUntil = Date.now() + 3_600_000
  for (const command of ['pr-status', 'pr-merge'])
    expect((await failure(world, command, id)).message).toMatch(/limiting requests. Try again after \d/)
  expect(answered.filter((status) => status === 429)).toHaveLength(1)
})

test('from a fork, it is made in the fork for the parent', async ({ world }) => {
  world.env.GITLAB_TOKEN = GITLAB_TOKEN
  const { id, repository, addRemote, requests, faults } = await started(world)
  world.git(repository, 'remote', 'rename', 'origin', 'upstream')
  addRemote('origin', FORK)
  await world.json('pr', id)
  await world.json('pr', id, '--title', 'Again')
  expect([requests, faults]).toMatchObject([[{ sourceProject: 2, title: 'Again' }], []])
})

test('an issue and a merge request with one number are told apart', async ({ world }) => {
  const { repository, state, faults, repositoryId } = await opened(world)
  state.issues = [{ title: 'Totals are wrong' }]
  const start = (from) => world.json('run', '', '--repo', repository, '--from', from)
  expect(await start(`https://gitlab.com/${PROJECT}/-/issues/1`)).toMatchObject({ title: 'Totals are wrong' })
  expect(await start('!1')).toMatchObject({ title: 'Task 1', pullRequest: { number: 1 } })
  const items = await (await world.api()).client.landing.forgeItems({ repositoryId })
  expect([items.map(({ isPullRequest }) => isPullRequest), faults]).toEqual([[false, true], []])
})

test("an automation starts from a developer's label, and not from a reporter's", async ({ world }) => {
  const { repository, state, faults } = await opened(world)
  await world.json('automate', 'issues', 'Resolve it', '--repo', repository, '--label', 'agent')
  state.issues = ['guest', 'reviewer'].map((labelledBy) => ({
    title: 'Fix it',
    labelledBy,
    labelledAt: new Date(),
  }))
  world.settings({ 'coppice.pullRequests.pollSeconds': 1 })
  const runs = async () => (await world.json('automations', 'show', 'issues')).runs
  await until('a run', async () => (await runs())[0]?.outcome)
  expect([await runs(), faults]).toMatchObject([[{ issue: 2 }], []])
})
