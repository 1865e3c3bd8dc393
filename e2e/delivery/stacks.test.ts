import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { failure, history, line } from '../support/landing.ts'
import { numbered } from '../support/numbered.ts'
import { mergePullRequest, withGitea } from '../support/on-gitea.ts'
import { create, edit, run } from '../support/scripted-model.ts'
import { read, until } from '../support/world.ts'

const { gitea, published } = withGitea()
const FILES = { 'a.txt': numbered() }
const COMMIT = run('git add -A; git commit -qm Work')

/** Each starts from the files of the one before, committed or not. */
async function stackOf(world, repository, ...works) {
  const stack = []
  for (const [task, ...steps] of works)
    stack.push(await world.session(repository, steps, { task, base: stack.at(-1)?.branch }))
  return stack
}

const reviewOf = async (world, id) => {
  const { changes } = await world.get(id)
  return [
    (await world.json('changes', id)).map(({ path }) => path),
    changes.acceptedHunks,
    changes.pendingHunks,
  ]
}

test('a stack of three goes from open to merged, and follows each change and each kind of merge', async ({
  world,
}) => {
  const { repository, api, git, fetched, commitThere } = await published(world, FILES)
  const [a, b, c] = await stackOf(
    world,
    repository,
    ['Lower', line(1, 'one'), create('dropped', 'rejected words\n')],
    ['Middle', line(5, 'five'), create('b', 'b\n')],
    ['Upper', line(9, 'nine'), create('c', 'c\n')],
  )
  await world.json('reject', a.id, 'dropped')
  for (const { id } of [a, b, c]) await world.json('pr', id)
  await world.json('accept', c.id, 'c')
  const pulls = async () =>
    (await gitea.api(`${api}/pulls?state=open&sort=oldest`))
      .sort((x, y) => x.number - y.number)
      .map(({ base }) => base.ref)
  const historyOnce = (branch, wanted) =>
    expect.poll(() => history(world, repository, fetched(branch)), { timeout: 60_000 }).toEqual(wanted)
  expect(await pulls()).toEqual(['main', a.branch, b.branch])
  await historyOnce(c.branch, ['Upper', 'Middle', 'Lower', 'Start'])
  expect(git('log', '-p', fetched(c.branch))).not.toContain('rejected words')
  expect(await world.json('pr-status', b.id)).toMatchObject({ waitsFor: ['#1, which it is stacked on'] })

  await world.reply(a.id, [edit('a.txt', 'one\n', 'ONE\n')], { text: 'Shout' })
  await world.json('pr', a.id)
  await historyOnce(c.branch, ['Upper', 'Middle', 'Shout', 'Lower', 'Start'])
  await until('its files', () => read(c.worktree, 'a.txt').startsWith('ONE'))

  await commitThere('main', 'theirs', 'theirs\n')
  await mergePullRequest(world, a.id)
  await historyOnce(c.branch, ['Upper', 'Middle', 'Lower (#1)', 'Add theirs', 'Start'])
  await world.json('pr-status', c.id)
  expect(await pulls()).toEqual(['main', b.branch])
  expect(await reviewOf(world, c.id)).toEqual([['a.txt', 'c'], 1, 1])
  expect([
    world.git(c.worktree, 'status', '--porcelain'),
    world.git(c.worktree, 'rev-parse', 'HEAD'),
  ]).toEqual(['', fetched(c.branch)])
  expect(await world.get(c.id)).toMatchObject({ pushedTree: (await world.get(c.id)).changes.workingTree })

  await mergePullRequest(world, b.id, '--method', 'merge')
  await world.json('pr-status', c.id)
  expect([await pulls(), git('rev-parse', `${fetched(c.branch)}^`)]).toEqual([['main'], fetched('main')])
  await mergePullRequest(world, c.id, '--method', 'rebase')
  for (const { id } of [a, b, c])
    expect(await world.get(id)).toMatchObject({ status: 'merged', merged: { into: 'main' } })
  expect(git('ls-tree', '--name-only', fetched('main'))).toBe('a.txt\nb\nc\ntheirs')
  expect(git('show', `${fetched('main')}:a.txt`)).toMatch(/^ONE.*five.*nine/s)
})

test("a reviewer's commit on a stacked pull request is never rewritten", async ({ world }) => {
  const { repository, git, fetched, commitThere } = await published(world, FILES)
  const [a, b] = await stackOf(world, repository, ['Lower', line(1, 'one')], ['Upper', line(9, 'nine')])
  for (const { id } of [a, b]) await world.json('pr', id)
  const { commit } = await commitThere(b.branch, 'theirs', 'theirs\n')
  await until('Gitea', async () => (await world.json('pr-status', b.id)).others)
  await world.reply(a.id, [line(2, 'two')])
  await world.json('pr', a.id)
  await until('the refusal', async () => (await world.get(b.id)).stackProblem?.code === 'unreviewed-commits')
  expect(fetched(b.branch)).toBe(commit.sha)
  await world.json('pr-pull', b.id)
  await until('the update', () => git('show', `${fetched(b.branch)}:a.txt`).includes('two'))
  expect(git('rev-list', fetched(b.branch))).toContain(commit.sha)
})

test('a conflict with its parent changes nothing, until the agent is to resolve it', async ({ world }) => {
  const repository = world.repository(FILES)
  const [a, b] = await stackOf(
    world,
    repository,
    ['Lower', line(1, 'one'), COMMIT],
    ['Upper', line(9, 'nine')],
  )
  await world.reply(a.id, [line(9, 'NINE'), run('git commit -qa --amend -m Work')])
  const { message } = await until('the conflict', async () => (await world.get(b.id)).stackProblem)
  expect([message, read(b.worktree, 'a.txt')]).toEqual([
    expect.stringContaining('a.txt'),
    expect.not.stringContaining('NINE'),
  ])
  await world.json('update', b.id, '--resolve')
  expect(read(b.worktree, 'a.txt')).toMatch(/^one\n[^<]*<{7}.*nine.*NINE/s)
  expect((await world.get(b.id)).stackProblem).toBeUndefined()
})

test("what its parent takes back leaves a session too, and the user's own commit stays theirs", async ({
  world,
}) => {
  const repository = world.repository(FILES)
  const [a, b] = await stackOf(
    world,
    repository,
    ['Lower', line(1, 'one'), create('gone', 'x\n'), COMMIT],
    ['Upper', line(9, 'nine')],
  )
  await world.json('stop', b.id)
  world.commit(b.worktree, { mine: 'mine\n' }, 'Mine')
  await world.reply(a.id, [run('git rm -q gone; git commit -q --amend -m Work')])
  await until('the rebase', () => !existsSync(join(b.worktree, 'gone')))
  await world.json('land', b.id, a.id, '--method', 'rebase')
  expect([history(world, repository), world.git(repository, 'ls-files')]).toEqual([
    ['Mine', 'Lower', 'Start'],
    'a.txt\nmine',
  ])
})

test("a deleted parent's work becomes the session's own, to review", async ({ world }) => {
  const repository = world.repository(FILES)
  const [a, b] = await stackOf(
    world,
    repository,
    ['Lower', create('a', 'a\n')],
    ['Upper', create('b', 'b\n'), COMMIT],
  )
  await world.json('accept', b.id)
  await world.json('delete', a.id, '--force')
  await (await world.api()).client.worktrees.chooseBase({ id: b.id, base: 'main' })
  await expect.poll(() => reviewOf(world, b.id), { timeout: 60_000 }).toEqual([['a', 'b'], 1, 1])
  await world.json('merge', b.id)
  expect([history(world, repository), world.git(repository, 'ls-files')]).toEqual([
    ['Upper', 'Start'],
    'a\na.txt\nb',
  ])
})

test.for(['merge', 'squash', 'rebase'])('Land takes a stack in order, by %s', async (method, { world }) => {
  const repository = world.repository(FILES)
  const stack = await stackOf(
    world,
    repository,
    ['Lower', line(1, 'one')],
    ['Middle', edit('a.txt', 'one\n', 'ONE\n'), COMMIT],
    ['Upper', line(9, 'nine')],
  )
  await world.json('land', ...stack.map(({ id }) => id).reverse(), '--method', method)
  expect(read(repository, 'a.txt')).toMatch(/^ONE\n.*nine/s)
  expect(history(world, repository).filter((subject) => !subject.startsWith('Merge'))).toEqual([
    'Upper',
    'Middle',
    'Lower',
    'Start',
  ])
  for (const { id } of stack) expect(await world.get(id)).toMatchObject({ status: 'merged' })
})

test('Land leaves out what is stacked on a session that fails, and opens a stack as pull requests', async ({
  world,
}) => {
  const { repository, api } = await published(world, FILES)
  world.settings({ 'coppice.checks.commands': ['test ! -e bad'], 'coppice.checks.whenTurnEnds': false })
  const stack = await stackOf(
    world,
    repository,
    ['Lower', line(1, 'one')],
    ['Middle', line(9, 'nine')],
    ['Bad', create('bad', 'x')],
    ['Top', run('rm bad')],
  )
  const { stdout, stderr } = await world.cli(
    'land',
    ...stack.map(({ id }) => id),
    '--method',
    'pull-requests',
  )
  expect(stdout + stderr).toContain('It is stacked on “Bad”, which is left out.')
  expect((await failure(world, 'pr-status', stack[3].id)).code).toBe('no-pull-request')
  await world.json('land', stack[1].id, stack[0].id, '--method', 'pull-requests')
  expect(await gitea.api(`${api}/pulls/2`)).toMatchObject({
    title: 'Middle',
    base: { ref: stack[0].branch },
    additions: 1,
  })
})
