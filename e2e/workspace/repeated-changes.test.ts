import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { numbered } from '../support/numbered.ts'
import { run } from '../support/scripted-model.ts'
import { read, root } from '../support/world.ts'

test('a group is decided once, and takes no hunk that does anything else', async ({ world }) => {
  const repository = world.repository({
    'a.js': numbered({ 3: 'sleep(1)', 9: 'sleep(sleep)', 20: 'sleep(2)' }),
    'b.js': numbered({ 5: 'await sleep(3)' }, '\r\n'),
    'c.test.js': "it('waits', sleep)\n",
  })
  const { id, worktree } = await world.session(repository, [
    run("sed -i 's/sleep/delay/g; s/(2)/(0)/; s/^it/it.skip/' *.js"),
  ])
  const [a, b, c] = await world.json('changes', id)
  const group = { id: a.groups[0].id, kind: 'substitution', from: 'sleep', to: 'delay' }
  expect([a.groups, b.groups, c.groups]).toEqual([
    [{ ...group, hunks: [1, 2] }],
    [{ ...group, hunks: [1] }],
    undefined,
  ])
  expect([a.flags, c.flags]).toEqual([undefined, [{ kind: 'test-skipped', line: 1 }]])
  expect((await world.cli('changes', id)).stdout).toMatch(/Skips a test.*3 hunks {2}sleep → delay/s)

  await world.json('reject', id, '--group', group.id)
  expect(read(worktree, 'a.js')).toBe(numbered({ 3: 'sleep(1)', 9: 'sleep(sleep)', 20: 'delay(0)' }))
  expect(read(worktree, 'b.js')).toBe(read(repository, 'b.js'))
  await world.json('undo', id)
  const left = await world.json('accept', id, '--group', group.id)
  expect(left.map(({ pendingHunks }) => pendingHunks)).toEqual([1, 0, 1])
  expect((await world.attempt('accept', id, '--group', group.id)).json.error.code).toBe('group-not-found')

  const { client } = await world.api()
  expect(await client.review.flags({ id })).toEqual(['test-skipped'])
  await world.json('accept', id, 'c.test.js')
  expect(await client.review.flags({ id })).toEqual([])
})

test('indentation forms a group, except inside a string or where the language reads it', async ({
  world,
}) => {
  const repository = world.repository({
    'a.js': 'one()\n',
    'b.go': 'two()\n',
    'c.js': 'const text = `\nthree\n`\n',
    'd.py': 'four()\n',
  })
  const { id } = await world.session(repository, [run("sed -i -E 's/^(one|two|three|four)/  &/' *.*")])
  const kinds = (await world.json('changes', id)).map(({ groups }) => groups?.[0].kind)
  expect(kinds).toEqual(['whitespace', 'whitespace', undefined, undefined])
})

test('the patch that `diff` prints makes the same bytes in the checkout', async ({ world }) => {
  const repository = world.repository({ 'dos.txt': 'a\r\n', 'old.txt': numbered() })
  const { id, worktree } = await world.session(repository, [
    run("printf 'caf\\351\\033[1m\\r\\n' >> dos.txt; printf '\\0\\1' > new.bin; mv old.txt moved.txt"),
  ])
  const input = execFileSync(process.execPath, [join(root, 'dist/node/cli.js'), 'diff', id], {
    env: world.env,
  })
  execFileSync('git', ['apply'], { cwd: repository, env: world.env, input, stdio: 'pipe' })
  for (const name of ['dos.txt', 'new.bin', 'moved.txt'])
    expect(readFileSync(join(repository, name))).toEqual(readFileSync(join(worktree, name)))
  expect((await world.json('diff', id)).patch).toContain('rename to moved.txt')
})
