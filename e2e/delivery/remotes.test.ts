// Remotes as people have them, and those that have no API that Coppice speaks.
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { GITHUB_TOKEN, startGitHub } from '../support/github.ts'
import { failure } from '../support/landing.ts'
import { withGitea } from '../support/on-gitea.ts'
import { create } from '../support/scripted-model.ts'
import { write } from '../support/world.ts'

const work = [create('feature.txt', 'feature\n')]
const { gitea, published } = withGitea()

/** The remote is written as `address`, and is really a folder. */
async function sessionAt(world, address) {
  const repository = world.repository()
  const bare = join(world.folder, 'remote.git')
  world.git(world.folder, 'clone', '-q', '--bare', repository, bare)
  world.git(repository, 'remote', 'add', 'origin', address ?? bare)
  if (address) world.git(repository, 'config', `url.${bare}.insteadOf`, address)
  return { ...(await world.session(repository, work)), bare, repository }
}

test.for([
  [
    'git@bitbucket.org:acme/app.git',
    'https://bitbucket.org/acme/app/pull-requests/new?source=coppice%2Ftask-1&dest=main',
  ],
  [
    'git@ssh.dev.azure.com:v3/acme/shop/app',
    'https://dev.azure.com/acme/shop/_git/app/pullrequestcreate?sourceRef=coppice%2Ftask-1&targetRef=main',
  ],
])(
  'on %s the branch is pushed, and the page for its pull request is given',
  async ([address, url], { world }) => {
    const { id, branch, bare } = await sessionAt(world, address)
    expect(await world.json('pr', id)).toEqual({ url, number: null, branch })
    await world.reply(id, [create('feature.txt', 'more\n')])
    await world.json('pr', id)
    expect(world.git(bare, 'show', `${branch}:feature.txt`)).toBe('more')
  },
)

test('a folder takes Push only', async ({ world }) => {
  const { id, branch, bare } = await sessionAt(world)
  expect((await failure(world, 'pr', id)).message).toContain('--push-only')
  expect(await world.json('pr', id, '--push-only')).toEqual({ url: null, number: null, branch })
  expect(world.git(bare, 'show', `${branch}:feature.txt`)).toBe('feature')
})

test('on a forge, Push only opens no pull request, and one can follow', async ({ world }) => {
  const { repository, api } = await published(world)
  const { id, branch } = await world.session(repository, work)
  const { url } = await world.json('pr', id, '--push-only')
  expect([url, await gitea.api(`${api}/pulls`)]).toEqual([
    expect.stringMatching(/\/(compare|pulls\/new)\/.*task-1/),
    [],
  ])
  await world.json('pr', id)
  expect(await gitea.api(`${api}/pulls`)).toMatchObject([{ head: { ref: branch } }])
})

test.for([
  ['coppice/task-1', 'coppice/task-1-2'],
  ['coppice/task-1/notes', 'coppice/task-1-2'],
  ['coppice', 'coppice-task-1'],
])(
  "someone's %s on the remote stays, and the session's branch becomes %s",
  async ([theirs, ours], { world }) => {
    const { id, branch, bare, repository } = await sessionAt(world)
    const child = await world.session(repository, [], { base: branch })
    world.git(bare, 'branch', theirs, 'main')
    expect(await world.json('pr', id, '--push-only')).toMatchObject({ branch: ours })
    expect([world.git(bare, 'diff', 'main', theirs), world.git(bare, 'show', `${ours}:feature.txt`)]).toEqual(
      ['', 'feature'],
    )
    expect(await world.get(child.id)).toMatchObject({ baseRef: ours })
  },
)

test("someone's pull request from a branch of that name is not taken over", async ({ world }) => {
  const { repository, api } = await published(world)
  const { id, branch } = await world.session(repository, work)
  await gitea.api(`${api}/contents/theirs`, { new_branch: branch, content: btoa('x') }, 'POST', 'reviewer')
  await gitea.api(`${api}/pulls`, { head: branch, base: 'main', title: 'Theirs' }, 'POST', 'reviewer')
  expect(await world.json('pr', id)).toMatchObject({ number: 2 })
  expect(await gitea.api(`${api}/pulls/1`)).toMatchObject({ title: 'Theirs', changed_files: 1 })
})

test('a branch that the user has pushed by hand is built on', async ({ world }) => {
  const { id, branch, bare, worktree } = await sessionAt(world)
  world.commit(worktree, {}, 'By hand')
  world.git(worktree, 'push', '-q', 'origin', branch)
  await world.reply(id, [create('more.txt', 'more\n')])
  expect(await world.json('pr', id, '--push-only', '--message', 'More')).toMatchObject({ branch })
  expect(world.git(bare, 'log', '--format=%s', branch)).toBe('More\nBy hand\nStart')
})

test.for(['github-work:acme/project.git', 'git@github.com-work:acme/project', 'work:project'])(
  '%s is found to be on GitHub',
  async (address, { world }) => {
    world.env.GH_TOKEN = GITHUB_TOKEN
    const repository = world.repository()
    const { bare, pulls } = await startGitHub(world, repository)
    // The real ssh reads the settings, and the folder stands in for the connection.
    write(world.home, {
      'ssh-config': 'Host github-work github.com-work\n  HostName ssh.github.com\n  Port 443\n',
      ssh: `#!/bin/sh\ncase "$*" in\n*-G*) exec ssh -F ${world.home}/ssh-config "$@";;\n*receive-pack*) exec git receive-pack ${bare};;\n*) exec git upload-pack ${bare};;\nesac\n`,
    })
    world.git(repository, 'config', 'core.sshCommand', join(world.home, 'ssh'))
    world.git(repository, 'config', 'url.github-work:acme/.insteadOf', 'work:')
    world.git(repository, 'remote', 'set-url', 'origin', address)
    const { id, branch } = await world.session(repository, work)
    await world.json('pr', id)
    expect([pulls.length, world.git(bare, 'show', `${branch}:feature.txt`)]).toEqual([1, 'feature'])
  },
)
