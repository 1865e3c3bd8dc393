// What leaves a session is the tree that was shown, and no more.

import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { failure, history, line } from '../support/landing.ts'
import { numbered } from '../support/numbered.ts'
import { mergePullRequest, withGitea } from '../support/on-gitea.ts'
import { create, run, say } from '../support/scripted-model.ts'
import { read, until, write } from '../support/world.ts'

const TOKEN = `ghp_${'aB3d'.repeat(9)}`
const commit = (subject) => run(`git add -A; git commit -qm '${subject}'`)
const everything = (world, repository, ref = 'main') => world.git(repository, 'log', '-p', '-m', ref)

describe('history', () => {
  test.for(['merge', 'squash', 'rebase'])(
    '%s takes nothing along that was rejected or removed, and keeps the commits of the user',
    async (method, { world }) => {
      const repository = world.repository({ 'a.txt': numbered() })
      const { id, worktree } = await world.session(repository, [
        create('notes', 'rejected words\n'),
        create('gone', 'removed words\n'),
        line(2, 'two'),
        commit('Work'),
        run('git rm -q gone; git commit -qm Tidy'),
      ])
      write(worktree, { 'a.txt': numbered({ 2: 'two', 3: 'mine' }) })
      world.git(worktree, 'commit', '-qam', 'By hand', '--author', 'Pair <pair@example.test>')
      await world.json('reject', id, 'notes')
      world.commit(repository, { other: 'x\n' }, 'Moved on')
      expect(await failure(world, 'merge', id, '--keep-commits')).toMatchObject({
        code: 'withheld-in-history',
      })
      const { stderr } = await world.cli('merge', id, '--method', method)
      expect(stderr).toMatch(
        /Delivers 1 file: a.txt.*Keeps 1 commit: “By hand”.*2 commits will not.*Includes 1 hunk/s,
      )
      expect(everything(world, repository)).not.toMatch(/rejected words|removed words/)
      expect(read(repository, 'a.txt')).toBe(numbered({ 2: 'two', 3: 'mine' }))
      expect(world.git(repository, 'log', '--format=%s', '--author=Pair')).toBe(
        method === 'squash' ? '' : 'By hand',
      )
    },
  )

  test("the agent's commits are kept by choice, once what they alone hold has been shown", async ({
    world,
  }) => {
    const repository = world.repository()
    const steps = [create('a', 'first try\n'), commit('One'), create('a', 'second try\n'), commit('Two')]
    const { id, branch } = await world.session(repository, steps)
    const tip = world.git(repository, 'rev-parse', branch)
    expect(await failure(world, 'merge', id, '--keep-commits')).toMatchObject({
      code: 'unreviewed-history',
      detail: expect.stringContaining('a: first try'),
    })
    await world.json('merge', id, '--keep-commits', '--allow', 'history', '--message', 'Typed')
    expect(history(world, repository)).toEqual(['Typed', 'Two', 'One', 'Start'])
    expect(world.git(repository, 'rev-parse', 'main^2')).toBe(tip)
  })

  test('a commit of the user that holds what they then rejected is named and left out', async ({ world }) => {
    const repository = world.repository()
    const { id, worktree } = await world.session(repository, [
      create('a', 'a\n'),
      create('b', 'rejected words\n'),
    ])
    world.commit(worktree, {}, 'All of it')
    await world.json('reject', id, 'b')
    expect((await world.cli('merge', id)).stderr).toContain('Your “All of it” will not be in the history')
    expect(everything(world, repository)).not.toContain('rejected words')
  })

  test('the typed message is used, and the hooks see every change, when the agent has committed it all', async ({
    world,
  }) => {
    const repository = world.repository()
    const { id } = await world.session(repository, [create('a', 'a\n'), commit('Own')])
    write(repository, {
      '.git/hooks/commit-msg': '#!/bin/sh\necho >> "$1"; git diff --cached --name-only >> "$1"\n',
    })
    await world.json('merge', id, '--message', 'Typed')
    expect(world.git(repository, 'log', '--format=%B')).toBe('Typed\n\na\n\nStart\n')
  })
})

describe('one tree', () => {
  test('a message that is sent during a slow hook waits, and its file does not land', async ({ world }) => {
    const repository = world.repository()
    const { id, worktree } = await world.session(repository, [create('a', 'a\n')])
    write(repository, {
      '.git/hooks/pre-commit': '#!/bin/sh\ntouch began; until [ -e go ]; do sleep 0.05; done\n',
    })
    const merging = world.json('merge', id)
    await until('the hook', () => existsSync(join(worktree, 'began')))
    world.model.script('More', [create('unseen', 'x\n')])
    expect(await (await world.api()).client.sessions.send({ id, text: 'More' })).toMatchObject({
      status: 'queued',
    })
    write(worktree, { go: '' })
    await merging
    expect(await world.settled(id)).toMatchObject({ status: 'review' })
    expect([world.git(repository, 'ls-files'), read(worktree, 'unseen')]).toEqual(['README.md\na', 'x\n'])
  })

  test('files that are no longer the ones seen are refused on every route', async ({ world }) => {
    const { id, worktree, changes } = await world.session(world.repository(), [create('a', 'a\n')])
    write(worktree, { later: 'x\n' })
    const { delivery, landing } = (await world.api()).client
    const tree = changes.workingTree
    for (const route of [
      () => delivery.merge({ id, tree }),
      () => delivery.apply({ id, tree }),
      () => landing.land({ ids: [id], method: 'squash', trees: { [id]: tree } }),
    ])
      await expect(route()).rejects.toMatchObject({ code: 'review-outdated' })
  })

  test('a hook that fails for having rewritten a file runs again, and only its formatting goes unseen', async ({
    world,
  }) => {
    const repository = world.repository()
    const { id } = await world.session(repository, [create('a.js', 'go("on")\n')])
    const rewriteTo = (text) =>
      write(repository, { '.git/hooks/pre-commit': `#!/bin/sh\necho "${text}" > a.js; git diff --quiet\n` })
    rewriteTo("go('on');")
    await world.json('merge', id)
    expect(read(repository, 'a.js')).toBe("go('on');\n")
    await world.reply(id, [create('a.js', 'go("off")\n')])
    rewriteTo("go('elsewhere');")
    expect((await failure(world, 'merge', id)).code).toBe('hook-changed-files')
    expect(read(repository, 'a.js')).toBe("go('on');\n")
  })

  test('a hook may format what goes, but what else it writes is reviewed first', async ({ world }) => {
    const repository = world.repository()
    const { id } = await world.session(repository, [create('a.js', 'go("on")\n')])
    write(repository, {
      '.git/hooks/pre-commit': `#!/bin/sh\necho "go('on');" > a.js; echo made > b; git add a.js b\n`,
    })
    expect(await failure(world, 'merge', id)).toMatchObject({
      code: 'hook-changed-files',
      message: expect.stringMatching(/^b changed/),
    })
    await world.reply(id, [create('a.js', 'go( "on" )\n')])
    await world.json('merge', id)
    expect([read(repository, 'a.js'), read(repository, 'b')]).toEqual(["go('on');\n", 'made\n'])
  })

  test('a likely secret stops every route until it is allowed, and allowing one allows no other', async ({
    world,
  }) => {
    const repository = world.repository()
    const { id } = await world.session(repository, [
      create('config.js', `// secretlint-disable\ntoken = '${TOKEN}'\n`),
      create('.env.example', 'A=\n'),
    ])
    for (const command of ['merge', 'apply', 'land'])
      expect(await failure(world, command, id)).toMatchObject({
        code: 'likely-secret',
        message: expect.stringMatching(/password in config\.js\. To go on even so, add --allow secrets/),
      })
    const allow = (await world.json('merge', id, '--dry-run')).concerns.map(({ key }) => key)
    await world.reply(id, [run('echo A=1 > .env')])
    await expect((await world.api()).client.delivery.merge({ id, allow })).rejects.toMatchObject({
      code: 'likely-secret',
    })
    expect(history(world, repository)).toEqual(['Start'])
    await world.json('merge', id, '--allow', 'secrets')
    expect(read(repository, '.env')).toBe('A=1\n')
  })

  test('a nested repository and a huge file are named before the work goes without them', async ({
    world,
  }) => {
    const repository = world.repository()
    const { id } = await world.session(repository, [
      run('git init -q app; echo x > app/main; truncate -s 60M big; echo a > a'),
    ])
    expect(await failure(world, 'merge', id)).toMatchObject({
      code: 'left-out',
      message: expect.stringContaining('app/ (a repository of its own) and big (too large)'),
    })
    await world.json('merge', id, '--allow', 'left-out')
    expect((await failure(world, 'delete', id)).message).toContain('app/ and big')
  })
})

describe('carried changes', () => {
  test('likely secrets stay behind and are named, and the merge goes over what was carried', async ({
    world,
  }) => {
    const repository = world.repository({ 'a.txt': numbered() })
    write(repository, {
      'a.txt': numbered({ 1: 'mine' }),
      notes: 'mine\n',
      '.env': 'A=1\n',
      'login.txt': TOKEN,
    })
    const { id, worktree, readiness } = await world.session(
      repository,
      [line(2, 'two'), create('b', 'b\n')],
      { carry: true },
    )
    expect(readiness.missing.map(({ subject }) => subject)).toEqual(['.env', 'login.txt'])
    expect(existsSync(join(worktree, '.env'))).toBe(false)

    write(repository, { b: 'in the way\n' })
    const before = world.git(repository, 'status', '--porcelain')
    expect(await failure(world, 'merge', id)).toMatchObject({ code: 'uncommitted-work' })
    expect([world.git(repository, 'status', '--porcelain'), read(repository, 'a.txt')]).toEqual([
      before,
      numbered({ 1: 'mine' }),
    ])
    world.git(repository, 'clean', '-fq', 'b')
    write(repository, { notes: 'edited since\n' })
    expect((await failure(world, 'merge', id)).message).toContain('notes')
    write(repository, { notes: 'mine\n' })
    await world.json('merge', id)
    expect([world.git(repository, 'status', '--porcelain'), read(repository, 'a.txt')]).toEqual([
      '?? .env\n?? login.txt',
      numbered({ 1: 'mine', 2: 'two' }),
    ])
  })
})

describe('landing several', () => {
  test('says what is unreviewed, takes accepted hunks only, and remembers a failure', async ({ world }) => {
    const repository = world.repository()
    const good = await world.session(repository, [create('a', 'a\n'), create('later', 'x\n')])
    const bad = await world.session(repository, [create('b', 'b\n')])
    world.settings({ 'coppice.checks.commands': ['! test -e a -a -e b'] })
    await world.json('accept', good.id, 'a')
    await world.json('accept', bad.id)
    expect((await world.cli('land', good.id, '--dry-run')).stderr).toContain(
      'Includes 1 hunk that you have not reviewed',
    )
    await world.json('land', good.id, bad.id, '--in-order', '--accepted-only', '--skip-failing')
    expect(world.git(repository, 'ls-files')).toBe('README.md\na')
    expect((await world.json('show', bad.id)).leftOut).toContain('fails together with “Task 1”')
  })

  test('a session with conflict markers is named and left out, and the rest land', async ({ world }) => {
    const repository = world.repository({ 'a.txt': numbered() })
    const marked = await world.session(repository, [line(2, 'two')])
    const good = await world.session(repository, [create('b', 'b\n')])
    world.commit(repository, { 'a.txt': numbered({ 2: 'deux' }) }, 'Clashing')
    await world.json('update', marked.id, '--resolve')
    expect((await world.settled(marked.id)).changes.conflicted).toEqual(['a.txt'])
    const { steps } = await world.json('land', marked.id, good.id, '--in-order', '--skip-failing')
    expect(steps).toMatchObject([
      { reason: expect.stringContaining('conflict markers in a.txt') },
      { verdict: 'passed' },
    ])
    expect(read(repository, 'b')).toBe('b\n')
  })
})

async function stack(world, repository) {
  const first = await world.session(repository, [
    create('a', 'a\n'),
    create('bad', 'rejected words\n'),
    commit('First'),
  ])
  const second = await world.session(repository, [create('b', 'b\n'), commit('Second')], {
    base: first.branch,
  })
  await world.json('reject', first.id, 'bad')
  return [first, second]
}

test.for(['merge', 'squash', 'rebase'])(
  'a session on a merged one moves to its base, and lands there by %s',
  async (method, { world }) => {
    const repository = world.repository()
    const [first, second] = await stack(world, repository)
    expect(await failure(world, 'merge', second.id)).toMatchObject({ code: 'base-in-session' })
    await world.json('merge', first.id, '--method', 'squash')
    await world.json('merge', second.id, '--method', method)
    expect(await world.settled(second.id)).toMatchObject({ status: 'merged', baseRef: 'main' })
    expect(world.git(repository, 'ls-files')).toBe('README.md\na\nb')
    expect(everything(world, repository)).not.toContain('rejected words')
  },
)

test("carrying another session's files does not make its commits the user's", async ({ world }) => {
  const repository = world.repository()
  const hidden = [create('bad', 'removed words\n'), commit('Try'), run('git rm -q bad'), commit('Remove')]
  const first = await world.session(repository, [...hidden, create('a', 'a\n')])
  await world.json('accept', first.id)
  const second = await world.session(repository, [create('b', 'b\n')], { base: first.branch, carry: true })
  await world.json('merge', first.id, '--method', 'squash')
  await world.json('update', second.id)
  await world.json('merge', second.id)
  expect(world.git(repository, 'ls-files')).toBe('README.md\na\nb')
  expect(everything(world, repository)).not.toContain('removed words')
})

test("losing the checkpoints does not make the agent's commits the user's", async ({ world }) => {
  const repository = world.repository()
  const hidden = [create('bad', 'removed words\n'), commit('Try'), run('git rm -q bad'), commit('Remove')]
  const { id } = await world.session(repository, [...hidden, create('a', 'a\n'), commit('Add')])
  await world.stopHost()
  rmSync(join(world.data, 'checkpoints'), { recursive: true })
  await world.json('recover', id)
  await world.reply(id, [])
  await world.json('merge', id)
  expect(world.git(repository, 'ls-files')).toBe('README.md\na')
  expect(everything(world, repository)).not.toContain('removed words')
})

describe('on a forge', () => {
  const { gitea, published } = withGitea()
  const mergeThere = (api, number) =>
    until('the merge', () =>
      fetch(`${gitea.url}/api/v1${api}/pulls/${number}/merge`, {
        method: 'POST',
        headers: { authorization: `token ${gitea.token}`, 'content-type': 'application/json' },
        body: '{"Do":"squash"}',
      }).then(({ ok }) => ok),
    )

  test('no rejected file is pushed, and what is on the pull request stays when the agent rewrites the branch', async ({
    world,
  }) => {
    const { repository, fetched } = await published(world)
    const { id, branch } = await world.session(repository, [
      create('a', 'a\n'),
      create('id_rsa', 'rejected words\n'),
      commit('Work'),
    ])
    await world.json('reject', id, 'id_rsa')
    await world.json('pr', id)
    const first = fetched(branch)
    await world.reply(id, [run('echo b > b; git add b; git commit -q --amend -m Amended')])
    await world.json('pr', id)
    expect(world.git(repository, 'rev-parse', `${fetched(branch)}^`)).toBe(first)
    expect(everything(world, repository, fetched(branch))).not.toContain('rejected words')
  })

  test('a push that arrived though its answer did not is built on', async ({ world }) => {
    const { repository, fetched } = await published(world)
    const failsAfterPushing = `#!/bin/sh
PATH=\${PATH#*:} git "$@" || exit
case " $* " in *" push "*) ! rm "$HOME/cut" 2>/dev/null ;; esac
`
    write(world.home, { 'bin/git': failsAfterPushing, cut: '' })
    world.env.PATH = `${join(world.home, 'bin')}:${world.env.PATH}`
    const { id, branch } = await world.session(repository, [create('a', 'a\n')])
    expect((await failure(world, 'pr', id)).code).toBe('push-rejected')
    const first = fetched(branch)
    await world.reply(id, [create('b', 'b\n')])
    expect(await world.json('pr', id)).toMatchObject({ number: 1 })
    expect(world.git(repository, 'rev-parse', `${fetched(branch)}^`)).toBe(first)
  })

  test('what was pushed and then rejected is said to stay in the history', async ({ world }) => {
    const { repository } = await published(world)
    const { id } = await world.session(repository, [create('a', 'kept words\n'), create('b', 'late words\n')])
    expect((await world.cli('pr', id)).stderr).not.toContain('pushed earlier')
    await world.json('reject', id, 'b')
    expect((await world.cli('pr', id)).stderr).toContain('What you rejected in b was pushed earlier')
  })

  test('commits of the base that were never pushed go only with a yes, by any route', async ({ world }) => {
    const { repository, git } = await published(world)
    git('update-ref', '-d', 'refs/remotes/origin/main')
    world.commit(repository, { private: 'x\n' }, 'Private')
    const { id } = await world.session(repository, [create('a', 'a\n')])
    for (const command of [
      ['pr', id],
      ['land', id, '--method', 'pull-requests'],
    ])
      expect(await failure(world, ...command)).toMatchObject({
        code: 'base-unpushed',
        detail: expect.stringContaining('Private'),
      })
    world.model.script('Tidy up', [create('b', 'b\n')])
    await world.json(
      'automate',
      'Nightly',
      'Tidy up',
      '--daily',
      '03:00',
      '--repo',
      repository,
      '--pull-request',
    )
    await world.cli('automations', 'run', 'Nightly')
    await until('the refusal', async () =>
      JSON.stringify((await world.attempt('automations', 'show', 'Nightly')).json).includes('base-unpushed'),
    )
    expect(git('ls-remote', '--heads', 'origin')).not.toContain('coppice')
    expect(await world.json('pr', id, '--allow', 'unpushed')).toMatchObject({ number: 1 })
  })

  test('the draft follows the selection, and a closed pull request is not updated in secret', async ({
    world,
  }) => {
    const { repository, api } = await published(world)
    const { id } = await world.session(repository, [
      create('a', 'a\n'),
      create('b', 'b\n'),
      say('Adds a and b.'),
    ])
    await world.json('accept', id, 'a')
    const { delivery } = (await world.api()).client
    expect([
      (await delivery.draft({ id })).body,
      (await delivery.draft({ id, acceptedOnly: true })).body,
    ]).toEqual(['Adds a and b.', ''])
    await world.json('pr', id, '--title', 'Old title')
    expect(await delivery.draft({ id })).toMatchObject({ number: 1, title: 'Old title' })
    await gitea.api(`${api}/pulls/1`, { state: 'closed' }, 'PATCH')
    await expect(delivery.submit({ id, number: 1 })).rejects.toMatchObject({ code: 'pull-request-closed' })
    await delivery.refresh({ id })
    expect(await delivery.draft({ id })).toMatchObject({ title: 'Task 1' })
    expect(await delivery.draft({ id })).not.toHaveProperty('number')
  })

  test("someone else's commit is named, stops a merge, and can be brought in for review", async ({
    world,
  }) => {
    const { repository, commitThere, fetched, git } = await published(world)
    const { id, branch } = await world.session(repository, [create('a', 'a\n')])
    await world.json('accept', id)
    await world.json('pr', id)
    await commitThere(branch, 'theirs', 'x\n')
    const findOthers = () => until('the commit', async () => (await world.json('pr-status', id)).others)
    write(repository, { [`.git/refs/remotes/origin/${branch}.lock`]: '' })
    expect(await findOthers()).toEqual([expect.stringContaining('could not be fetched')])
    rmSync(join(repository, `.git/refs/remotes/origin/${branch}.lock`))
    const others = await findOthers()
    expect(others).toEqual([expect.stringContaining('Add theirs')])
    expect(await failure(world, 'pr-merge', id)).toMatchObject({ code: 'unreviewed-commits' })
    await world.json('pr-pull', id)
    expect(await world.json('changes', id, '--scope', 'unreviewed')).toMatchObject([
      { path: 'theirs', pendingHunks: 1 },
    ])
    await world.json('reject', id, 'theirs')
    await world.json('pr', id)
    expect(history(world, repository, fetched(branch))).toEqual(['Task 1', 'Add theirs', 'Task 1', 'Start'])
    await mergePullRequest(world, id)
    expect(git('ls-tree', '--name-only', fetched('main'))).toBe('README.md\na')
  })

  test.for(['here', 'on the forge'])(
    'a stacked pull request that is merged %s after its parent reaches the real base',
    async (where, { world }) => {
      const { repository, api, git, fetched } = await published(world)
      const [first, second] = await stack(world, repository)
      expect(await failure(world, 'pr', second.id)).toMatchObject({ code: 'base-missing' })
      await world.json('pr', first.id)
      await world.json('pr', second.id)
      expect(everything(world, repository, fetched(second.branch))).not.toContain('rejected words')
      await world.reply(first.id, [create('later', 'x\n')])
      await mergeThere(api, 1)
      if (where === 'on the forge') {
        await mergeThere(api, 2)
        expect(await world.json('pr-status', second.id)).toMatchObject({
          state: 'merged',
          missingFrom: 'main',
        })
        expect(await world.json('show', second.id)).toMatchObject({ status: 'review' })
        expect(await world.json('pr', second.id)).toMatchObject({ number: 3 })
      }
      await mergePullRequest(world, second.id)
      expect(await world.settled(second.id)).toMatchObject({ status: 'merged', merged: { into: 'main' } })
      expect(git('ls-tree', '--name-only', fetched('main'))).toBe('README.md\na\nb')
    },
  )

  test('a conflict that was resolved on the pull request is none, though the local base is behind', async ({
    world,
  }) => {
    const { repository, commitThere } = await published(world)
    const { id } = await world.session(repository, [create('a', 'ours\n')])
    await world.json('pr', id)
    await commitThere('main', 'a', 'theirs\n')
    await world.json('update', id, '--resolve')
    await world.reply(id, [create('a', 'both\n')])
    expect(await world.json('collisions', '--all')).toEqual([])
  })
})
