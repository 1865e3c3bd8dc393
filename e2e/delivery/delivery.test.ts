import { execFileSync } from 'node:child_process'
import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { startGitea } from '../support/gitea.ts'
import { GITHUB_TOKEN, startGitHub } from '../support/github.ts'
import { example, findOperation, replyFaults, requestFaults } from '../support/github-description.ts'
import { startKeychain } from '../support/keychain.ts'
import { create, held, run, say } from '../support/scripted-model.ts'
import { read, write } from '../support/world.ts'

const work = [create('feature.txt', 'feature\n'), say('Adds the feature.')]
const failure = async (world, ...args) => (await world.attempt(...args)).json.error

describe('Gitea', () => {
  let gitea
  beforeAll(async () => {
    gitea = await startGitea()
  })
  afterAll(() => gitea.stop())

  async function published(world, steps = work) {
    const repository = world.repository()
    const api = await gitea.publish(world, repository)
    const session = await world.session(repository, steps, { task: 'Add a feature' })
    const remote = (...args) => world.git(repository, ...gitea.login, ...args)
    return {
      ...session,
      repository,
      api,
      remote,
      remoteTip: () => remote('ls-remote', 'origin', session.branch).split('\t')[0],
    }
  }

  test('pushes only the branch with what was not rejected, and a second press updates the same pull request', async ({
    world,
  }) => {
    world.env.GITEA_TOKEN = gitea.token
    const { id, api, branch, worktree, repository, remote, remoteTip } = await published(world, [
      create('unwanted.txt', 'x'),
      ...work,
    ])
    world.git(repository, 'config', 'push.followTags', 'true')
    world.git(repository, 'tag', '-am', 'Private', 'private-tag')
    const config = read(repository, '.git/config')
    await world.json('reject', id, 'unwanted.txt')
    const link = await world.json('pr', id, '--draft')
    const pull = await gitea.api(`${api}/pulls/1`)
    expect(link).toEqual({ url: pull.html_url, number: 1 })
    expect(pull).toMatchObject({
      title: 'WIP: Add a feature',
      body: 'Adds the feature.',
      draft: true,
      base: { ref: 'main' },
    })
    expect(world.git(repository, 'show', '--format=%s by %an', '--name-only', remoteTip())).toBe(
      'Add a feature by Test User\n\nfeature.txt',
    )
    expect(remote('ls-remote', '--heads', '--tags', 'origin').match(/refs\/\S+/g)).toEqual([
      `refs/heads/${branch}`,
      'refs/heads/main',
    ])
    expect([world.git(worktree, 'status', '--short'), read(repository, '.git/config')]).toEqual(['', config])

    await world.reply(id, [run('echo more > more.txt; git add -A; git commit -qm More')])
    expect(await world.json('pr', id, '--title', 'A better title', '--keep-commits')).toEqual(link)
    expect(await gitea.api(`${api}/pulls?state=all`)).toMatchObject([
      { title: 'WIP: A better title', body: 'Adds the feature.' },
    ])
    expect(world.git(repository, 'log', '--format=%s', remoteTip())).toBe('More\nAdd a feature\nStart')
  })

  test("signs in through git's credential helper, after a token that is no good", async ({ world }) => {
    world.env.GITEA_TOKEN = 'dummy-expired-token'
    const { id, repository } = await published(world)
    expect(await failure(world, 'pr', id)).toMatchObject({
      code: 'forge-token',
      message: expect.stringContaining('did not accept the token from GITEA_TOKEN'),
    })
    world.git(repository, 'config', '--global', 'credential.helper', 'store')
    write(world.home, { '.git-credentials': `${gitea.url.replace('//', `//dev:${gitea.password}@`)}\n` })
    expect((await world.json('pr', id)).number).toBe(1)
    expect(await world.json('doctor')).toContainEqual({
      name: 'forge project',
      ok: true,
      detail: expect.stringContaining("git's credential helper"),
    })
  })

  test("a token from the environment is not left in the user's credential store", async ({ world }) => {
    world.env.GITEA_TOKEN = gitea.token
    const { id, repository } = await published(world)
    world.git(repository, 'config', '--global', 'credential.helper', 'store')
    await world.json('pr', id)
    expect(existsSync(join(world.home, '.git-credentials'))).toBe(false)
  })

  test('a push that the server rejects keeps the work, and goes through once the rule is lifted', async ({
    world,
  }) => {
    world.env.GITEA_TOKEN = gitea.token
    const { id, api, remoteTip, worktree } = await published(world)
    await gitea.api(`${api}/branch_protections`, { rule_name: 'coppice*/*', enable_push: false })
    expect(await failure(world, 'pr', id)).toMatchObject({
      code: 'push-rejected',
      message: expect.stringMatching(/rejected the push: .*protected branch.*Your work is committed/),
    })
    await gitea.api(`${api}/branch_protections/${encodeURIComponent('coppice*/*')}`, undefined, 'DELETE')
    await world.json('pr', id)
    expect(world.git(worktree, 'log', '--format=%s', remoteTip())).toBe('Add a feature\nStart')
  })

  test("after a restore it replaces its own push, but never someone else's commit", async ({ world }) => {
    world.env.GITEA_TOKEN = gitea.token
    const { id, api, branch, worktree, remoteTip } = await published(world)
    const [start] = await world.json('checkpoints', id)
    const redoWork = async (file) => {
      await world.json('restore', id, start.id)
      await world.reply(id, [create(file, 'again\n')])
    }
    await world.json('pr', id)
    await redoWork('second.txt')
    await world.json('pr', id)
    expect(world.git(worktree, 'ls-tree', '--name-only', remoteTip())).toBe('README.md\nsecond.txt')

    const theirs = await gitea.api(`${api}/contents/theirs.txt`, { branch, content: btoa('theirs\n') })
    await redoWork('third.txt')
    const { message } = await failure(world, 'pr', id)
    expect(remoteTip()).toBe(theirs.commit.sha)
    world.git(worktree, ...gitea.login, ...message.match(/`git (.+)`/)[1].split(' '))
    await world.json('pr', id)
    expect(world.git(worktree, 'ls-tree', '--name-only', remoteTip())).toBe(
      'README.md\nsecond.txt\ntheirs.txt\nthird.txt',
    )
  })

  test('a base branch that the forge does not have is named, and another can be given', async ({ world }) => {
    world.env.GITEA_TOKEN = gitea.token
    const repository = world.repository()
    await gitea.publish(world, repository)
    world.git(repository, 'branch', 'only-here')
    const { id } = await world.session(repository, work, { base: 'only-here' })
    expect((await failure(world, 'pr', id)).message).toContain('base branch')
    expect((await world.json('pr', id, '--base', 'main')).number).toBe(1)
  })
})

describe('GitHub', () => {
  const tokenSources = {
    'the environment': (world) => Object.assign(world.env, { GITHUB_TOKEN }),
    gh: (world) =>
      write(world.home, {
        '.config/gh/hosts.yml': `github.com:\n  user: dev\n  oauth_token: ${GITHUB_TOKEN}\n`,
      }),
    "git's credential helper": (world) => {
      world.git(world.home, 'config', '--global', 'credential.helper', 'store')
      write(world.home, { '.git-credentials': `https://dev:${GITHUB_TOKEN}@github.com\n` })
    },
    'the keychain': startKeychain,
  }

  async function published(world, steps = work, options = {}) {
    const repository = world.repository()
    const github = await startGitHub(world, repository)
    return {
      ...(await world.session(repository, steps, { task: 'Add a feature', ...options })),
      repository,
      github,
    }
  }

  test.for(Object.keys(tokenSources))(
    'opens and updates a pull request with a token from %s',
    async (source, { world }) => {
      world.env.GH_TOKEN = 'dummy-expired-token'
      await tokenSources[source](world)
      const { id, repositoryId, branch, github } = await published(world)
      if (source === 'the keychain')
        await (await world.api()).client.delivery.saveToken({ repositoryId, token: GITHUB_TOKEN })
      const link = { url: 'https://github.com/acme/project/pull/1', number: 1 }
      expect(await world.json('pr', id, '--draft')).toEqual(link)
      expect(await world.json('pr', id, '--body', '“Quoted” $(text) {owner}')).toEqual(link)
      expect(github.pulls).toEqual([
        {
          number: 1,
          title: 'Add a feature',
          body: '“Quoted” $(text) {owner}',
          head: branch,
          base: 'main',
          draft: true,
        },
      ])
      expect(world.git(github.bare, 'show', `${branch}:feature.txt`)).toBe('feature')
      expect(github.faults).toEqual([])
    },
  )

  test('a session that started from a commit goes into the default branch', async ({ world }) => {
    world.env.GH_TOKEN = GITHUB_TOKEN
    const { id, github } = await published(world, work, { base: 'main^0' })
    expect((await failure(world, 'pr', id, '--base', 'nowhere')).message).toMatch(
      /refused the pull request \(422\).*base/,
    )
    await world.json('pr', id)
    expect([github.pulls[0].base, github.faults]).toEqual(['main', []])
  })

  test('the description that judges the mock does find faults', () => {
    const operation = findOperation('POST', '/repos/acme/project/pulls')
    const faults = (body) => requestFaults(operation, new URLSearchParams(), body)
    expect([
      faults({ head: 'a', base: 'b' }),
      faults({ head: 'a' }).length,
      faults({ head: 'a', base: 'b', isDraft: true }).length,
    ]).toEqual([[], 1, 1])
    expect(replyFaults(operation, 201, { ...example('pull-request'), number: 'one' })).toHaveLength(1)
  })

  test('commit hooks run in the sandbox and signing outside it', async ({ world }) => {
    world.env.GH_TOKEN = GITHUB_TOKEN
    const { id, branch, repository, github } = await published(world)
    const key = join(world.home, 'signing-key')
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key])
    const signing = { 'commit.gpgSign': 'true', 'gpg.format': 'ssh', 'user.signingKey': key }
    for (const setting of Object.entries(signing)) world.git(repository, 'config', ...setting)
    await world.json('stop', id)
    write(repository, {
      '.git/hooks/pre-commit': '#!/bin/sh\ngit diff --cached --name-only; echo "lint failed"; exit 1\n',
    })
    expect(await failure(world, 'pr', id)).toMatchObject({
      code: 'hook-failed',
      detail: 'feature.txt\nlint failed',
    })
    write(repository, {
      '.git/hooks/pre-commit': `#!/bin/sh\ntest -e ${key} || echo "(feature);" > feature.txt\n`,
      '.git/hooks/commit-msg': '#!/bin/sh\nprintf "\\nChecked: yes\\n" >> "$1"\n',
    })
    await world.json('pr', id)
    expect(world.git(github.bare, 'cat-file', 'commit', branch)).toMatch(
      /gpgsig -----BEGIN SSH SIGNATURE[\s\S]+\nAdd a feature\n\nChecked: yes$/,
    )
    expect(world.git(github.bare, 'show', `${branch}:feature.txt`)).toBe('(feature);')
  })

  test('--no-verify skips the commit hooks and the pre-push hook, for one push', async ({ world }) => {
    world.env.GH_TOKEN = GITHUB_TOKEN
    const { id, branch, repository, worktree, github } = await published(world)
    const offer = 'To skip the hooks this once, add --no-verify.'
    write(repository, { '.git/hooks/pre-push': '#!/bin/sh\nexit 1\n' })
    expect((await failure(world, 'pr', id)).message).toMatch(new RegExp(`pre-push hook .* ${offer}`))
    write(repository, { '.git/hooks/pre-commit': '#!/bin/sh\nexit 1\n' })
    for (const command of [
      ['pr', id],
      ['pr', id, '--accepted-only'],
      ['land', id, '--method', 'pull-requests'],
    ]) {
      write(worktree, { 'feature.txt': `${command}\n` })
      expect((await failure(world, ...command)).message).toMatch(new RegExp(`pre-commit hook .* ${offer}`))
      await world.json(...command, '--no-verify')
      expect(world.git(github.bare, 'show', `${branch}:feature.txt`)).toBe(`${command}`)
    }
  })

  test('each obstacle is named before anything is pushed', async ({ world }) => {
    const answer = held(say('Nothing to do.'))
    const { id, repository, worktree, github } = await published(world, [answer], { detach: true })
    const code = async () => (await failure(world, 'pr', id)).code
    await answer.reached
    expect(await code()).toBe('session-working')
    answer.release()
    await world.settled(id)
    expect(await code()).toBe('no-changes')
    write(worktree, { 'hand.txt': 'x' })
    expect(await code()).toBe('forge-token')
    tokenSources.gh(world)
    rmSync(join(world.home, '.gitconfig'))
    world.git(repository, 'config', 'user.useConfigOnly', 'true')
    expect((await failure(world, 'pr', id)).message).toContain('user.name')
    world.git(repository, 'remote', 'set-url', 'origin', github.bare)
    expect(await code()).toBe('no-forge')
    world.git(repository, 'remote', 'remove', 'origin')
    expect(await code()).toBe('no-remote')
    expect(world.git(github.bare, 'branch', '--format=%(refname)')).toBe('refs/heads/main')
  })
})
