import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { run } from '../support/scripted-model.ts'
import { write } from '../support/world.ts'

const outputs = (world) => world.model.results().map((text) => text.replace(/\s*\[Exit status 0\.\]$/, ''))

function cloned(world, ...options) {
  const upstream = world.repository({ 'notes.txt': 'first\n' }, 'upstream')
  world.commit(upstream, { 'notes.txt': 'first\nsecond\n' }, 'Second')
  for (const key of ['allowFilter', 'allowAnySHA1InWant'])
    world.git(upstream, 'config', `uploadpack.${key}`, 'true')
  world.git(world.home, 'clone', '-q', ...options, `file://${upstream}`, 'code/project')
  return { upstream, repository: join(world.home, 'code/project') }
}

test.for([[[]], [['--filter=blob:none']], [['--depth=1']]])(
  'git fetch brings new commits into a clone made with %j, and moves no branch of the user',
  async ([options], { world }) => {
    const { upstream, repository } = cloned(world, ...options)
    const before = world.git(repository, 'for-each-ref', 'refs/heads/main', 'refs/tags')
    const { id, branch } = await world.session(repository, [])
    const tip = world.commit(upstream, { 'new.txt': 'theirs\n' }, 'Theirs')
    world.git(upstream, 'tag', 'v2')
    world.git(upstream, 'switch', '-qc', 'topic')
    world.commit(upstream, { 'topic.txt': 'topic\n' }, 'Topic')
    await world.reply(id, [
      run(
        'git fetch -q && git merge -q origin/main && cat new.txt && git show origin/topic:topic.txt && git tag',
      ),
    ])
    expect(outputs(world)).toEqual(['theirs\ntopic\nv2'])
    expect(world.git(repository, 'rev-parse', 'origin/main', branch)).toBe(`${tip}\n${tip}`)
    expect(world.git(repository, 'for-each-ref', 'refs/heads/main', 'refs/tags')).toBe(before)
  },
)

test('git blame reads old versions in a blobless clone', async ({ world }) => {
  const { repository } = cloned(world, '--filter=blob:none')
  await world.session(repository, [
    run('git blame --line-porcelain notes.txt 2>&1 | grep "^summary\\|fatal"'),
  ])
  expect(outputs(world)).toEqual(['summary Start\nsummary Second'])
})

test('a fetch that fails says why, and a push says how work leaves a session', async ({ world }) => {
  const { upstream, repository } = cloned(world)
  const before = world.git(upstream, 'for-each-ref')
  world.git(repository, 'remote', 'add', 'gone', join(world.home, 'absent'))
  await world.session(repository, [run('git fetch gone'), run('git push origin HEAD:main HEAD:other')])
  expect(outputs(world)).toEqual([
    expect.stringMatching(/does not appear to be a git repository.*Exit status [1-9]/s),
    expect.stringMatching(/the user opens a pull request.*Exit status [1-9]/s),
  ])
  expect(world.git(upstream, 'for-each-ref')).toBe(before)
})

test('a required filter works though its program and its key are hidden', async ({ world }) => {
  const repository = world.repository({ '.gitattributes': '*.secret filter=crypt\n' })
  write(world.home, { 'private/crypt': '#!/bin/sh\ntr a-z "$(cat .git/key)"\n' })
  write(repository, { '.git/key': 'n-za-m' })
  for (const [key, value] of Object.entries({
    clean: '~/private/crypt',
    smudge: '~/private/crypt',
    required: 'true',
  }))
    world.git(repository, 'config', `filter.crypt.${key}`, value)
  world.commit(repository, { "it's a.secret": 'plain\n' }, 'Secret')
  const { branch } = await world.session(repository, [
    run('echo more >> *.secret && git commit -qam More && git checkout -q HEAD~ -- . && cat *.secret'),
  ])
  expect(outputs(world)).toEqual(['plain'])
  expect(world.git(repository, 'cat-file', 'blob', `${branch}:it's a.secret`)).toBe('cynva\nzber')
})
