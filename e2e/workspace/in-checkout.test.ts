import { existsSync, readdirSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { failure, line } from '../support/landing.ts'
import { numbered } from '../support/numbered.ts'
import { call, create, held, readFile, run, say } from '../support/scripted-model.ts'
import { read, until, write } from '../support/world.ts'

const here = { inCheckout: true }

/** With staged, unstaged, untracked and stashed work. */
function livedIn(world) {
  const repository = world.repository({
    'a.txt': numbered(),
    'b.txt': 'b\n',
    '.gitignore': '.env\nconfig.local\nnotes.log\n',
  })
  write(repository, { 'b.txt': 'stashed\n' })
  world.git(repository, 'stash', '-q')
  write(repository, { 'b.txt': 'staged\n' })
  world.git(repository, 'add', 'b.txt')
  write(repository, { 'a.txt': numbered({ 20: 'mine' }), 'new.txt': 'untracked\n' })
  return repository
}

const gitState = (world, repository) =>
  [
    ['ls-files', '--stage'],
    ['stash', 'list'],
    ['for-each-ref', 'refs/heads'],
    ['worktree', 'list'],
  ].map((args) => world.git(repository, ...args))

test("reject takes only the agent's changes, and git's state is never touched", async ({ world }) => {
  const repository = livedIn(world)
  const before = gitState(world, repository)
  const steps = [
    line(2, 'two'),
    run(
      'git status --short; echo more >> b.txt; rm new.txt; git commit -qam Mine; git stash list; git branch --show-current',
    ),
  ]
  const { id } = await world.session(repository, steps, here)
  expect(world.model.results().at(-1)).toMatch(/M a\.txt\s+M {2}b\.txt\s+\?\? new\.txt\s+main/)
  expect(read(repository, 'a.txt')).toBe(numbered({ 2: 'two', 20: 'mine' }))
  expect(await world.json('show', id)).toMatchObject({ checkout: repository, branch: '', worktree: '' })
  await world.json('reject', id)
  expect(['a.txt', 'b.txt', 'new.txt'].map((name) => read(repository, name))).toEqual([
    numbered({ 20: 'mine' }),
    'staged\n',
    'untracked\n',
  ])
  expect(await failure(world, 'merge', id)).toMatchObject({ code: 'in-checkout' })
  await world.json('archive', id)
  await world.json('unarchive', id)
  await world.json('delete', id)
  expect(gitState(world, repository)).toEqual(before)
  expect(readdirSync(repository).sort()).toEqual(['.git', '.gitignore', 'a.txt', 'b.txt', 'new.txt'])
})

test("a restore keeps the user's later edits and commits, and redo brings the agent's back", async ({
  world,
}) => {
  const repository = livedIn(world)
  const { id } = await world.session(repository, [line(2, 'two'), create('made.txt', 'x\n')], here)
  write(repository, { 'a.txt': numbered({ 2: 'two', 9: 'later', 20: 'mine' }), 'later.txt': 'later\n' })
  world.git(repository, 'commit', '-qm', 'Staged')
  await world.reply(id, [line(4, 'four')])
  const before = gitState(world, repository)
  const [first] = await world.json('checkpoints', id)
  await world.json('restore', id, first.id)
  expect([
    read(repository, 'a.txt'),
    read(repository, 'later.txt'),
    existsSync(join(repository, 'made.txt')),
  ]).toEqual([numbered({ 9: 'later', 20: 'mine' }), 'later\n', false])
  expect((await world.get(id)).changes.pendingHunks).toBe(0)
  write(repository, { 'later.txt': 'latest\n' })
  await world.json('redo', id)
  expect([read(repository, 'a.txt'), read(repository, 'later.txt')]).toEqual([
    numbered({ 2: 'two', 4: 'four', 9: 'later', 20: 'mine' }),
    'latest\n',
  ])
  expect((await world.get(id)).changes.pendingHunks).toBe(3)
  expect(gitState(world, repository)).toEqual(before)

  world.git(repository, 'add', '-A')
  world.git(repository, 'commit', '-qm', 'All')
  expect(await world.json('changes', id)).toEqual([])
  world.git(repository, 'switch', '-qc', 'other')
  expect((await world.reply(id, [])).problem.message).toContain('Your checkout has been switched to other')
})

test('ignored secrets and .git are closed, and commands cannot change what configures Coppice', async ({
  world,
}) => {
  const repository = livedIn(world)
  const token = `ghp_${'a1B2'.repeat(9)}`
  write(repository, {
    '.env': 'KEY=hunter2\n',
    'config.local': `token = ${token}\n`,
    'notes.log': 'harmless\n',
  })
  world.git(repository, 'config', 'my.password', 'hunter3')
  const look = run(
    'cat .env config.local notes.log .git/config; mkdir -p .vscode; echo {} > .vscode/settings.json; echo x > .git/hooks/pre-commit; mv .vscode gone; true',
  )
  const { id, approvals } = await world.session(
    repository,
    [look, readFile('.git/config'), readFile('.env')],
    here,
  )
  expect(approvals).toMatchObject([{ request: { kind: 'read', path: join(repository, '.env') } }])
  await world.answer(id, false)
  // As an editor saves.
  write(repository, { '.env.new': 'KEY=hunter4\n' })
  renameSync(join(repository, '.env.new'), join(repository, '.env'))
  await world.reply(id, [run('cat .env; true'), call('grep_search', { query: 'hunter' })], {
    text: 'Again #file:.env',
  })
  expect(world.model.raw()).toContain('harmless')
  expect(world.model.raw()).not.toMatch(/hunter\d|a1B2a1B2/)
  expect(
    ['.vscode/settings.json', '.git/hooks/pre-commit', 'gone'].filter((path) =>
      existsSync(join(repository, path)),
    ),
  ).toEqual([])

  await world.reply(id, [readFile('.env'), run('cat .env')])
  await world.answer(id, true, { scope: 'session' })
  expect(world.model.results().slice(-2)).toEqual([
    expect.stringContaining('hunter4'),
    expect.stringContaining('hunter4'),
  ])
  await world.json('stop', id)
  await until('the placeholders to go', () => !existsSync(join(repository, '.vscode')))
})

test("one agent writes in a checkout at a time, and another's work is not its to reject", async ({
  world,
}) => {
  const repository = livedIn(world)
  const pause = held(line(2, 'first'))
  const first = await world.session(repository, [run('sleep 600', { isBackground: true }), pause], {
    ...here,
    detach: true,
  })
  await pause.reached
  const second = await world.session(repository, [line(9, 'second')], { ...here, detach: true })
  expect((await world.session(repository, [say('Yes.')], { agent: 'Ask' })).status).toBe('review')
  expect((await world.get(second.id)).status).toBe('queued')
  pause.release()
  await world.settled(second.id)
  expect(world.processes().filter((one) => one.includes('sleep 600'))).toEqual([])
  await world.json('reject', second.id)
  expect(read(repository, 'a.txt')).toBe(numbered({ 2: 'first', 20: 'mine' }))
  await world.json('reject', first.id)
  expect(read(repository, 'a.txt')).toBe(numbered({ 20: 'mine' }))
})

test.for(['a plain folder', 'a repository with no commits'])(
  '%s has review and checkpoints, and gains nothing',
  async (kind, { world }) => {
    const folder = join(world.home, 'notes')
    write(folder, { 'a.txt': numbered(), '.env': 'KEY=hunter2\n' })
    if (kind !== 'a plain folder') world.git(folder, 'init', '-q')
    const names = readdirSync(folder)
    world.model.script('Tidy', [line(2, 'two'), run('cat .env; git diff --stat; echo b > b.txt')])
    const { id } = await world.json('run', 'Tidy', '--repo', folder, '--trust')
    expect(world.model.results().at(-1)).toContain('1 file changed')
    expect(world.model.raw()).not.toContain('hunter2')
    expect((await world.json('changes', id)).map(({ path }) => path)).toEqual(['a.txt', 'b.txt'])
    await world.json('restore', id, (await world.json('checkpoints', id))[0].id)
    await world.json('delete', id)
    expect([read(folder, 'a.txt'), readdirSync(folder)]).toEqual([numbered(), names])
    expect(await failure(world, 'run', 'Tidy', '--repo', world.home, '--trust')).toMatchObject({
      code: 'not-a-repository',
    })
  },
)

test('Ask reads the checkout, and makes a branch and a worktree only once something is to be changed', async ({
  world,
}) => {
  const repository = livedIn(world)
  const before = gitState(world, repository)
  const { id, changes, worktree, branch } = await world.session(repository, [readFile('new.txt')], {
    agent: 'Ask',
  })
  expect([world.model.results(), changes, existsSync(worktree), gitState(world, repository)]).toEqual([
    [expect.stringContaining('untracked')],
    undefined,
    false,
    before,
  ])
  const changed = await world.reply(id, [line(2, 'two'), run('git branch --show-current')], {
    agent: 'Agent',
  })
  expect(world.model.results().at(-1)).toContain(branch)
  expect([read(worktree, 'a.txt'), read(repository, 'a.txt'), changed.changes.files]).toEqual([
    numbered({ 2: 'two' }),
    numbered({ 20: 'mine' }),
    1,
  ])
  await world.json('restore', id, (await world.json('checkpoints', id))[0].id)
  expect(read(worktree, 'a.txt')).toBe(numbered())
})

test('a question needs no folder', async ({ world }) => {
  world.model.script('What is 6 times 7?', [run('ls; echo $((6*7))'), say('42')])
  const { id, status } = await world.json('run', 'What is 6 times 7?', '--no-repo')
  expect([status, world.model.results()[0].split('\n')[0].trim(), (await world.get(id)).answer]).toEqual([
    'review',
    '42',
    '42',
  ])
})
