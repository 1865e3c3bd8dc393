import { existsSync, readdirSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { failure } from '../support/landing.ts'
import { create, readFile, run } from '../support/scripted-model.ts'
import { read } from '../support/world.ts'

async function cloned(world, files) {
  const upstream = world.repository(files, 'upstream')
  const { path } = await world.json('clone', `file://${upstream}`, join(world.home, 'code/mine'))
  return { upstream, repository: path }
}

test('a repository is added by its address, whole or not at all', async ({ world }) => {
  const { upstream, repository } = await cloned(world)
  expect(read(repository, 'README.md')).toBe('# Project\n')
  expect(await failure(world, 'run', 'Work', '--repo', repository)).toMatchObject({
    code: 'repository-untrusted',
  })
  for (const [url, code] of [
    [`file://${upstream}`, 'folder-in-use'],
    [`file://${upstream}-not`, 'clone-failed'],
    ['ext::sh', 'invalid-input'],
  ])
    expect(await failure(world, 'clone', url)).toMatchObject({ code })
  expect(readdirSync(join(world.home, 'code')).sort()).toEqual(['mine', 'upstream'])
})

test('a session starts from the newest, and leaves the branch where it is', async ({ world }) => {
  const { upstream, repository } = await cloned(world)
  const newest = world.commit(upstream, { news: 'x\n' }, 'News')
  const session = await world.session(repository, [create('a', 'a\n')])
  expect([session.baseRef, session.baseCommit, session.changes.files]).toEqual(['origin/main', newest, 1])
  expect(world.git(repository, 'log', '--format=%s')).toBe('Start')

  world.commit(repository, { own: 'x\n' }, 'Own')
  const diverged = await world.session(repository, [])
  expect([diverged.baseRef, existsSync(join(diverged.worktree, 'own'))]).toEqual(['main', true])
  expect(await world.events(diverged.id, 'base.fetched')).toMatchObject([
    { text: expect.stringContaining('1 commit behind origin/main') },
  ])
})

test("a branch that tracks nothing is behind origin's, unless it is a session's", async ({ world }) => {
  const { upstream, repository } = await cloned(world)
  const { repositoryId, branch } = await world.session(repository, [])
  world.commit(upstream, { news: 'x\n' }, 'News')
  for (const name of ['topic', branch]) world.git(upstream, 'branch', name)
  world.git(repository, 'branch', 'topic')
  world.git(repository, 'branch', '--unset-upstream')
  world.git(repository, 'fetch', '-q')
  const { repositories } = (await world.api()).client
  const lags = await Promise.all(
    ['main', 'topic', branch].map((branch) => repositories.upstream({ repositoryId, branch })),
  )
  expect(lags.map(({ lag }) => lag?.upstream)).toEqual(['origin/main', 'origin/topic', undefined])
})

test('a remote that never answers does not keep a session from starting', async ({ world }) => {
  const { repository } = await cloned(world)
  const sockets = []
  const silent = createServer((socket) => sockets.push(socket.on('error', () => {}))).listen(0, '127.0.0.1')
  world.onDispose(() => silent.close() && sockets.map((socket) => socket.destroy()))
  await new Promise((resolve) => silent.once('listening', resolve))
  world.git(repository, 'remote', 'set-url', 'origin', `http://127.0.0.1:${silent.address().port}/x.git`)
  expect(await world.session(repository, [])).toMatchObject({ status: 'review', baseRef: 'main' })
  expect(sockets).toHaveLength(1)
})

test('starting from a session takes its present files, as its base or still pending', async ({ world }) => {
  const repository = world.repository()
  const { branch } = await world.session(repository, [create('a', 'a\n')])
  const start = (...more) => world.json('run', 'Go on', '--repo', repository, '--base', branch, ...more)
  const stacked = await start()
  expect([read(stacked.worktree, 'a'), await world.json('changes', stacked.id)]).toEqual(['a\n', []])
  expect(await world.json('changes', (await start('--carry')).id)).toMatchObject([
    { path: 'a', pendingHunks: 1 },
  ])
  expect(await world.json('changes', (await start('--no-carry')).id)).toEqual([])
})

test('the teardown command runs in the sandbox before archive and delete, and its failure is told', async ({
  world,
}) => {
  const repository = world.repository({ 'README.md': '', '.gitignore': 'down\n' })
  const outside = join(world.home, 'outside')
  world.settings({ 'coppice.teardownCommand': `echo $PORT > down; echo x > ${outside}; echo Stuck; exit 3` })
  const { id, port, worktree } = await world.session(repository, [])
  expect((await world.cli('archive', id)).stderr).toContain(
    'The teardown command failed. It ended with status 3. Stuck',
  )
  await world.json('unarchive', id)
  expect([read(worktree, 'down'), existsSync(outside)]).toEqual([`${port}\n`, false])

  let calls = 0
  const server = createServer((socket) => socket.end(`${++calls}`)).listen(0, '127.0.0.1')
  world.onDispose(() => server.close())
  await new Promise((resolve) => server.once('listening', resolve))
  await world.json('allow', id, 'port', `${server.address().port}`)
  world.settings({ 'coppice.teardownCommand': `bash -c 'cat < /dev/tcp/127.0.0.1/${server.address().port}'` })
  await world.json('delete', id, '--force')
  expect(calls).toBe(1)
})

const monorepo = {
  'AGENTS.md': 'Root rule.\n',
  'apps/web/AGENTS.md': 'Web rule.\n',
  'apps/web/.github/instructions/js.instructions.md': '---\napplyTo: "**/*.js"\n---\nScript rule.\n',
  'apps/web/main.js': '1\n',
  'apps/api/AGENTS.md': 'Api rule.\n',
  'docs/guide.md': 'Guide\n',
}

test('in a subfolder, commands start there and its instructions apply', async ({ world }) => {
  const repository = world.repository(monorepo)
  world.settings({ 'coppice.setupCommand': 'test -d docs' })
  world.model.script('Work', [run('pwd'), readFile('apps/web/main.js')])
  const { worktree, folder, missing } = await world.json(
    'run',
    'Work',
    '--folder',
    'apps/web/',
    '--repo',
    repository,
    '--trust',
  )
  expect([folder, missing, world.model.results()[0].split('\n')[0].trim()]).toEqual([
    'apps/web',
    [],
    join(worktree, 'apps/web'),
  ])
  expect(world.model.heard().match(/[A-Z]\w+ rule\./g)).toEqual(['Root rule.', 'Web rule.', 'Script rule.'])
  for (const bad of ['../x', 'nowhere', 'AGENTS.md'])
    expect(await failure(world, 'run', 'Work', '--folder', bad, '--repo', repository)).toMatchObject({
      code: 'folder-not-found',
    })
})
