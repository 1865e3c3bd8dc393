// Review, restore and delete while git is somewhere other than at rest on the session's branch.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { describeAuthors } from '#shared/author.ts'
import { test } from '../support/fixtures.ts'
import { numbered } from '../support/numbered.ts'
import { create, edit, run } from '../support/scripted-model.ts'
import { read, write } from '../support/world.ts'

const errorOf = async (world, ...command) => (await world.attempt(...command)).json.error
const summary = async (world, id) =>
  (await world.json('changes', id)).map(({ path, pendingHunks }) => `${path} ${pendingHunks}`)

async function authorsIn(world, id, path) {
  const { hunks } = await (await world.api()).client.review.diff({ id, path })
  return hunks.map(({ state, by }) => `${state}: ${describeAuthors(by)}`)
}

/** Two commits, the second with a line of the user's, and a base that conflicts with the first. */
async function conflicting(world) {
  const repository = world.repository({ 'a.txt': numbered() })
  const session = await world.session(repository, [
    edit('a.txt', 'line 3\n', 'three\n'),
    run('git commit -qam One; echo n > n.txt'),
  ])
  write(session.worktree, { 'a.txt': numbered({ 3: 'three', 20: 'mine' }) })
  await world.reply(session.id, [run('git add -A; git commit -qm Two')])
  world.commit(repository, { 'a.txt': numbered({ 3: 'theirs' }), 'up.txt': 'up\n' }, 'Upstream')
  return { ...session, repository }
}

test("nothing is decided or delivered halfway through the agent's rebase, and afterwards each line has its author", async ({
  world,
}) => {
  const { id, repository } = await conflicting(world)
  world.git(repository, 'remote', 'add', 'origin', 'http://127.0.0.1:1/dev/project.git')
  await world.reply(id, [run('git rebase main')])
  for (const command of ['accept', 'reject', 'pr'])
    expect((await errorOf(world, command, id)).message).toContain('in the middle of a rebase')
  await world.reply(id, [
    create('a.txt', numbered({ 3: 'both' })),
    run('git add a.txt; git rebase --continue'),
  ])
  expect(await summary(world, id)).toEqual(['a.txt 1', 'n.txt 1'])
  expect(await authorsIn(world, id, 'a.txt')).toEqual(['pending: Agent, turn 4', 'accepted: You, turn 1'])
  expect(await authorsIn(world, id, 'n.txt')).toEqual(['pending: Agent, turn 1'])
})

test("a restore ends the agent's rebase", async ({ world }) => {
  const { id } = await conflicting(world)
  await world.reply(id, [run('git rebase main')])
  await world.json('restore', id, (await world.json('checkpoints', id)).at(-2).id)
  expect(await world.json('accept', id)).toHaveLength(2)
})

test("during the user's own rebase the session's work stays in view, and none of it becomes theirs", async ({
  world,
}) => {
  const { id, worktree } = await conflicting(world)
  expect(() => world.git(worktree, 'rebase', 'main')).toThrow()
  expect(await summary(world, id)).toEqual(['a.txt 1', 'n.txt 1'])
  const [first] = await world.json('checkpoints', id)
  for (const command of [
    ['restore', id, first.id],
    ['archive', id],
  ])
    expect((await errorOf(world, ...command)).message).toContain('A rebase is under way')
  write(worktree, { 'a.txt': numbered({ 3: 'resolved' }) })
  world.git(worktree, 'add', 'a.txt')
  world.git(worktree, '-c', 'core.editor=true', 'rebase', '--continue')
  await world.json('reject', id)
  expect([read(worktree, 'a.txt'), await summary(world, id)]).toEqual([
    numbered({ 3: 'resolved', 20: 'mine' }),
    ['a.txt 0'],
  ])
})

test('a worktree that the user has switched to another branch is left alone until it is switched back', async ({
  world,
}) => {
  const { id, worktree, branch } = await world.session(world.repository(), [
    run('echo a > a; git add a; git commit -qm A'),
  ])
  world.git(worktree, 'switch', '-qc', 'other', 'main')
  world.commit(worktree, { theirs: 'x\n' }, 'Theirs')
  expect(await summary(world, id)).toEqual(['a 1'])
  for (const command of [
    ['send', id, 'Go on'],
    ['reject', id],
    ['archive', id],
  ])
    expect((await errorOf(world, ...command)).message).toContain(
      `switched to other. Run \`git switch ${branch}\``,
    )
  world.git(worktree, 'switch', '-q', branch)
  expect([(await world.json('retry', id)).status, await summary(world, id)]).toEqual(['review', ['a 1']])
})

test("what was rejected is not in the agent's next commit, though it had been staged", async ({ world }) => {
  const { id } = await world.session(world.repository({ a: 'a\n' }), [
    run('echo bad | tee a > bad; echo kept > kept; git add -A'),
  ])
  await world.json('accept', id, 'kept')
  await world.json('reject', id)
  await world.reply(id, [run('git commit -qm Next; git show --name-only --format=')])
  expect(world.model.results().at(-1)).toBe('kept\n[Exit status 0.]')
})

test.for([
  ['a stash', 'git add a; git stash -q'],
  ['a side branch', 'git switch -qc side; git add a; git commit -qm A; git switch -q -'],
])('delete asks about %s that only the sandbox has', async ([, hide], { world }) => {
  const { id } = await world.session(world.repository(), [run(`echo a > a; ${hide}`)])
  expect([await summary(world, id), (await errorOf(world, 'delete', id)).code]).toEqual([[], 'unmerged-work'])
})

test("the agent's stash and pop changes no author", async ({ world }) => {
  const { id, worktree } = await world.session(world.repository({ 'a.txt': numbered() }), [
    edit('a.txt', 'line 3\n', 'three\n'),
  ])
  write(worktree, { 'a.txt': numbered({ 3: 'three', 20: 'mine' }) })
  await world.reply(id, [run('git stash -q'), run('git stash pop -q')])
  expect(await authorsIn(world, id, 'a.txt')).toEqual(['pending: Agent, turn 1', 'accepted: You, turn 1'])
})

test('a change of ignore rules makes no file the agent’s, and lets no reject delete one unasked', async ({
  world,
}) => {
  const { id, worktree } = await world.session(world.repository({ '.gitignore': '.env\n' }), [])
  write(worktree, { '.env': 'SECRET=1\n', 'notes.md': 'mine\n' })
  await world.reply(id, [create('.gitignore', 'notes.md\n')])
  expect([await summary(world, id), await authorsIn(world, id, '.env')]).toEqual([
    ['.env 1', '.gitignore 1'],
    ['pending: Unknown author, turn 2'],
  ])
  expect((await errorOf(world, 'reject', id)).detail).toBe('.env')
  await world.json('reject', id, '--unknown', 'keep')
  expect((await errorOf(world, 'reject', id)).detail).toBe('notes.md')
  await world.json('undo', id)
  expect(['.env', 'notes.md'].filter((path) => !existsSync(join(worktree, path)))).toEqual([])
})

test('a file that the agent untracked and ignored does not hold back a reject', async ({ world }) => {
  const { id, worktree } = await world.session(world.repository({ built: 'b\n' }), [
    run('git rm -q --cached built; echo built > .gitignore; git add -A; git commit -qm Untrack'),
  ])
  expect(await summary(world, id)).toEqual(['.gitignore 1', 'built 1'])
  expect([await world.json('reject', id), read(worktree, 'built')]).toEqual([[], 'b\n'])
})
