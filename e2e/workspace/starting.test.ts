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

test('a sparse checkout stays sparse, and what it leaves out is never deleted or out of date', async ({
  world,
}) => {
  const repository = world.repository(monorepo)
  const full = join(world.home, 'full')
  world.git(repository, 'sparse-checkout', 'set', 'apps/web')
  const { id, worktree } = await world.session(repository, [
    run('git status --short; echo 2 > apps/web/main.js; git commit -qam Two'),
  ])
  expect(world.model.results()).toEqual([expect.not.stringContaining('docs')])
  expect([readdirSync(worktree).sort(), readdirSync(join(worktree, 'apps'))]).toEqual([
    ['.git', 'AGENTS.md', 'apps'],
    ['web'],
  ])
  expect(world.git(worktree, 'status', '--short')).toBe('')

  world.git(repository, 'worktree', 'add', '-q', '-b', 'docs', full)
  world.git(full, 'sparse-checkout', 'disable')
  world.commit(full, { 'docs/guide.md': 'Newer\n', 'docs/more.md': 'More\n' }, 'Docs')
  world.git(repository, 'merge', '-q', 'docs')
  await world.reply(id, [run('git rebase main')])
  expect((await world.json('changes', id)).map(({ path }) => path)).toEqual(['apps/web/main.js'])
  await world.json('merge', id)
  expect(world.git(repository, 'diff', '--name-only', 'docs', 'main')).toBe('apps/web/main.js')

  const inFolder = await world.session(repository, [], { folder: 'apps/api' })
  expect(readdirSync(join(inFolder.worktree, 'apps'))).toEqual(['api', 'web'])
  expect(world.git(repository, 'sparse-checkout', 'list')).toBe('apps/web')
  expect((await world.session(repository, [], { inCheckout: true })).changes.files).toBe(0)
})

test('widening or narrowing a sparse session changes no file, and a deletion in the new part counts', async ({
  world,
}) => {
  const repository = world.repository({ 'a/1': '1\n', 'b/2': '2\n', 'b/3': '3\n' })
  world.git(repository, 'sparse-checkout', 'set', 'a')
  const { id, worktree } = await world.session(repository, [run('git sparse-checkout set b; rm b/2')])
  const changes = async () => (await world.json('changes', id)).map(({ status, path }) => `${status} ${path}`)
  expect(await changes()).toEqual(['deleted b/2'])
  await world.stopHost()
  expect(await changes()).toEqual(['deleted b/2'])
  await world.json('restore', id, (await world.json('checkpoints', id))[0].id)
  expect([await changes(), read(worktree, 'b/2'), read(worktree, 'b/3')]).toEqual([[], '2\n', '3\n'])
  await world.reply(id, [run('git sparse-checkout disable; rm a/1')])
  expect(await changes()).toEqual(['deleted a/1'])
})
