import { existsSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { describeAuthors } from '#shared/author.ts'
import { test } from '../support/fixtures.ts'
import { numbered } from '../support/numbered.ts'
import { create, edit, held, run, say } from '../support/scripted-model.ts'
import { read, until, write } from '../support/world.ts'

async function hunksIn(world, id, path, scope) {
  const { hunks } = await (await world.api()).client.review.diff({ id, path, scope })
  return hunks.map(
    (hunk) => `${hunk.description ?? hunk.after.start} ${hunk.state}: ${describeAuthors(hunk.by)}`,
  )
}

test("rejecting takes only the agent's last edit, after an accept and a hand edit", async ({ world }) => {
  const { id, worktree } = await world.session(world.repository(), [create('new.txt', 'one\ntwo\n')])
  await world.json('accept', id)
  write(worktree, { 'new.txt': 'one\ntwo\nby hand\n' })
  await world.reply(id, [edit('new.txt', 'two', 'TWO')])
  expect(await world.json('reject', id)).toMatchObject([{ path: 'new.txt', pendingHunks: 0 }])
  expect(read(worktree, 'new.txt')).toBe('one\ntwo\nby hand\n')
})

test('a hand edit made while the model thinks is kept apart from the edit that follows it', async ({
  world,
}) => {
  const step = held(edit('a.txt', 'line 4\n', 'four\n'))
  const { id, worktree } = await world.session(world.repository({ 'a.txt': numbered() }), [step], {
    detach: true,
  })
  await step.reached
  write(worktree, { 'a.txt': numbered({ 5: 'mine' }) })
  step.release()
  await world.settled(id)
  expect(world.model.results().at(-1)).toMatch(
    /^\[The user edited a.txt by hand.*-line 5\n\+mine\n.*Edited a.txt\.$/s,
  )
  await world.json('reject', id)
  expect(read(worktree, 'a.txt')).toBe(numbered({ 5: 'mine' }))
})

test('a save caught halfway, a stash and its pop, or a rename by hand accepts nothing', async ({ world }) => {
  const { id, worktree } = await world.session(world.repository({ 'a.txt': numbered() }), [
    edit('a.txt', 'line 9\n', 'nine\n'),
  ])
  write(worktree, { 'a.txt': '' })
  await world.json('changes', id)
  write(worktree, { 'a.txt': numbered({ 9: 'nine' }) })
  world.git(worktree, 'stash', '-q')
  expect(await world.json('changes', id)).toEqual([])
  world.git(worktree, 'stash', 'pop', '-q')
  renameSync(join(worktree, 'a.txt'), join(worktree, 'b.txt'))
  expect(await world.json('changes', id)).toMatchObject([{ path: 'b.txt', pendingHunks: 1 }])
  await world.json('reject', id)
  expect(read(worktree, 'b.txt')).toBe(numbered())
})

test('each hunk says who made it and in which turn, through a reject and a restore', async ({ world }) => {
  const { id, worktree } = await world.session(world.repository({ 'a.txt': numbered() }), [
    edit('a.txt', 'line 3\n', 'three\n'),
    edit('a.txt', 'line 10\n', ''),
    edit('a.txt', 'line 20\n', 'twenty\n'),
  ])
  write(worktree, { 'a.txt': read(worktree, 'a.txt').replace('line 15', 'mine') })
  await world.reply(id, [
    run("sed -i '1i top' a.txt; sed -i 's/line 21/more/; s/line 28/late/' a.txt; chmod +x a.txt"),
  ])
  await world.json('reject', id, 'a.txt', '--hunk', '6')
  const expected = [
    'Made executable pending: Agent, turn 2',
    '1 pending: Agent, turn 2',
    '4 pending: Agent, turn 1',
    '11 pending: Agent, turn 1',
    '15 accepted: You, turn 1',
    '20 pending: Agent, turns 1 and 2',
  ]
  expect(await hunksIn(world, id, 'a.txt')).toEqual(expected)
  await world.reply(id, [create('a.txt', 'all new\n')])
  await world.json('restore', id, (await world.json('checkpoints', id)).at(-2).id)
  expect(await hunksIn(world, id, 'a.txt')).toEqual(expected)
})

test.for([
  ['a background command', run('sleep 600', { isBackground: true })],
  ['a process that has left its group', run('setsid sleep 600 > /dev/null 2>&1 & disown')],
])(
  'with %s alive, a change has no known author, and a bulk reject names it first',
  async ([, start], { world }) => {
    const { id, worktree } = await world.session(world.repository({ 'a.txt': numbered() }), [
      edit('a.txt', 'line 3\n', 'three\n'),
      start,
    ])
    write(worktree, { 'a.txt': numbered({ 3: 'three', 20: 'whose?' }) })
    expect(await hunksIn(world, id, 'a.txt')).toEqual([
      '3 pending: Agent, turn 1',
      '20 pending: Unknown author, turn 1',
    ])
    expect((await world.attempt('reject', id)).json.error).toMatchObject({
      code: 'unknown-author',
      detail: 'a.txt',
    })
    await world.json('reject', id, '--unknown', 'keep')
    expect(read(worktree, 'a.txt')).toBe(numbered({ 20: 'whose?' }))

    await world.json('stop', id)
    write(worktree, { 'a.txt': numbered({ 20: 'whose?', 25: 'mine' }) })
    await world.json('reject', id, '--unknown', 'reject')
    expect(read(worktree, 'a.txt')).toBe(numbered({ 25: 'mine' }))
  },
)

test("what a command wrote before the host was killed is not taken for the user's", async ({ world }) => {
  const { id, worktree } = await world.session(world.repository(), [run('echo half > half.txt; sleep 600')], {
    detach: true,
  })
  await until('the file', () => existsSync(join(worktree, 'half.txt')))
  await world.stopHost('SIGKILL')
  expect(await hunksIn(world, id, 'half.txt')).toEqual(['New file pending: Unknown author, turn 1'])
})

test('the agent is told once what was rejected and edited, with the comments, and not what was undone', async ({
  world,
}) => {
  const { id, worktree } = await world.session(world.repository({ 'a.txt': numbered() }), [
    edit('a.txt', 'line 3\n', 'three\n'),
    create('spared.txt', 'x\n'),
  ])
  const { client } = await world.api()
  await world.json('reject', id, 'a.txt')
  await world.json('reject', id, 'spared.txt')
  await world.json('undo', id)
  write(worktree, { 'mine.txt': 'by hand\n' })
  await client.review.comment({
    id,
    path: 'spared.txt',
    lines: { start: 1, count: 1 },
    quote: 'x',
    text: 'Why x?',
  })
  await client.review.comment({
    id,
    path: 'a.txt',
    lines: { start: 7, count: 2 },
    quote: 'line 7\nline 8',
    text: 'Merge these.',
  })
  await world.stopHost('SIGKILL')
  await world.json('send', id, '')
  const told = world.model.said('user').at(-1)
  expect(told).toMatch(
    /^\[In review, the user rejected changes to a.txt\..*-three\n\+line 3\n.*\[The user edited mine.txt.*\+by hand/s,
  )
  expect(told.split('Review comments:')).toEqual([
    expect.not.stringContaining('spared'),
    '\n\na.txt, lines 7–8:\n> line 7\n> line 8\nMerge these.\n\nspared.txt, line 1:\n> x\nWhy x?',
  ])
  await world.reply(id, [say('Fine.')])
  expect(world.model.said('user').at(-1)).toBe('Message 2')
})

test("an edit in the panel is the user's, and is merged with what the agent has written since", async ({
  world,
}) => {
  const { id, worktree } = await world.session(world.repository({ 'a.txt': numbered() }), [
    edit('a.txt', 'line 3\n', 'three\n'),
  ])
  const { client } = await world.api()
  const { version } = (await client.review.diff({ id, path: 'a.txt' })).content
  await world.reply(id, [edit('a.txt', 'line 11\n', 'eleven\n'), run('sleep 600', { isBackground: true })])
  const saved = { id, path: 'a.txt', version, text: numbered({ 3: 'three', 10: 'mine' }) }
  const unmerged = '<<<<<<< Your edit\nmine\n=======\ntheirs\n>>>>>>> In another window\n'
  await expect(client.review.save({ ...saved, text: unmerged })).rejects.toMatchObject({
    code: 'conflict-markers',
  })
  await client.review.save(saved)
  expect(read(worktree, 'a.txt')).toBe(numbered({ 3: 'three', 10: 'mine', 11: 'eleven' }))
  await world.json('reject', id)
  expect(read(worktree, 'a.txt')).toBe(numbered({ 10: 'mine' }))
  rmSync(join(worktree, 'a.txt'))
  await expect(client.review.save(saved)).rejects.toMatchObject({ code: 'file-gone' })
})

test('a file saved during a long command is not taken for certain to be its work', async ({ world }) => {
  const command = run('echo made > made.txt; until [ -e "$(echo mine*)" ]; do sleep 0.1; done; sleep 2')
  const { id, worktree } = await world.session(world.repository(), [command], { detach: true })
  await until('the command', () => existsSync(join(worktree, 'made.txt')))
  write(worktree, { 'mine.txt': 'mine\n' })
  await world.settled(id)
  expect(await hunksIn(world, id, 'mine.txt')).toEqual(["New file pending: Agent's command or you, turn 1"])
  expect((await world.attempt('reject', id)).json.error.detail).toBe('mine.txt')
  expect(await world.json('reject', id, '--unknown', 'keep')).toMatchObject([{ path: 'mine.txt' }])
})

test('the agent hears nothing of a commit, or of an edit that was taken back in time', async ({ world }) => {
  const { id, worktree } = await world.session(world.repository(), [create('a.txt', 'one\n')])
  world.commit(worktree, {}, 'Mine')
  await world.reply(id, [])
  expect(world.model.said('user').at(-1)).not.toContain('[The user')
  for (const text of ['mine\n', 'one\n']) {
    write(worktree, { 'a.txt': text })
    await world.json('changes', id)
  }
  await world.reply(id, [])
  expect(world.model.said('user').at(-1)).not.toContain('[The user')
})

test("what a formatter makes of the agent's lines is still the agent's, beside what the user wrote", async ({
  world,
}) => {
  const { id, worktree } = await world.session(world.repository({ 'a.txt': numbered() }), [
    edit('a.txt', 'line 9\n', 'call("one", two)\nother( x )\n'),
    create('new.js', 'const a = "b"\n'),
  ])
  const formatted = "call(\n  'one',\n  two,\n);\nother(x);"
  write(worktree, {
    'a.txt': numbered({ 9: formatted, 10: 'mine', 20: '  line 20' }),
    'new.js': "const a = 'b';\n",
  })
  expect(await hunksIn(world, id, 'a.txt', 'unreviewed')).toEqual(['9 pending: Agent, turn 1'])
  expect(await hunksIn(world, id, 'new.js', 'unreviewed')).toEqual([
    expect.stringContaining('pending: Agent'),
  ])
  await world.json('reject', id)
  expect([read(worktree, 'a.txt'), existsSync(join(worktree, 'new.js'))]).toEqual([
    numbered({ 10: 'mine', 20: '  line 20' }),
    false,
  ])
})

test('a stash, an update and a pop accept nothing, and the edits of the user stay theirs', async ({
  world,
}) => {
  const repository = world.repository({ 'a.txt': numbered(), old: 'old words\n' })
  const { id, worktree } = await world.session(repository, [
    edit('a.txt', 'line 9\n', 'nine\n'),
    edit('a.txt', 'line 15\n', ''),
    run("rm old; echo fresh > new; printf '\\0\\1' > binary"),
  ])
  write(worktree, { 'a.txt': read(worktree, 'a.txt').replace('line 10\n', 'mine\n') })
  const before = await world.json('changes', id, '--scope', 'unreviewed')
  world.git(worktree, 'stash', '-qu')
  world.commit(repository, { other: 'x\n' }, 'Moved on')
  await world.json('update', id)
  await world.stopHost()
  world.git(worktree, 'stash', 'pop', '-q')
  expect(await world.json('changes', id, '--scope', 'unreviewed')).toEqual(before)
  await world.json('reject', id, '--unknown', 'reject')
  expect([read(worktree, 'a.txt'), world.git(worktree, 'status', '--short')]).toEqual([
    numbered({ 10: 'mine' }),
    ' M a.txt',
  ])
})

test('work that is formatted right after a pop is still to review, and the lines of the user are not', async ({
  world,
}) => {
  const { id, worktree } = await world.session(world.repository({ 'a.js': numbered() }), [
    edit('a.js', 'line 3\n', 'call("split", here)\n'),
    edit('a.js', 'line 12\n', 'join(\n  these,\n)\n'),
    edit('a.js', 'line 20\n', 'quote("it")\n'),
  ])
  world.git(worktree, 'stash', '-q')
  await world.reply(id, [run('touch other')])
  world.git(worktree, 'stash', 'pop', '-q')
  const formatted = { 3: "call(\n  'split',\n  here,\n);", 12: 'join(these);', 20: "quote('it');" }
  write(worktree, { 'a.js': numbered({ ...formatted, 27: 'mine' }) })
  expect(await world.json('changes', id)).toMatchObject([{ path: 'a.js', pendingHunks: 3 }, {}])
  await world.json('reject', id, 'a.js', '--unknown', 'reject')
  expect(read(worktree, 'a.js')).toBe(numbered({ 27: 'mine' }))
})

test("a session that starts from another's unreviewed work has it still to review", async ({ world }) => {
  const repository = world.repository()
  const first = await world.session(repository, [create('read', 'x\n'), create('unread', 'y\n')])
  await world.json('accept', first.id, 'read')
  const { id } = await world.session(repository, [], { base: first.branch, carry: true })
  expect(await world.json('changes', id)).toMatchObject([
    { path: 'read', pendingHunks: 0 },
    { path: 'unread', pendingHunks: 1 },
  ])
  expect(await hunksIn(world, id, 'unread')).toEqual(['New file pending: Agent'])
})

test('a save in the script that a command runs is named before even one hunk of it is rejected', async ({
  world,
}) => {
  const script = 'sleep 2; until grep -q "^# mine" x.test.sh; do sleep 0.1; done\n'
  const { id, worktree } = await world.session(
    world.repository({ 'x.test.sh': script }),
    [run('sh x.test.sh')],
    { detach: true },
  )
  await until('the command', () => world.processes().some((line) => line.startsWith('sh x.test.sh')))
  write(worktree, { 'x.test.sh': `${script}# mine\n` })
  await world.settled(id)
  for (const reach of [[], ['x.test.sh', '--hunk', '1']])
    expect((await world.attempt('reject', id, ...reach)).json.error).toMatchObject({ code: 'unknown-author' })
  expect(read(worktree, 'x.test.sh')).toContain('# mine')
})
