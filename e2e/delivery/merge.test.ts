import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { failure, history, line } from '../support/landing.ts'
import { numbered } from '../support/numbered.ts'
import { create, edit, run } from '../support/scripted-model.ts'
import { read, write } from '../support/world.ts'

test.for([
  ['merge', ["Merge branch 'coppice/task-1'", 'Task 1', 'Own commit', 'Moved on', 'Start']],
  ['squash', ['Task 1', 'Moved on', 'Start']],
  ['rebase', ['Task 1', 'Own commit', 'Moved on', 'Start']],
])('%s lands on a base that has moved, around uncommitted work', async ([method, subjects], { world }) => {
  const repository = world.repository({ 'a.txt': numbered(), 'mine.txt': 'mine\n' })
  const { id } = await world.session(repository, [
    line(2, 'two'),
    run('git commit -qam "Own commit"'),
    create('new.txt', 'new\n'),
  ])
  world.commit(repository, { 'a.txt': numbered({ 9: 'nine' }) }, 'Moved on')
  write(repository, { 'mine.txt': 'staged\n' })
  world.git(repository, 'add', 'mine.txt')
  write(repository, { 'mine.txt': 'unstaged\n', '.git/hooks/post-merge': '#!/bin/sh\ntouch hook-ran\n' })
  const { commit } = await world.json('merge', id, '--method', method, '--keep-commits')
  expect(world.git(repository, 'rev-parse', 'main')).toBe(commit)
  expect(history(world, repository)).toEqual(subjects)
  expect([read(repository, 'a.txt'), read(repository, 'new.txt')]).toEqual([
    numbered({ 2: 'two', 9: 'nine' }),
    'new\n',
  ])
  expect(world.git(repository, 'status', '--porcelain')).toBe('MM mine.txt')
  expect(await world.json('show', id)).toMatchObject({ status: 'merged' })
  expect(await failure(world, 'merge', id)).toMatchObject({ code: 'no-changes' })

  expect(await world.reply(id, [edit('a.txt', 'two', 'TWO')])).toMatchObject({ status: 'review' })
  await world.json('merge', id, '--method', method)
  expect(read(repository, 'a.txt')).toBe(numbered({ 2: 'TWO', 9: 'nine' }))
  world.git(repository, 'fsck', '--strict')
})

test('nothing lands over uncommitted, untracked or ignored work, whatever git is set to do', async ({
  world,
}) => {
  const repository = world.repository({ 'a.txt': numbered() })
  world.git(repository, 'config', 'merge.autoStash', 'true')
  const { id } = await world.session(repository, [line(2, 'two'), create('new.txt', 'theirs\n')])
  const refused = async (command, path) => {
    expect(await failure(world, command, id)).toMatchObject({
      code: 'uncommitted-work',
      message: expect.stringContaining(path),
    })
    expect(history(world, repository)).toEqual(['Start'])
  }
  write(repository, { 'a.txt': numbered({ 2: 'mine' }) })
  for (const command of ['merge', 'apply']) await refused(command, 'a.txt')
  expect([read(repository, 'a.txt'), existsSync(join(repository, 'new.txt'))]).toEqual([
    numbered({ 2: 'mine' }),
    false,
  ])
  write(repository, { 'a.txt': numbered(), 'new.txt': 'mine\n' })
  for (const command of ['merge', 'apply']) await refused(command, 'new.txt')
  write(repository, { '.git/info/exclude': 'new.txt\n' })
  for (const command of ['merge', 'apply']) await refused(command, 'new.txt')
  expect([read(repository, 'new.txt'), world.git(repository, 'stash', 'list')]).toEqual(['mine\n', ''])

  world.git(repository, 'switch', '-qc', 'elsewhere')
  await world.json('merge', id)
  expect([history(world, repository), history(world, repository, 'HEAD')]).toEqual([
    ['Task 1', 'Start'],
    ['Start'],
  ])
})

test("apply leaves the work uncommitted beside the user's own", async ({ world }) => {
  const repository = world.repository({ 'a.txt': numbered(), old: 'x\n' })
  const { id } = await world.session(repository, [line(1, 'one  '), run("rm old; printf '\\0\\1' > 'bin é'")])
  write(repository, { 'a.txt': numbered({ 9: 'mine' }) })
  expect(await world.json('apply', id)).toEqual({ paths: ['a.txt', 'bin é', 'old'] })
  expect([read(repository, 'a.txt'), read(repository, 'bin é')]).toEqual([
    numbered({ 1: 'one  ', 9: 'mine' }),
    '\0\x01',
  ])
  expect([world.git(repository, 'diff', '--cached'), history(world, repository)]).toEqual(['', ['Start']])
})

test('apply takes the work back to a checkout that still has the changes that were carried over', async ({
  world,
}) => {
  const repository = world.repository({ 'a.txt': numbered() })
  write(repository, { 'a.txt': numbered({ 1: 'mine' }), notes: 'mine\n' })
  const { id } = await world.session(repository, [line(2, 'two')], { carry: true })
  expect(await world.json('apply', id)).toEqual({ paths: ['a.txt'] })
  expect(read(repository, 'a.txt')).toBe(numbered({ 1: 'mine', 2: 'two' }))
})

test('only the accepted hunks land, and the rest can follow', async ({ world }) => {
  const repository = world.repository({ 'a.txt': numbered() })
  const { id } = await world.session(repository, [
    line(1, 'one'),
    line(9, 'a secret'),
    run('git commit -qam Both'),
  ])
  expect(await failure(world, 'merge', id, '--accepted-only')).toMatchObject({ code: 'no-changes' })
  await world.json('accept', id, 'a.txt', '--hunk', '1')
  await world.json('merge', id, '--accepted-only')
  expect(read(repository, 'a.txt')).toBe(numbered({ 1: 'one' }))
  expect(world.git(repository, 'log', '-p', 'main')).not.toContain('a secret')
  expect(await world.json('show', id)).toMatchObject({ status: 'review' })
  await world.json('merge', id, '--method', 'squash')
  expect(read(repository, 'a.txt')).toBe(numbered({ 1: 'one', 9: 'a secret' }))
})

test.for(['uncommitted', 'committed'])(
  'an update keeps review as it was, and the agent resolves a conflict with %s work',
  async (kind, { world }) => {
    const repository = world.repository({ 'a.txt': numbered() })
    const commit = kind === 'committed' ? [run('git add -A; git commit -qm Work')] : []
    const { id, worktree, branch } = await world.session(repository, [
      line(2, 'two'),
      create('b.txt', 'b\n'),
      ...commit,
    ])
    await world.json('accept', id, 'b.txt')
    const before = await world.json('changes', id)
    world.commit(repository, { 'a.txt': numbered({ 9: 'nine' }), 'c.txt': 'c\n' }, 'Clean')
    await world.json('update', id)
    expect([read(worktree, 'a.txt'), await world.json('changes', id)]).toEqual([
      numbered({ 2: 'two', 9: 'nine' }),
      before,
    ])

    world.commit(repository, { 'a.txt': numbered({ 2: 'deux', 9: 'nine' }) }, 'Clashing')
    expect(await world.json('collisions', '--all')).toEqual([
      { sessions: [id], paths: ['a.txt'], alsoTouched: [] },
    ])
    expect(await failure(world, 'merge', id)).toMatchObject({ code: 'merge-conflict' })
    expect(await failure(world, 'update', id)).toMatchObject({
      code: 'update-conflict',
      message: expect.stringMatching(/a\.txt.*--resolve/),
    })
    expect(read(worktree, 'a.txt')).toBe(numbered({ 2: 'two', 9: 'nine' }))
    await world.json('update', id, '--resolve')
    expect(world.model.said('user').at(-1)).toContain('left conflicts in:\n- a.txt')
    expect(await failure(world, 'merge', id)).toMatchObject({ code: 'conflict-markers' })
    await world.reply(id, [
      create('a.txt', numbered({ 2: 'two or deux', 9: 'nine' })),
      run('git status --porcelain a.txt; git log -1 --format=%s main'),
    ])
    expect(world.model.results().at(-1)).toContain(' M a.txt\nClashing')
    expect(await world.json('changes', id)).toEqual(before)
    await world.json('merge', id)
    expect(read(repository, 'a.txt')).toBe(numbered({ 2: 'two or deux', 9: 'nine' }))
    expect(world.git(repository, 'log', '-p', '-m', branch)).not.toContain('<<<<<<<')
  },
)

test('what has landed is not taken back by accepted hunks alone, nor after a restore', async ({ world }) => {
  const repository = world.repository()
  const landed = () => world.git(repository, 'ls-files', '?').split('\n')
  const { id } = await world.session(repository, [create('a', 'a\n')])
  await world.json('merge', id, '--method', 'squash')
  expect(await world.json('changes', id)).toMatchObject([{ path: 'a', pendingHunks: 0 }])
  await world.reply(id, [create('b', 'b\n'), create('c', 'c\n')])
  await world.json('undo', id)
  await world.json('accept', id, 'b')
  expect(await failure(world, 'merge', id, '--accepted-only')).toMatchObject({ code: 'landed-unaccepted' })
  await world.json('accept', id, 'a')
  await world.json('merge', id, '--accepted-only')
  expect(landed()).toEqual(['a', 'b'])

  const other = await world.session(repository, [create('d', 'd\n')])
  await world.json('merge', other.id)
  await world.json('restore', other.id, (await world.json('checkpoints', other.id))[0].id)
  await world.reply(other.id, [create('e', 'e\n')])
  await world.json('merge', other.id)
  expect(landed()).toEqual(['a', 'b', 'd', 'e'])
})

test('an accepted change that conflicts with the base is pending again', async ({ world }) => {
  const repository = world.repository({ 'a.txt': numbered(), bin: '\0old' })
  const { id, worktree } = await world.session(repository, [line(2, 'two'), run("printf '\\0ours' > bin")])
  await world.json('accept', id)
  world.commit(repository, { 'a.txt': numbered({ 2: 'deux' }), bin: '\0theirs' }, 'Clashing')
  await world.json('update', id, '--resolve')
  await world.reply(id, [create('a.txt', numbered({ 2: 'two' }))])
  expect(await world.json('changes', id)).toMatchObject([{ pendingHunks: 1 }, { pendingHunks: 1 }])
  expect(await failure(world, 'merge', id, '--accepted-only')).toMatchObject({ code: 'no-changes' })
  await world.json('reject', id)
  expect([read(worktree, 'a.txt'), read(worktree, 'bin')]).toEqual([numbered({ 2: 'deux' }), '\0theirs'])
})

test('a refused merge leaves nothing rejected in the history, and no rebase is merged into', async ({
  world,
}) => {
  const repository = world.repository()
  world.commit(repository, { second: 'x\n' }, 'Second')
  const { id } = await world.session(repository, [create('a', 'a\n'), create('leak', 'a secret\n')])
  world.git(repository, '-c', 'sequence.editor=sed -i s/^pick/edit/', 'rebase', '-qi', 'HEAD~')
  expect((await failure(world, 'merge', id)).message).toContain('main is being rebased')
  world.git(repository, 'rebase', '--abort')
  await world.reply(id, [run('git status')])
  await world.json('reject', id, 'leak')
  await world.json('merge', id)
  expect(history(world, repository)).toEqual(['Task 1', 'Second', 'Start'])
  expect(world.git(repository, 'log', '-p')).not.toContain('a secret')
  await world.reply(id, [run('git log -p; git status --short')])
  expect(world.model.results().at(-1)).not.toMatch(/a secret|leak/)
})

test('commits that were taken off the base do not come back with a session', async ({ world }) => {
  const repository = world.repository()
  world.commit(repository, { key: 'a secret\n' }, 'Leak')
  const { id } = await world.session(repository, [create('a', 'a\n')])
  world.git(repository, 'reset', '-q', '--hard', 'HEAD~')
  expect(await failure(world, 'merge', id)).toMatchObject({ code: 'base-missing' })
  await world.json('land', id, '--method', 'rebase')
  expect([history(world, repository), existsSync(join(repository, 'key'))]).toEqual([
    ['Task 1', 'Start'],
    false,
  ])
})

test("a squash's message passes the hooks when the agent has committed", async ({ world }) => {
  const repository = world.repository()
  const { id } = await world.session(repository, [create('a', 'a\n'), run('git add a; git commit -qm Own')])
  write(repository, { '.git/hooks/commit-msg': '#!/bin/sh\n! grep -q bad "$1"\n' })
  expect(await failure(world, 'merge', id, '--method', 'squash', '--message', 'bad')).toMatchObject({
    code: 'hook-failed',
  })
})

test.for(['on', 'off'])(
  'with the sandbox %s, hooks find the message where git keeps it',
  async (sandbox, { world }) => {
    world.settings({ 'chat.agent.sandbox.enabled': sandbox })
    const repository = world.repository()
    const file = 'file=$(git rev-parse --git-path COMMIT_EDITMSG)'
    write(repository, {
      '.git/hooks/pre-commit': `#!/bin/sh\n${file}\ngrep -q '^feat: ' "$file"\n`,
      '.git/hooks/commit-msg': `#!/bin/sh\n${file}\ntest "$1" -ef "$file" && printf '\\nChecked: yes\\n' >> "$file"\n`,
    })
    const { id } = await world.session(repository, [create('a', 'a\n')])
    expect((await failure(world, 'merge', id, '--message', 'Add a')).code).toBe('hook-failed')
    await world.json('merge', id, '--message', 'feat: add a')
    expect(world.git(repository, 'log', '-1', '--format=%B')).toBe('feat: add a\n\nChecked: yes\n')
  },
)

test('--no-verify lands past hooks that cannot pass, and only that once', async ({ world }) => {
  const repository = world.repository()
  const sessions = [
    await world.session(repository, [create('a', 'a\n')]),
    await world.session(repository, [create('b', 'b\n'), run('git add b; git commit -qm Own')]),
    await world.session(repository, [create('c', 'c\n')]),
  ]
  for (const hook of ['pre-commit', 'prepare-commit-msg', 'commit-msg'])
    write(repository, { [`.git/hooks/${hook}`]: '#!/bin/sh\nexit 1\n' })
  for (const [index, command] of ['merge', 'merge', 'land'].entries()) {
    const line = [command, sessions[index].id, '--method', 'squash']
    expect(await failure(world, ...line)).toMatchObject({
      code: 'hook-failed',
      message: expect.stringContaining('add --no-verify'),
    })
    await world.json(...line, '--no-verify')
  }
  expect(history(world, repository)).toEqual(['Task 3', 'Task 2', 'Task 1', 'Start'])
})

test('a delivery names what is worth a look, until it has been reviewed', async ({ world }) => {
  const repository = world.repository({ 'a.test.js': "test('adds', () => {})\n" })
  const { id } = await world.session(repository, [run('rm a.test.js; echo x > b.txt')])
  expect((await world.cli('merge', id, '--dry-run')).stdout).toContain('Worth a look: Removes a test')
  await world.json('accept', id, 'b.txt')
  expect(await world.json('merge', id, '--dry-run', '--accepted-only')).toMatchObject({ flags: [] })
  await world.json('accept', id)
  expect(await world.json('merge', id, '--dry-run')).toMatchObject({ flags: [] })
})
