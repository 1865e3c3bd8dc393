// Which folder a session belongs to, and the forms that a repository can take.

import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { create, held, readFile, run, say } from '../support/scripted-model.ts'
import { FILE_SYSTEM } from '../support/system.ts'
import { read, write } from '../support/world.ts'

describe('two checkouts of one repository', () => {
  /** The first is known and trusted. The second is on a branch of its own. */
  async function twoCheckouts(world) {
    const first = world.repository({ 'a.txt': 'a\n' })
    await world.json('explain', 'ls', '--repo', first, '--trust')
    const second = join(world.home, 'code/second')
    world.git(first, 'worktree', 'add', '-q', '-b', 'feature', second)
    world.commit(second, { 'src/feature.txt': 'feature\n' }, 'Feature')
    return { first, second }
  }

  test('a session branches from, carries from, applies to and merges into the one that was named', async ({
    world,
  }) => {
    const { first, second } = await twoCheckouts(world)
    write(first, { 'first.txt': 'first\n' })
    write(second, { 'second.txt': 'second\n' })
    world.model.script('Go', [create('new.txt', 'new\n')])
    const { id, base, worktree } = await world.json('run', 'Go', '--repo', join(second, 'src'), '--carry')
    const has = (folder) =>
      ['first', 'second', 'new'].filter((name) => existsSync(join(folder, `${name}.txt`)))
    expect([base, has(worktree)]).toEqual(['feature', ['second', 'new']])
    await world.json('apply', id)
    expect([has(first), has(second)]).toEqual([['first'], ['second', 'new']])
    world.git(second, 'clean', '-qf')
    await world.json('merge', id)
    expect([has(first), has(second), world.git(second, 'status', '--short')]).toEqual([
      ['first'],
      ['second', 'new'],
      '',
    ])
    expect((await world.json('run', 'Again', '--repo', first)).base).toBe('main')
  })

  test("each has its own .vscode/settings.json, and the user's settings for the repository hold in both", async ({
    world,
  }) => {
    const { first, second } = await twoCheckouts(world)
    world.settings({ 'coppice.repositories': { [first]: { [FILE_SYSTEM]: { denyRead: ['a.txt'] } } } })
    write(second, { '.vscode/settings.json': '{ "chat.tools.terminal.autoApprove": { "make": true } }' })
    const decision = async (folder) => (await world.json('explain', 'make', '--repo', folder)).decision
    expect([await decision(first), await decision(second)]).toEqual(['ask', 'allow'])
    await world.session(second, [readFile('a.txt')])
    expect(world.model.results()[0]).toContain('listed under denyRead')
  })

  test("their sessions get different branches, and one can carry the other's work", async ({ world }) => {
    const { first, second } = await twoCheckouts(world)
    world.settings({ 'coppice.limits.workingSessions': 1 })
    const answer = held(say('Done.'))
    await world.session(first, [answer], { detach: true })
    await answer.reached
    const start = (folder) => world.session(folder, [create('x', 'x\n')], { task: 'Same', detach: true })
    const [one, other] = [await start(first), await start(second)]
    answer.release()
    expect([await world.settled(one.id), await world.settled(other.id)]).toMatchObject([
      { status: 'review', branch: 'coppice/same' },
      { status: 'review', branch: 'coppice/same-2' },
    ])
    write(one.worktree, { x: 'only here\n' })
    const carried = await world.session(second, [], { base: one.branch, carry: true })
    expect(read(carried.worktree, 'x')).toBe('only here\n')
  })

  test("neither a session's worktree nor a folder that only claims to be a worktree is trusted", async ({
    world,
  }) => {
    const { first, second } = await twoCheckouts(world)
    const { client } = await world.api()
    const { worktree } = await world.session(first, [])
    expect((await client.repositories.add({ path: worktree })).path).toBe(first)
    const copy = join(world.home, 'copy')
    write(copy, { '.git': read(second, '.git') })
    expect(await client.repositories.add({ path: copy })).toMatchObject({ path: copy, trusted: false })
  })

  test('once the second is removed, its sessions can be deleted or moved to the first', async ({ world }) => {
    const { first, second } = await twoCheckouts(world)
    const [kept, dropped] = [await world.session(second, [create('x', 'x')]), await world.session(second, [])]
    world.git(first, 'worktree', 'remove', second)
    expect((await world.attempt('changes', kept.id)).json.error.code).toBe('repository-missing')
    await world.json('delete', dropped.id, '--force')
    expect(world.git(first, 'branch', '--list', dropped.branch)).toBe('')
    await world.json('recover', kept.id, '--repo', first)
    await world.json('merge', kept.id)
    expect(world.git(first, 'show', 'feature:x')).toBe('x')
  })
})

const inPlace =
  (...commands) =>
  (world, source) => {
    for (const command of commands) world.git(source, ...command)
    return source
  }

const cloned =
  (...flags) =>
  (world, source) => {
    world.git(world.home, 'clone', '-q', ...flags, `file://${source}`, 'clone')
    return join(world.home, 'clone')
  }

function bareWithWorktree(world, source) {
  world.git(world.home, 'clone', '-q', '--bare', source, 'hub/.bare')
  write(world.home, { 'hub/.git': 'gitdir: ./.bare\n' })
  world.git(join(world.home, 'hub'), 'worktree', 'add', '-q', 'main', 'main')
  return join(world.home, 'hub/main')
}

/** Of the git that a world finds, which may not be the first on the runner's PATH. */
const hasReftable = spawnSync('git', ['init', '-h'], {
  env: { PATH: `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin` },
}).stdout.includes('ref-format')

const forms = [
  ['a branch named coppice', inPlace(['branch', 'coppice'])],
  ['only a branch named coppice', inPlace(['branch', '-m', 'coppice'])],
  ['a branch in other letters', inPlace(['branch', '-m', 'función/機能\u00A0🙂'])],
  ['a branch with punctuation', inPlace(['branch', '-m', `1=$(a);'b'"c"&#%{d},+@!`])],
  ['a branch named like a file', inPlace(['branch', '-m', 'top.txt'])],
  [
    'a branch named like an option',
    inPlace(['update-ref', 'refs/heads/--all', 'HEAD'], ['symbolic-ref', 'HEAD', 'refs/heads/--all']),
  ],
  ['tags named like branches', inPlace(['tag', 'main', 'HEAD^'], ['tag', 'coppice/task-1', 'HEAD^'])],
  ['a worktree of a bare repository', bareWithWorktree],
  [
    'a worktree of a bare repository that git opens only when told to',
    (world, source) => {
      const checkout = bareWithWorktree(world, source)
      world.git(checkout, 'config', '--global', 'safe.bareRepository', 'explicit')
      return checkout
    },
  ],
  ['a separate git directory', cloned('--separate-git-dir', 'elsewhere.git')],
  [
    'a submodule',
    (world, source) => {
      const outer = world.repository(undefined, 'outer')
      world.git(outer, '-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', source, 'inner')
      return join(outer, 'inner')
    },
  ],
  ['a shallow clone', cloned('--depth=1')],
  ['a clone of one branch', cloned('--single-branch', '--origin=upstream')],
  ['a clone that borrows objects', (world, source) => cloned('--reference', source)(world, source)],
  ['a sparse checkout', inPlace(['sparse-checkout', 'set', '--sparse-index', 'src'])],
  ['a SHA-256 clone', cloned(), { GIT_DEFAULT_HASH: 'sha256' }],
  [
    'a safe.directory, on a disk where git takes every folder for another user’s',
    (world, source) => {
      world.git(source, 'config', '--global', 'safe.directory', source)
      world.env.GIT_TEST_ASSUME_DIFFERENT_OWNER = '1'
      return source
    },
  ],
  ...(hasReftable ? [['reftable', cloned('--ref-format=reftable')]] : []),
]

function withHistory(world) {
  const source = world.repository({
    'top.txt': 'old\n',
    'src/a.txt': 'a\n',
    'docs/b.txt': 'b\n',
    'docs/old.txt': '',
  })
  world.commit(source, { 'top.txt': 'top\n' }, 'Second')
  return source
}

const work = [
  run('echo one >> src/a.txt && git commit -qam One && git log -1 --format=%s && echo two > src/c.txt'),
]

test.for(forms)(
  'with %s, a session starts, commits, updates, merges and is deleted',
  async ([, make, env], { world }) => {
    Object.assign(world.env, env)
    const checkout = make(world, withHistory(world))
    write(checkout, { 'mine.txt': 'mine\n' })
    const { id, status, problem, worktree } = await world.session(checkout, work, { carry: true })
    expect([problem, status, world.model.results()]).toEqual([undefined, 'review', ['One\n[Exit status 0.]']])
    expect([read(worktree, 'top.txt'), (await world.json('changes', id)).map(({ path }) => path)]).toEqual([
      'top\n',
      ['mine.txt', 'src/a.txt', 'src/c.txt'],
    ])
    rmSync(join(checkout, 'mine.txt'))
    world.commit(checkout, { 'top.txt': 'newer\n' }, 'Third')
    await world.json('update', id)
    expect(read(worktree, 'top.txt')).toBe('newer\n')
    await world.json('merge', id)
    expect([
      read(checkout, 'src/a.txt'),
      read(checkout, 'src/c.txt'),
      world.git(checkout, 'status', '-s'),
    ]).toEqual(['a\none\n', 'two\n', ''])
    await world.json('delete', id)
    expect(
      world.git(checkout, 'for-each-ref', 'refs/coppice', 'refs/heads/coppice-*', 'refs/heads/coppice/*'),
    ).toBe('')
  },
)

test('with a detached HEAD and no branch at all, a session starts and applies', async ({ world }) => {
  const checkout = inPlace(['switch', '-q', '--detach'], ['branch', '-D', 'main'])(world, withHistory(world))
  await world.json('apply', (await world.session(checkout, work)).id)
  expect(world.git(checkout, 'status', '-s')).toBe(' M src/a.txt\n?? src/c.txt')
})

test('a branch whose name is not UTF-8 can be started from', async ({ world }) => {
  const checkout = withHistory(world)
  // Packed, since not every file system can hold such a name.
  const [head, name] = [world.git(checkout, 'rev-parse', 'HEAD'), 'refs/heads/caf\xe9\n']
  write(checkout, {
    '.git/packed-refs': Buffer.from(`${head} ${name}`, 'latin1'),
    '.git/HEAD': Buffer.from(`ref: ${name}`, 'latin1'),
  })
  expect(await world.session(checkout, work)).toMatchObject({ status: 'review', baseCommit: head })
  expect(world.model.results()).toEqual(['One\n[Exit status 0.]'])
})

test('a change outside a sparse checkout is applied to it', async ({ world }) => {
  const checkout = inPlace(['sparse-checkout', 'set', '--sparse-index', 'src'])(world, withHistory(world))
  const { id } = await world.session(checkout, [
    run('git sparse-checkout add docs; echo more | tee -a docs/b.txt >> src/a.txt; rm docs/old.txt'),
  ])
  await world.json('apply', id)
  expect([read(checkout, 'docs/b.txt'), world.git(checkout, 'status', '-s')]).toEqual([
    'b\nmore\n',
    ' M docs/b.txt\n D docs/old.txt\n M src/a.txt',
  ])
})

test("a bare repository's folder stands for the worktree of its default branch, or else names its worktrees", async ({
  world,
}) => {
  const main = bareWithWorktree(world, withHistory(world))
  const hub = join(world.home, 'hub')
  world.git(hub, 'worktree', 'add', '-q', 'other')
  const { client } = await world.api()
  expect((await client.repositories.add({ path: hub })).path).toBe(main)
  world.git(main, 'switch', '-qc', 'third')
  await expect(client.repositories.add({ path: hub })).rejects.toThrow(`${main} and ${hub}/other`)
})

test('a folder that git refuses for its owner is named with the command that allows it', async ({
  world,
}) => {
  const checkout = world.repository()
  mkdirSync(join(checkout, 'src'))
  world.env.GIT_TEST_ASSUME_DIFFERENT_OWNER = '1'
  expect((await world.attempt('run', 'Go', '--repo', join(checkout, 'src'))).json.error.message).toContain(
    `\`git config --global --add safe.directory ${checkout}\``,
  )
})

test('a branch that comes into the way of a queued session is named, and a retry keeps the task', async ({
  world,
}) => {
  world.settings({ 'coppice.limits.workingSessions': 1 })
  const answer = held(say('Done.'))
  await world.session(world.repository(undefined, 'busy'), [answer], { detach: true })
  await answer.reached
  const checkout = world.repository()
  const { id } = await world.session(checkout, [create('done.txt', 'done')], { detach: true })
  world.git(checkout, 'branch', 'coppice')
  answer.release()
  expect((await world.settled(id)).problem.message).toContain('Rename it')
  world.git(checkout, 'branch', '-m', 'coppice', 'moved')
  expect(read((await world.json('retry', id)).worktree, 'done.txt')).toBe('done')
})
