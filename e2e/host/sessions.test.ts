import { renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { call, create, edit, held, run, say } from '../support/scripted-model.ts'
import { read, write } from '../support/world.ts'

describe('the Local loop', () => {
  test('reads, lists, searches, creates, edits and deletes', async ({ world }) => {
    const repository = world.repository({
      '.gitignore': 'built/\n',
      'src/a.ts': '\uFEFFconst Alpha = 1\r\nconst beta = 2\r\n',
      'src/b.js': 'alpha()\n',
      'old.txt': '',
    })
    const { id, worktree } = await world.session(repository, [
      create('built/deep/c.ts', 'alpha'),
      call('list_dir', {}),
      call('file_search', { query: '*.ts' }),
      call('grep_search', { query: 'alpha', includePattern: 'src/*.js' }),
      call('grep_search', { query: 'beta = \\d$', isRegexp: true, includePattern: null }),
      edit('src/a.ts', '= 1\nconst beta', '= $&\nconst gamma'),
      call('read_file', { filePath: 'src/a.ts', startLine: 2, endLine: 9 }),
      call('delete_file', { filePath: 'old.txt' }),
    ])
    expect(world.model.results().map((text) => text.trimEnd())).toEqual([
      'Created built/deep/c.ts.',
      '.gitignore\nbuilt/\nold.txt\nsrc/',
      'src/a.ts',
      'src/b.js:1:alpha()',
      'src/a.ts:2:const beta = 2',
      'Edited src/a.ts.',
      '2\tconst gamma = 2',
      'Deleted old.txt.',
    ])
    expect(read(worktree, 'src/a.ts')).toBe('\uFEFFconst Alpha = $&\r\nconst gamma = 2\r\n')
    expect((await world.json('changes', id)).map(({ path }) => path)).toEqual(['old.txt', 'src/a.ts'])
  })

  test('every bad call goes back to the model as an error, and the turn goes on', async ({ world }) => {
    const repository = world.repository({ 'twice.txt': 'x\nx\n', 'image.png': '\0\0', 'dir/file': '' })
    const mistakes = [
      [call('no_such_tool', {}), 'There is no tool named no_such_tool. The tools are: read_file,'],
      [call('create_file', '{"filePath": "cut off'), 'not a complete JSON object'],
      [call('create_file', { filePath: 7 }), 'content: Invalid input: expected string, received undefined'],
      [call('read_file', { filePath: 'missing.txt' }), 'no such file or directory'],
      [call('read_file', { filePath: 'dir' }), 'That is a folder'],
      [call('read_file', { filePath: 'image.png' }), 'binary'],
      [call('read_file', { filePath: 'twice.txt', startLine: 3 }), 'only 2 lines'],
      [call('read_file', { filePath: 'nul\0byte' }), 'null bytes'],
      [edit('twice.txt', 'x', 'y'), 'more than once'],
      [create('twice.txt/under', ''), 'not a directory'],
      [call('delete_file', { filePath: 'dir' }), 'directory'],
      [call('grep_search', { query: '(', isRegexp: true }), 'unclosed group'],
      [run('echo \0'), 'null bytes'],
      [run(`echo ${'x'.repeat(200_000)}`), 'could not be started'],
      [run('mkfifo pipe'), 'Exit status 0'],
      [call('read_file', { filePath: 'pipe' }), 'not a regular file'],
    ]
    const { id, status } = await world.session(
      repository,
      mistakes.map(([step]) => step),
    )
    expect(world.model.results()).toEqual(mistakes.map(([, error]) => expect.stringContaining(error)))
    expect([status, await world.json('changes', id)]).toEqual(['review', []])
  })

  test('asks before going past the step limit', async ({ world }) => {
    world.settings({ 'coppice.limits.stepsPerTurn': 2 })
    const { id, approvals } = await world.session(world.repository(), Array(9).fill(call('list_dir', {})))
    expect(approvals[0].request).toEqual({ kind: 'continue', steps: 2 })
    expect((await world.answer(id, true)).approvals[0].request.steps).toBe(4)
    expect([(await world.answer(id, false)).status, world.model.requests.length]).toEqual(['review', 4])
  })

  test('an empty or cut reply fails the turn rather than passing for an answer', async ({ world }) => {
    const repository = world.repository()
    expect((await world.session(repository, [say('')])).problem.code).toBe('model-reply-empty')
    const cut = await world.session(repository, [{ ...say('Half of'), finishReason: 'length' }])
    expect(cut.problem.code).toBe('model-reply-cut')
    expect((await world.json('retry', cut.id)).status).toBe('review')
    expect(world.model.said('user').at(-1)).toBe('Continue.')
  })
})

describe('queues', () => {
  test('messages sent during a turn wait for it, in order, and can be withdrawn', async ({ world }) => {
    const answer = held(say('First answer'))
    const { id } = await world.session(world.repository(), [answer], { detach: true })
    await answer.reached
    const { client } = await world.api()
    for (const text of ['second', 'never mind', 'third']) await client.sessions.send({ id, text })
    await client.sessions.withdraw({ id, messageId: (await world.get(id)).queue[1].id })
    answer.release()
    await world.settled(id)
    expect(world.model.said('user')).toEqual(['Task 1', 'second', 'third'])
  })

  test('sessions past the limit wait their turn', async ({ world }) => {
    world.settings({ 'coppice.limits.workingSessions': 1 })
    const repository = world.repository()
    const answer = held(say('Done.'))
    await world.session(repository, [answer], { detach: true })
    await answer.reached
    const second = await world.session(repository, [], { detach: true })
    const third = await world.session(repository, [], { detach: true })
    expect((await world.json('list')).map(({ status }) => status)).toEqual(['working', 'queued', 'queued'])
    expect((await world.json('stop', second.id)).status).toBe('interrupted')
    answer.release()
    expect((await world.settled(third.id)).status).toBe('review')
    expect((await world.json('retry', second.id)).status).toBe('review')
  })
})

describe('starting', () => {
  test('the same task six times at once gets six branches, and leaves the checkout as it was', async ({
    world,
  }) => {
    const repository = world.repository()
    world.git(repository, 'branch', 'coppice/fix-it-2')
    write(repository, { 'README.md': 'stashed\n', '.git/hooks/post-checkout': '#!/bin/sh\nexit 1\n' })
    world.git(repository, 'stash')
    write(repository, { 'staged.txt': 'staged\n' })
    world.git(repository, 'add', 'staged.txt')
    const checkout = () => [
      read(repository, '.git/index'),
      read(repository, '.git/config'),
      world.git(repository, 'stash', 'list'),
      read(repository, '.git/HEAD'),
    ]
    const before = checkout()
    await (await world.api()).client.repositories.add({ path: repository })
    const sessions = await Promise.all(
      Array.from({ length: 6 }, () => world.session(repository, [create('x', 'x')], { task: 'Fix it!' })),
    )
    expect(sessions.map(({ status, branch }) => `${status} ${branch}`).sort()).toEqual(
      ['', '-3', '-4', '-5', '-6', '-7'].map((suffix) => `review coppice/fix-it${suffix}`),
    )
    expect(checkout()).toEqual(before)
  })

  test('a linked worktree, a detached HEAD, SHA-256 and an awkward path all serve as a repository', async ({
    world,
  }) => {
    world.env.GIT_DEFAULT_HASH = 'sha256'
    const repository = world.repository(undefined, "my: [odd] 'répo' $x")
    world.env.GIT_DEFAULT_HASH = undefined
    const linked = join(world.home, 'linked: [x]')
    world.git(repository, 'worktree', 'add', '-q', '--detach', linked)
    const { id, branch } = await world.session(linked, [
      run('echo x > x && git add -A && git commit -qm Added'),
    ])
    expect(world.model.results()).toEqual(['[Exit status 0.]'])
    expect([
      world.git(repository, 'log', '-1', '--format=%s', branch),
      await world.json('changes', id),
    ]).toMatchObject(['Added', [{ path: 'x' }]])
  })

  test.for([
    [
      'a file where the worktrees go',
      'is a folder you can write to',
      (world) => write(world.data, { worktrees: '' }),
      (world) => rmSync(join(world.data, 'worktrees')),
    ],
    [
      'a filter that fails',
      'repair the git filter',
      (_, repository) =>
        write(repository, {
          '.git/config': `${read(repository, '.git/config')}[filter "x"]\nrequired\nsmudge = false\n`,
        }),
      (world, repository) => world.git(repository, 'config', '--remove-section', 'filter.x'),
    ],
  ])(
    'with %s, the failure names the fix, and a retry keeps the task',
    async ([, fix, spoil, restore], { world }) => {
      const repository = world.repository({ '.gitattributes': '*.md filter=x\n', 'README.md': 'text\n' })
      spoil(world, repository)
      const { id, problem } = await world.session(repository, [create('done.txt', 'done')])
      expect(problem).toMatchObject({ code: 'worktree-failed', message: expect.stringContaining(fix) })
      restore(world, repository)
      const { worktree } = await world.json('retry', id)
      expect(world.git(worktree, 'status', '--short')).toBe('?? done.txt')
    },
  )

  test('a worktree moved away is reported, and works again once it is back', async ({ world }) => {
    const { id, worktree } = await world.session(world.repository(), [create('x', 'x')])
    renameSync(worktree, `${worktree}.moved`)
    expect((await world.attempt('changes', id)).json.error).toMatchObject({
      code: 'worktree-missing',
      message: expect.stringContaining(worktree),
    })
    renameSync(`${worktree}.moved`, worktree)
    expect(await world.json('changes', id)).toHaveLength(1)
  })
})
