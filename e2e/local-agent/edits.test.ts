import { existsSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { call, create, edit, held, readFile, run } from '../support/scripted-model.ts'
import { read, write } from '../support/world.ts'

const several = (...edits) =>
  call('multi_replace_string_in_file', {
    replacements: edits.map(([filePath, oldString, newString]) => ({ filePath, oldString, newString })),
  })
const patch = (...lines) =>
  call('apply_patch', { input: ['*** Begin Patch', ...lines, '*** End Patch'].join('\n') })

test('several replacements are all made, or none is', async ({ world }) => {
  const { worktree } = await world.session(world.repository({ a: 'one\r\ntwo\r\n', b: 'three\n' }), [
    several(['a', 'one', 'lost'], ['b', 'four', '4']),
    several(['a', 'one', '1'], ['b', 'three', '3'], ['a', '1\ntwo', '1\n2']),
  ])
  expect(world.model.results()).toEqual([
    expect.stringMatching(/^Nothing was changed. Edit 2, of b: oldString is not/),
    'Edited a.\nEdited b.',
  ])
  expect([read(worktree, 'a'), read(worktree, 'b')]).toEqual(['1\r\n2\r\n', '3\n'])
})

test('a patch adds, changes, moves and deletes, as one checkpoint', async ({ world }) => {
  const { id, worktree } = await world.session(
    world.repository({ a: 'one\ntwo\n', 'run.sh': '#!/bin/sh\nold\n', gone: 'x\n' }),
    [
      patch('*** Delete File: gone', '*** Update File: run.sh', '*** Move to: a'),
      patch(
        '*** Add File: new/file',
        '+fresh',
        '*** Update File: a',
        ' one',
        '-two',
        '+2',
        '*** Update File: run.sh',
        '*** Move to: bin/run.sh',
        '-old',
        '+new',
        '*** Delete File: gone',
      ),
    ],
  )
  expect(world.model.results()[0]).toContain('already there')
  expect(['new/file', 'a', 'bin/run.sh'].map((path) => read(worktree, path))).toEqual([
    'fresh\n',
    'one\n2\n',
    '#!/bin/sh\nnew\n',
  ])
  expect(statSync(join(worktree, 'bin/run.sh')).mode & 0o100).toBe(0o100)
  expect(['gone', 'run.sh'].filter((path) => existsSync(join(worktree, path)))).toEqual([])
  expect((await world.json('checkpoints', id)).filter(({ by }) => by === 'agent')).toHaveLength(1)
})

test('every file of a call is judged before any is written', async ({ world }) => {
  const { id, worktree, approvals } = await world.session(
    world.repository({ a: 'one\n', 'package.json': '{}\n' }),
    [
      several(['a', 'one', '1'], ['package.json', '{}', '[]']),
      patch('*** Add File: b', '+b', '*** Update File: a', '*** Move to: .git/hooks/pre-commit'),
    ],
  )
  expect(approvals[0].request).toMatchObject({ path: 'package.json', diff: '-{}\n+[]' })
  await world.answer(id, false)
  expect(world.model.results()).toEqual([
    expect.stringContaining('denied'),
    expect.stringMatching(/Not allowed|not a directory/),
  ])
  expect([read(worktree, 'a'), await world.json('changes', id)]).toEqual(['one\n', []])
})

test('a failed edit shows the model the text that it nearly had', async ({ world }) => {
  await world.session(world.repository({ a: 'start\n\tif (ready) {\n\t\tlaunch(rocket)\n\t}\n' }), [
    edit('a', '  if (ready) {\n    launch(rocket)', 'x'),
    patch('*** Update File: a', ' if (ready) {', '-launch(boat)', '+x'),
  ])
  expect(world.model.results()).toEqual([
    expect.stringContaining(
      'only in white space, from line 2. Copy it exactly:\n\tif (ready) {\n\t\tlaunch(rocket)',
    ),
    expect.stringMatching(/Hunk 1 does not fit.*from line 2.*launch\(rocket\)/s),
  ])
})

test('a file that changed since it was read is not overwritten or deleted until it is read again', async ({
  world,
}) => {
  const { id, worktree } = await world.session(world.repository({ a: 'one\n', b: 'one\n' }), [
    readFile('a'),
    readFile('b'),
    create('a', 'two\n'),
    create('a', 'three\n'),
  ])
  expect(read(worktree, 'a')).toBe('three\n')
  write(worktree, { a: 'three\nmine\n' })
  await world.stopHost()
  await world.reply(id, [
    create('a', 'lost\n'),
    edit('a', 'three', '3'),
    call('delete_file', { filePath: 'a' }),
    run('echo more >> b'),
    patch('*** Add File: b', '+lost'),
  ])
  const refusal = expect.stringContaining('has changed since you read it, so nothing was written')
  expect(world.model.results().slice(4)).toEqual([
    refusal,
    expect.stringContaining('Other parts of a have changed'),
    refusal,
    expect.anything(),
    refusal,
  ])
  expect([read(worktree, 'a'), read(worktree, 'b')]).toEqual(['3\nmine\n', 'one\nmore\n'])
  await world.reply(id, [readFile('a'), create('a', 'kept mine\n')])
  expect(read(worktree, 'a')).toBe('kept mine\n')
})

test('nor is one that the user changes unnoticed, one read before a fork, or one of which only a line has been seen since', async ({
  world,
}) => {
  const late = held(create('new', 'lost\n'))
  const repository = world.repository({ a: 'one\ntwo\n' })
  const { id, worktree } = await world.session(repository, [readFile('a'), create('new', 'first\n'), late], {
    detach: true,
  })
  await late.reached
  write(worktree, { new: 'mine\n' })
  late.release()
  await world.settled(id)
  const fork = await world.json('fork', id, (await world.json('checkpoints', id)).at(-1).id)
  write(fork.worktree, { a: 'one\nmine\n' })
  await world.reply(fork.id, [create('a', 'lost\n')], { text: 'See #file:a:1' })
  expect([read(worktree, 'new'), read(fork.worktree, 'a')]).toEqual(['mine\n', 'one\nmine\n'])
})

test('a patch replaces a link and not its target, and one whose writing fails is taken back', async ({
  world,
}) => {
  const { worktree } = await world.session(world.repository({ keep: 'kept\n', gone: 'x\n' }), [
    run('ln -s keep link'),
    patch('*** Delete File: link', '*** Add File: link', '+own'),
    patch(
      '*** Delete File: gone',
      '*** Update File: keep',
      '-kept',
      '+lost',
      '*** Add File: x',
      '+x',
      '*** Add File: x/y',
      '+y',
    ),
  ])
  expect([
    ...['keep', 'link', 'gone'].map((path) => read(worktree, path)),
    existsSync(join(worktree, 'x')),
  ]).toEqual(['kept\n', 'own\n', 'x\n', false])
})
