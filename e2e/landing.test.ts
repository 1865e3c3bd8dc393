import { chmodSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from './support/fixtures.ts'
import { numbered } from './support/numbered.ts'
import { usePuppet } from './support/puppet.ts'
import { create, edit, held, run, say } from './support/scripted-model.ts'
import { read, until, write } from './support/world.ts'

const failure = async (world, ...args) => (await world.attempt(...args)).json.error
const line = (number, text) => edit('a.txt', `line ${number}\n`, `${text}\n`)
const history = (world, repository, ref = 'main') =>
  world.git(repository, 'log', '--topo-order', '--format=%s', ref).split('\n')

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
  const { commit } = await world.json('merge', id, '--method', method)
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
      message: expect.stringContaining('a.txt'),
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

test('a check is tied to the exact files: stale after an edit, a reject or a restore, and fresh on their return', async ({
  world,
}) => {
  write(world.home, { secret: 'planted' })
  const command = 'test ! -e ~/secret && ! grep broken a.txt'
  world.settings({ 'coppice.checks.commands': [command] })
  const { id, worktree } = await world.session(world.repository({ 'a.txt': numbered() }), [
    line(1, 'one'),
    line(9, 'nine'),
  ])
  const state = async (...args) => (await world.json('checks', id, ...args))[0].state
  expect(await state()).toBe('passed')
  write(worktree, { 'a.txt': 'broken\n' })
  expect(await state()).toBe('stale')
  const requests = world.model.requests.length
  expect(await state('--run')).toBe('failed')
  write(worktree, { 'a.txt': numbered({ 1: 'one', 9: 'nine' }) })
  expect(await state()).toBe('passed')
  await world.json('reject', id, 'a.txt', '--hunk', '1')
  expect(await state()).toBe('stale')
  await world.json('undo', id)
  expect(await state()).toBe('passed')
  await world.json('restore', id, (await world.json('checkpoints', id))[0].id)
  expect(await state()).toBe('stale')
  await world.json('redo', id)
  await world.stopHost()
  expect(await state()).toBe('passed')
  expect([(await world.events(id, 'check.ran')).length, world.model.requests.length]).toEqual([2, requests])
})

test('a check that changes the files does not count, and one that is stopped leaves no result', async ({
  world,
}) => {
  world.settings({ 'coppice.checks.commands': ['echo x >> a.txt', 'touch "$TMPDIR/began"; sleep 987'] })
  const { id } = await world.session(world.repository(), [create('a.txt', 'a\n')], { detach: true })
  await until('the second check', () => existsSync(join(world.data, 'sessions', id, 'tmp/began')))
  await world.json('stop', id)
  expect((await world.json('checks', id)).map(({ state }) => state)).toEqual(['changed', 'not-run'])
})

test('a failing check goes back to the agent only as often as the setting says', async ({ world }) => {
  world.settings({
    'coppice.checks.commands': ['echo "has $(wc -l < a.txt)"; test $(wc -l < a.txt) -gt 3'],
    'coppice.checks.fixAttempts': 2,
  })
  const more = [run('echo line >> a.txt'), say('Added one.')]
  world.model.play([...more, ...more, ...more, ...more])
  const { id, worktree } = await world.session(world.repository(), [])
  expect(read(worktree, 'a.txt')).toBe('line\n'.repeat(3))
  expect(world.model.said('user').at(-1)).toMatch(/^These checks fail.*\n {4}has 2$/s)
  await world.json('fix', id)
  expect(await world.json('checks', id)).toMatchObject([{ state: 'passed' }])
  expect(await failure(world, 'fix', id)).toMatchObject({ code: 'nothing-failing' })
})

test('checks are suggested from the package files', async ({ world }) => {
  const manifest = `\uFEFF${JSON.stringify({ scripts: { test: 'vitest', lint: 'biome ci', start: 'node .' } })}`
  const repository = world.repository({
    'package.json': manifest,
    'pnpm-lock.yaml': '',
    'go.mod': 'module x\n',
    Makefile: 'all:\n',
  })
  const { repositoryId } = await world.session(repository, [])
  const { suggested } = await (await world.api()).client.checks.settings({ repositoryId })
  expect(suggested).toEqual(['pnpm run lint', 'pnpm test', 'go vet ./...', 'go test ./...'])
})

test('collisions tell a shared file from a conflict, while sessions work and across different bases', async ({
  world,
}) => {
  const repository = world.repository({ 'a.txt': numbered(), 'b.txt': numbered() })
  const first = await world.session(repository, [
    line(2, 'two'),
    create('docs', 'a file\n'),
    run('git mv b.txt c.txt'),
  ])
  const near = await world.session(repository, [line(9, 'nine'), edit('b.txt', 'line 1\n', 'one\n')])
  world.commit(repository, { 'other.txt': 'x\n' }, 'Moved on')
  const pause = held(say('Done.'))
  const clashing = await world.session(repository, [line(2, 'deux'), pause], { detach: true })
  await pause.reached
  const folder = await world.session(repository, [create('docs/page.md', 'x\n')])
  expect(await world.json('collisions', '--repo', repository)).toMatchObject([
    { sessions: [first.id, clashing.id], paths: ['a.txt'] },
    { sessions: [first.id, folder.id], paths: ['docs'] },
  ])
  const all = await (await world.api()).client.landing.collisions({})
  const between = (a, b) => all.find(({ sessions }) => sessions.join() === [a.id, b.id].join()).files
  expect(between(first, near)).toMatchObject([
    { path: 'a.txt', conflicts: false, lines: [[{ start: 2, count: 1 }], [{ start: 9, count: 1 }]] },
    { path: 'b.txt', conflicts: false },
  ])
  expect(between(first, clashing)).toMatchObject([{ clashes: [{ ours: 'two\n', theirs: 'deux\n' }] }])
  expect(world.git(repository, 'status', '--porcelain')).toBe('')
})

test('of five sessions, two conflict and two fail together; both are told before anything lands, and the rest land', async ({
  world,
}) => {
  const repository = world.repository({
    'a.txt': numbered(),
    'lib.sh': 'greet() { echo hello; }\n',
    'uses/first.sh': 'greet\n',
    'check.sh': '#!/bin/sh\nset -e; test -e installed; . ./lib.sh; for use in uses/*; do . ./$use; done\n',
    '.gitignore': 'installed\n',
  })
  world.settings({ 'coppice.checks.commands': ['./check.sh'], 'coppice.setupCommand': 'touch installed' })
  const tasks = {
    English: [line(2, 'two')],
    French: [line(2, 'deux')],
    Rename: [run('sed -i s/greet/welcome/ lib.sh uses/first.sh')],
    Use: [create('uses/second.sh', 'greet\n')],
    Document: [create('README.md', 'Greets.\n')],
  }
  const ids = {}
  for (const [task, steps] of Object.entries(tasks))
    ids[task] = (await world.session(repository, steps, { task })).id
  for (const id of Object.values(ids))
    expect(await world.json('checks', id)).toMatchObject([{ state: 'passed' }])
  expect(await world.json('collisions')).toMatchObject([
    { sessions: [ids.English, ids.French], paths: ['a.txt'] },
  ])

  const { status, json } = await world.attempt('land', ...Object.values(ids))
  expect([status, json.error.code, history(world, repository)]).toEqual([1, 'trial-failed', ['Start']])
  expect(json.steps).toMatchObject([
    { id: ids.Rename, verdict: 'passed' },
    {
      id: ids.Use,
      verdict: 'failed',
      reason: '`./check.sh` passes on this session alone, but fails together with “Rename”.',
      output: expect.stringContaining('greet: not found'),
    },
    { id: ids.Document, verdict: 'passed' },
    { id: ids.English, verdict: 'passed' },
    { id: ids.French, verdict: 'conflict', reason: 'It conflicts with “English” in a.txt.' },
  ])

  await world.json('land', ...Object.values(ids), '--skip-failing', '--method', 'squash')
  expect(history(world, repository)).toEqual(['English', 'Document', 'Rename', 'Start'])
  expect((await world.json('list')).map(({ title, status: now }) => `${title} ${now}`).sort()).toEqual([
    'Document merged',
    'English merged',
    'French review',
    'Rename merged',
    'Use review',
  ])
  expect(world.git(repository, 'branch', '--list', '*trial*')).toBe('')
  expect(await world.json('collisions')).toEqual([])
})

test('a trial that has gone out of date, or a hook that fails halfway, leaves the base as it was', async ({
  world,
}) => {
  const repository = world.repository()
  const sessions = [
    await world.session(repository, [create('a', 'a\n')]),
    await world.session(repository, [create('b', 'b\n')]),
  ]
  const ids = sessions.map(({ id }) => id)
  const { client } = await world.api()
  const { tested } = (await Array.fromAsync(await client.landing.trial({ ids }))).at(-1)
  write(repository, { '.git/hooks/pre-commit': '#!/bin/sh\ntest ! -e b\n' })
  await expect(client.landing.land({ ids, method: 'merge', tested })).rejects.toMatchObject({
    code: 'hook-failed',
  })
  chmodSync(join(repository, '.git/hooks/pre-commit'), 0o644)
  write(sessions[1].worktree, { b: 'edited since\n' })
  await expect(client.landing.land({ ids, method: 'merge', tested })).rejects.toMatchObject({
    code: 'trial-outdated',
  })
  expect(history(world, repository)).toEqual(['Start'])

  world.settings({ 'coppice.checks.commands': ['false'] })
  expect(await failure(world, 'land', ...ids)).toMatchObject({ code: 'base-fails' })
  expect((await world.json('list')).map(({ status }) => status)).toEqual(['review', 'review'])
})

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

test('a new file collides with the renaming of its folder', async ({ world }) => {
  const repository = world.repository({ 'src/a.txt': numbered() })
  const ids = []
  for (const step of [run('mv src lib'), create('src/new', 'x\n')])
    ids.push((await world.session(repository, [step])).id)
  expect(await world.json('collisions')).toMatchObject([{ sessions: ids, paths: ['lib/new'] }])
})

test("a trial does not pass on an earlier step's build output", async ({ world }) => {
  const repository = world.repository({ 'src/lib.sh': 'true\n', 'src/main.sh': '', '.gitignore': 'out\n' })
  world.settings({
    'coppice.checks.commands': ['mkdir -p out && cp src/* out && cd out && sh ./main.sh'],
    'coppice.checks.whenTurnEnds': false,
  })
  const ids = []
  for (const step of [create('a', 'a\n'), run('rm src/lib.sh'), create('src/main.sh', '. ./lib.sh\n')])
    ids.push((await world.session(repository, [step])).id)
  const { steps } = await world.json('land', ...ids, '--in-order', '--dry-run')
  expect(steps.map(({ verdict }) => verdict)).toEqual(['passed', 'passed', 'failed'])
})

test('a trial says when a check waits for approval, and a denial blames no one', async ({ world }) => {
  world.settings({
    'coppice.checks.commands': ['touch x'],
    'coppice.checks.whenTurnEnds': false,
    'chat.tools.terminal.autoApprove': { touch: false },
  })
  const { id } = await world.session(world.repository(), [create('a', 'a\n')])
  const landing = world.cli('land', id, '--json')
  const waiting = await until('the approval', async () =>
    (await world.json('list')).find(({ approvals }) => approvals[0]),
  )
  await world.json('deny', waiting.id, '--detach')
  const { stdout, stderr } = await landing
  expect([JSON.parse(stdout).error.code, stderr]).toEqual([
    'trial-stopped',
    expect.stringContaining(`coppice approve ${waiting.id}`),
  ])
})

test('one task runs several ways, which do not collide, and keeping one archives the rest', async ({
  world,
}) => {
  usePuppet(world)
  const repository = world.repository({ 'a.txt': numbered() })
  world.model.script('Mend it', [(request) => line(2, request.model)])
  const start = ['attempts', 'Mend it', '--repo', repository, '--trust']
  expect(await failure(world, ...start, 'local')).toMatchObject({
    message: 'A task can be tried 2 to 10 ways.',
  })
  expect(await failure(world, ...start, 'local', 'nobody')).toMatchObject({ code: 'target-not-found' })
  expect(await world.json('list')).toEqual([])
  const [first, second, third] = await world.json(
    ...start,
    'local:mock/small',
    'local:mock/large',
    'puppet:large',
  )
  for (const { id } of [first, second, third])
    expect(await world.settled(id)).toMatchObject({ status: 'review' })
  expect(await world.json('collisions')).toEqual([])
  const { client } = await world.api()
  expect(await client.landing.patches({ id: second.id })).toEqual([
    { path: 'a.txt', diff: ' line 1\n-line 2\n+large\n line 3\n line 4' },
  ])
  expect(await world.json('keep', second.id)).toMatchObject([
    { id: first.id, status: 'archived' },
    { id: third.id, status: 'archived' },
  ])
})
