import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { create, edit, held, run, say, together } from '../support/scripted-model.ts'
import { read, until, write } from '../support/world.ts'

test('restore takes back shell edits, commits, review and conversation, and redo returns them', async ({
  world,
}) => {
  const repository = world.repository({
    'a.txt': 'one\r\n',
    'b.txt': 'b\n',
    'c.txt': 'c\n',
    '.gitattributes': '* text=auto eol=crlf\n',
  })
  const { id, worktree, branch } = await world.session(repository, [
    edit('a.txt', 'one', 'two'),
    say('First answer'),
  ])
  await world.reply(id, [
    run(
      "printf 'mixed\\nends\\r\\n' >> a.txt; mkdir d; mv b.txt d/b.txt; rm c.txt; git add -A; git commit -qm Second",
    ),
    say('Second answer'),
  ])
  await world.json('accept', id)
  write(worktree, { 'hand.txt': 'by hand\n' })
  const state = async () => [
    read(worktree, 'a.txt'),
    readdirSync(worktree).sort(),
    world.git(repository, 'log', '--format=%s', branch),
    await world.json('changes', id),
  ]
  const latest = await state()

  const checkpoints = await world.json('checkpoints', id)
  expect(checkpoints.map(({ label }) => label)).toEqual([
    'Before “Task 1”',
    'Edited a.txt',
    'Before “Message 2”',
    expect.stringMatching(/^Ran printf/),
    'You changed hand.txt',
  ])
  const steps = [
    { path: 'a.txt', action: 'rewrite', by: ['agent'] },
    { path: 'b.txt', action: 'create', by: ['agent'] },
    { path: 'c.txt', action: 'create', by: ['agent'] },
    { path: 'd/b.txt', action: 'delete', by: ['agent'] },
    { path: 'hand.txt', action: 'delete', by: ['user'] },
  ]
  expect(await world.json('restore', id, checkpoints[2].id, '--preview')).toEqual(steps)
  expect(await state()).toEqual(latest)
  expect(await world.json('restore', id, checkpoints[2].id)).toEqual(steps)
  expect(await state()).toEqual([
    'two\r\n',
    ['.git', '.gitattributes', 'a.txt', 'b.txt', 'c.txt'],
    'Start',
    [expect.objectContaining({ path: 'a.txt', pendingHunks: 1 })],
  ])

  await world.stopHost('SIGKILL')
  world.collectGarbage(repository)
  await world.json('redo', id)
  expect(await state()).toEqual(latest)
  await world.reply(id, [])
  expect(world.model.said('assistant')).toContain('Second answer')

  await world.json('restore', id, checkpoints[2].id)
  await world.reply(id, [run('git log --format=%s; git status --short')])
  expect(world.model.said('user')).toEqual(['Task 1', 'Message 4'])
  expect(world.model.results().at(-1)).toBe('Start\n M a.txt\n[Exit status 0.]')
  expect((await world.attempt('redo', id)).json.error.code).toBe('nothing-to-redo')
})

test('restores stack, and each redo undoes one', async ({ world }) => {
  const { id, worktree } = await world.session(world.repository(), [
    create('n', '1'),
    create('n', '2'),
    create('n', '3'),
  ])
  const [, one, two] = await world.json('checkpoints', id)
  const after = async (...command) => (await world.json(...command)) && read(worktree, 'n')
  expect([
    await after('restore', id, two.id),
    await after('restore', id, one.id),
    await after('redo', id),
    await after('redo', id),
  ]).toEqual(['2', '1', '2', '3'])
})

test('restoring to the middle of a reply leaves no call without a result', async ({ world }) => {
  const { id } = await world.session(world.repository(), [together(create('a', 'a'), create('b', 'b'))])
  await world.json('restore', id, (await world.json('checkpoints', id))[1].id)
  await world.reply(id, [])
  expect(world.model.results()).toEqual(['Created a.', expect.stringMatching(/^This call was interrupted/)])
})

test('restore stops a working agent first, but a wrong id does not', async ({ world }) => {
  const { id, worktree } = await world.session(
    world.repository(),
    [run('while true; do date > clock; sleep 0.01; done')],
    { detach: true },
  )
  await until('the command to start', () => existsSync(join(worktree, 'clock')))
  expect((await world.attempt('restore', id, 'nonsense')).json.error.code).toBe('checkpoint-not-found')
  expect((await world.json('show', id)).status).toBe('working')
  await world.json('restore', id, (await world.json('checkpoints', id))[0].id)
  expect([await world.json('changes', id), (await world.json('show', id)).status]).toEqual([[], 'review'])
  expect(world.processes().filter((line) => line.includes('clock'))).toEqual([])
})

test('restore leaves alone whatever no checkpoint could bring back', async ({ world }) => {
  world.settings({ 'coppice.limits.untrackedFileBytes': 1000 })
  const repository = world.repository({ '.gitignore': '*.log\n.env\n', cache: 'a file\n' })
  const { id, worktree } = await world.session(repository, [
    run('echo secret > .env; echo small > data; mkdir logs; echo l > logs/a.log'),
  ])
  await world.reply(id, [
    run(
      "echo '*.log' > .gitignore; seq 2000 > data; rm cache; mkdir cache; echo c > cache/x.log; echo new > logs/new.txt",
    ),
  ])
  const { client } = await world.api()
  expect((await client.review.changes({ id })).uncovered).toEqual([{ path: 'data', reason: 'oversized' }])
  const target = (await world.json('checkpoints', id)).find(({ label }) => label.includes('Message 2'))
  expect(await world.json('restore', id, target.id)).toEqual([
    { path: '.env', action: 'keep', by: [] },
    { path: '.gitignore', action: 'rewrite', by: ['agent'] },
    { path: 'cache', action: 'keep', by: [] },
    { path: 'data', action: 'keep', by: [] },
    { path: 'logs/new.txt', action: 'delete', by: ['agent'] },
  ])
  expect([read(worktree, '.env'), read(worktree, 'cache/x.log'), read(worktree, 'data').length]).toEqual([
    'secret\n',
    'c\n',
    8893,
  ])
  expect((await world.attempt('reject', id, 'cache')).json.error.code).toBe('file-in-the-way')
})

test('restore does not write through a link that has replaced a folder', async ({ world }) => {
  write(world.home, { 'outside/file.txt': 'outside\n' })
  const { id, worktree } = await world.session(world.repository({ 'dir/file.txt': 'inside\n' }), [
    run(`rm -r dir; ln -s ${world.home}/outside dir`),
  ])
  await world.json('restore', id, (await world.json('checkpoints', id))[0].id)
  expect([read(worktree, 'dir/file.txt'), read(world.home, 'outside/file.txt')]).toEqual([
    'inside\n',
    'outside\n',
  ])
})

test('a hand edit made while the agent thinks is checkpointed when the turn ends', async ({ world }) => {
  const answer = held(say('Done.'))
  const { id, worktree } = await world.session(world.repository(), [answer], { detach: true })
  await answer.reached
  write(worktree, { 'hand.txt': 'by hand\n' })
  answer.release()
  await world.settled(id)
  expect((await world.json('checkpoints', id)).map(({ label }) => label)).toEqual([
    'Before “Task 1”',
    'You changed hand.txt',
  ])
})

test('a large untracked binary that changes every turn is listed as not covered, and takes no room', async ({
  world,
}) => {
  const change = [run('head -c 60000000 /dev/urandom > model.bin; date +%N > note.txt')]
  const { id } = await world.session(world.repository(), change)
  await world.reply(id, change)
  await world.reply(id, change)
  const { client } = await world.api()
  const [{ id: checkpointId }] = await world.json('checkpoints', id)
  expect(await client.checkpoints.preview({ id, checkpointId })).toEqual({
    steps: [{ path: 'note.txt', action: 'delete', by: ['agent'] }],
    uncovered: [{ path: 'model.bin', reason: 'oversized' }],
    commits: [],
  })
  expect((await world.json('disk')).repositories[0].bytes).toBeLessThan(1_000_000)
})

test('the files and the conversation can each be restored alone, and the agent is told', async ({
  world,
}) => {
  const { id, worktree } = await world.session(world.repository(), [create('n', '1'), say('One')])
  await world.reply(id, [run('printf 2 > n; git add n; git commit -qm Two'), say('Two')])
  const target = (await world.json('checkpoints', id))[2].id
  const { stdout } = await world.cli('restore', id, target, '--preview')
  expect(stdout).toMatch(
    /rewrite +n +Agent\n\n1 commit would leave the branch: Two\.\nEffects outside the worktree stay/,
  )

  await world.json('restore', id, target, '--only', 'files')
  await world.reply(id, [])
  expect([read(worktree, 'n'), world.model.said('assistant')]).toEqual(['1', expect.arrayContaining(['Two'])])
  expect(world.model.said('user').at(-1)).toMatch(/^\[The user restored the files .* which changed n\./)

  await world.json('restore', id, (await world.json('checkpoints', id))[0].id, '--only', 'conversation')
  await world.reply(id, [])
  expect([read(worktree, 'n'), world.model.said('user')]).toEqual([
    '1',
    [expect.stringMatching(/^\[The user rewound .*: n\.\]\n\nMessage 4$/)],
  ])
})

test('an earlier message is edited and sent again from its checkpoint', async ({ world }) => {
  const { id, worktree } = await world.session(world.repository(), [create('a', 'a')])
  await world.reply(id, [create('wrong', 'x')])
  const { client } = await world.api()
  const checkpointId = (await world.json('checkpoints', id))[2].id
  await expect(
    client.checkpoints.resend({ id, checkpointId, text: 'x'.repeat(2 ** 20 + 1) }),
  ).rejects.toMatchObject({ code: 'message-too-long' })
  expect(existsSync(join(worktree, 'wrong'))).toBe(true)
  world.model.script('Better', [create('right', 'x')])
  await client.checkpoints.resend({ id, checkpointId, text: 'Better' })
  expect([(await world.settled(id)).turn, world.model.said('user')]).toEqual([2, ['Task 1', 'Better']])
  expect(readdirSync(worktree).sort()).toEqual(['.git', 'README.md', 'a', 'right'])
})

test('a fork has the files, commits, review and conversation of its checkpoint, and outlives its parent', async ({
  world,
}) => {
  const repository = world.repository()
  const parent = await world.session(repository, [
    run('echo a > a; git add a; git commit -qm A; echo b > b'),
    say('First'),
  ])
  await world.json('accept', parent.id, 'a')
  await world.reply(parent.id, [create('later', 'x'), say('Second')])
  const fork = await world.json('fork', parent.id, (await world.json('checkpoints', parent.id))[2].id)
  expect(fork).toMatchObject({ status: 'review', branch: 'coppice/task-1-fork', title: 'Task 1 (fork)' })
  expect(await world.json('changes', parent.id)).toHaveLength(3)
  await world.json('delete', parent.id, '--force')
  world.collectGarbage(repository)

  expect(await world.json('changes', fork.id)).toMatchObject([
    { path: 'a', pendingHunks: 0 },
    { path: 'b', pendingHunks: 1 },
  ])
  await world.reply(fork.id, [run('git log --format=%s; git status --short')])
  expect(world.model.results().at(-1)).toBe('A\nStart\n?? b\n[Exit status 0.]')
  expect(world.model.said('assistant').filter(Boolean)).toEqual(['First'])
  await world.json('restore', fork.id, (await world.json('checkpoints', fork.id))[0].id)
  expect(readdirSync(fork.worktree).sort()).toEqual(['.git', 'README.md'])
})

test('a fork names what its checkpoint did not cover', async ({ world }) => {
  const { id } = await world.session(world.repository({ '.gitignore': '.env\n*.log\n' }), [
    run('touch .env a.log a'),
  ])
  const { missing } = await world.json('fork', id, (await world.json('checkpoints', id)).at(-1).id)
  expect(missing).toMatchObject([{ kind: 'uncovered', subject: '.env' }])
})

test("a card's answer follows restore and redo", async ({ world }) => {
  const { id } = await world.session(world.repository(), [create('a.txt', 'a\n'), say('First.')])
  await world.reply(id, [create('b.txt', 'b\n'), say('Second.')])
  const [first, second] = (await world.json('checkpoints', id))
    .filter(({ kind }) => kind === 'message')
    .sort((a, b) => a.turn - b.turn)
  const answerAfter = async (...command) => {
    await world.json(...command)
    return (await world.settled(id)).answer
  }
  expect(await answerAfter('restore', id, second.id)).toBe('First.')
  expect(await answerAfter('redo', id)).toBe('Second.')
  expect(await answerAfter('restore', id, first.id)).toBeUndefined()
})

test("restore prints the queue that it empties, and the abandoned turn's messages never run", async ({
  world,
}) => {
  const { id } = await world.session(world.repository(), [create('a.txt', 'a\n'), held(say('Never said.'))], {
    detach: true,
  })
  await until('the edit', () => world.model.requests.length > 1)
  await (await world.api()).client.sessions.send({ id, text: 'Then delete it' })
  const [first] = await world.json('checkpoints', id)
  expect((await world.cli('restore', id, first.id)).stdout).toMatch(/not sent:\s+Then delete it/)
  expect((await world.reply(id, [say('Afresh.')])).queue).toEqual([])
  expect(world.model.heard()).not.toContain('Then delete it')
})
