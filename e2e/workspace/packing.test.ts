import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { globSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { create, run } from '../support/scripted-model.ts'
import { read, until } from '../support/world.ts'

const noise = (bytes) =>
  createHash('shake128', { outputLength: bytes }).digest('base64').replace(/.{76}/g, '$&\n')

test("a packed store holds a file's versions as differences, restores them, and gives up a deleted session's", async ({
  world,
}) => {
  const data = `${noise(1_500_000)}\n`
  const repository = world.repository({ 'data.txt': data })
  const other = await world.session(repository, [
    create('secret', 'only here\n'),
    run('for n in $(seq 300); do echo many $n > file$n; done'),
  ])
  const { id, worktree } = await world.session(
    repository,
    [1, 2, 3, 4, 5].map((line) => run(`echo ${line} >> data.txt`)),
  )
  const [store] = globSync(join(world.data, 'checkpoints/*'))
  const bytesIn = (pattern) =>
    globSync(join(store, pattern)).reduce(
      (sum, file) => sum + (statSync(file, { throwIfNoEntry: false })?.size ?? 0),
      0,
    )
  await until(
    'the packing',
    () => bytesIn('objects/*/*') < 2 * data.length && bytesIn('objects/pack/*') > 10 ** 6,
  )

  const stored = () =>
    `${execFileSync('git', ['cat-file', '--batch-all-objects', '--batch'], { cwd: store, env: world.env, maxBuffer: 2 ** 26 })}`
  const texts = ['only here\n', 'many 300\n']
  expect(texts.map((text) => stored().includes(text))).toEqual([true, true])
  await world.json('delete', other.id, '--force')
  expect(texts.map((text) => stored().includes(text))).toEqual([false, false])
  await world.json('restore', id, (await world.json('checkpoints', id))[2].id)
  expect(read(worktree, 'data.txt') === `${data}1\n2\n`).toBe(true)
})
