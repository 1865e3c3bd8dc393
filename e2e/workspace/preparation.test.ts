import { existsSync, readFileSync, readlinkSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { withSubmodule } from '../support/landing.ts'
import { serve } from '../support/loopback.ts'
import { create, edit, run } from '../support/scripted-model.ts'
import { read, until, write } from '../support/world.ts'

const project = {
  '.gitignore': '.env\nnode_modules/\nconfig/\n',
  'test.sh': '#!/bin/sh\ncat .env\n',
  'app/index.js': '\n',
}
const local = {
  '.env': 'SECRET=1\n',
  'app/.env': 'APP=1\n',
  'node_modules/a/bin.js': '#!/bin/sh\n',
  'config/one.json': '1',
  'config/two.json': '2',
}
const subjects = ({ readiness }) => readiness.missing.map(({ subject }) => subject)

async function progressOf(world, id, label) {
  return until(label, async () => {
    const { preparing } = await world.get(id)
    return `${preparing?.label}: ${preparing?.detail}`.includes(label)
  })
}

test('an ignored .env is named as missing, copied on request, and from then on without asking', async ({
  world,
}) => {
  const repository = world.repository(project)
  write(repository, local)
  const first = await world.session(repository, [run('./test.sh')])
  expect([subjects(first), world.model.results()[0]]).toEqual([
    ['.env', 'app/.env', 'node_modules'],
    expect.stringContaining('No such file'),
  ])
  expect((await world.cli('show', first.id)).stdout).toMatch(/Missing +\.env: Your checkout has it/)
  const { client } = await world.api()
  expect(
    subjects((await client.worktrees.copy({ id: first.id, path: '.env', always: true })).workspace),
  ).toEqual(['app/.env', 'node_modules'])
  expect(read(first.worktree, '.env')).toBe('SECRET=1\n')
  await world.session(repository, [run('./test.sh')])
  expect([world.model.results(), world.git(repository, 'status', '--short')]).toEqual([
    ['SECRET=1\n[Exit status 0.]'],
    '',
  ])
})

test("the repository's own settings copy files and folders, as copies, but none that the branch would commit", async ({
  world,
}) => {
  const repository = world.repository(project)
  const included = ['.env', 'node_modules/**', 'config/one.json', 'late.key', 'test.sh']
  write(repository, {
    ...local,
    'late.key': 'k',
    '.gitignore': `${project['.gitignore']}late.key\n`,
    '.vscode/settings.json': `\uFEFF{ // ours\r\n"editor.tabSize": 2, "git.worktreeIncludeFiles": ${JSON.stringify(included)}, }`,
  })
  symlinkSync('a/bin.js', join(repository, 'node_modules/link'))
  const session = await world.session(repository, [
    run('node_modules/link && echo changed > node_modules/a/bin.js'),
  ])
  const { worktree, id, readiness } = session
  expect([readiness.done, readiness.missing]).toEqual([
    ['copied .env, app/.env, node_modules and 1 more'],
    [expect.objectContaining({ subject: 'late.key', reason: expect.stringContaining('does not ignore it') })],
  ])
  expect([
    read(worktree, 'config/one.json'),
    existsSync(join(worktree, 'config/two.json')),
    readlinkSync(join(worktree, 'node_modules/link')),
  ]).toEqual(['1', false, 'a/bin.js'])
  expect([read(worktree, 'node_modules/a/bin.js'), read(repository, 'node_modules/a/bin.js')]).toEqual([
    'changed\n',
    '#!/bin/sh\n',
  ])
  expect(await world.json('changes', id)).toEqual([])

  write(repository, { '.vscode/settings.json': '{\n"git.worktreeIncludeFiles": ".env, .npmrc" }' })
  expect((await world.session(repository, [])).readiness.missing[0]).toMatchObject({
    kind: 'settings',
    reason: expect.stringMatching(/^Line 2: git.worktreeIncludeFiles/),
  })
})

test("the setup command runs in the sandbox with progress, can be skipped and run again, and is never the worktree's", async ({
  world,
}) => {
  write(world.home, { secret: 'x' })
  const repository = world.repository()
  const setup = (command) =>
    world.settings({ 'coppice.repositories': { [repository]: { 'coppice.setupCommand': command } } })
  setup('echo installing; sleep 600')
  const { id, worktree } = await world.session(
    repository,
    [run(`mkdir .vscode; echo '{ "coppice.setupCommand": "touch sly" }' > .vscode/settings.json`)],
    { detach: true },
  )
  await progressOf(world, id, 'Running echo installing; sleep 600: installing')
  const { client } = await world.api()
  await client.worktrees.skip({ id })
  expect((await world.settled(id)).readiness.missing).toMatchObject([{ kind: 'setup', reason: 'Skipped.' }])

  const again = async () => (await client.worktrees.prepare({ id })) && (await world.settled(id)).readiness
  setup('cat ~/secret')
  expect((await again()).missing).toMatchObject([
    {
      reason: `It ended with status 1. The sandbox blocked: ${world.home}/secret (It is hidden from commands).`,
      detail: expect.stringContaining('No such file'),
    },
  ])
  setup('cat ~/secret || true')
  expect((await again()).missing).toEqual([])
  expect((await world.events(id, 'sandbox.blocked')).at(-1)).toMatchObject({
    from: 'Running `cat ~/secret || true`',
    blocked: [{ permit: { kind: 'file', path: `${world.home}/secret` } }],
  })
  setup('echo 1 > made.txt')
  expect(await again()).toEqual({ done: ['ran `echo 1 > made.txt`'], missing: [] })
  expect((await client.review.diff({ id, path: 'made.txt' })).hunks[0].by).toEqual([
    { author: 'script', turn: 1 },
  ])
  setup(undefined)
  await again()
  expect([existsSync(join(worktree, 'sly')), world.model.requests.length]).toEqual([false, 2])
})

test("a submodule's files are in the worktree, nested ones too, stay through an archive, and are restored", async ({
  world,
}) => {
  const { repository } = withSubmodule(world)
  const config = read(repository, '.git/config')
  const { id, worktree, readiness } = await world.session(repository, [
    run(
      "cd 'vendor/my lib'; cat lib.txt deep/deep.txt; echo edit > lib.txt; cd ../..; git status --short; touch a",
    ),
  ])
  expect([readiness, world.model.results()[0]]).toEqual([
    { done: ['1 submodule'], missing: [] },
    expect.stringMatching(/^library\ndeep\n [Mm] "vendor\/my lib"\n/),
  ])
  const { client } = await world.api()
  expect(await client.review.changes({ id })).toMatchObject({
    uncovered: [],
    inSubmodules: [{ path: 'vendor/my lib/lib.txt' }],
  })
  await world.json('archive', id)
  await world.json('unarchive', id)
  expect(read(worktree, 'vendor/my lib/lib.txt')).toBe('edit\n')
  await world.json('restore', id, (await world.json('checkpoints', id))[0].id)
  expect([
    read(worktree, 'vendor/my lib/lib.txt'),
    await world.json('changes', id),
    read(repository, '.git/config'),
  ]).toEqual(['library\n', [], config])
})

test('a submodule that has to be fetched shows progress and can be skipped, then tried again', async ({
  world,
}) => {
  const { repository } = withSubmodule(world)
  world.git(repository, 'submodule', 'deinit', '-q', '-f', '--all')
  const silent = await serve(() => {})
  world.onDispose(silent.close)
  world.git(repository, 'config', 'submodule.vendor/my lib.url', `${silent.url}/library.git`)
  const { id, worktree } = await world.session(repository, [], { detach: true })
  await progressOf(world, id, 'Filling the submodule vendor/my lib')
  const { client } = await world.api()
  await client.worktrees.skip({ id })
  expect(await world.settled(id)).toMatchObject({
    status: 'review',
    readiness: { missing: [{ kind: 'submodule', subject: 'vendor/my lib', reason: 'Skipped.' }] },
  })
  await until('the fetch to end', () => !world.processes().some((line) => line.includes(silent.url)))
  world.git(repository, 'config', '--remove-section', 'submodule.vendor/my lib')
  world.git(repository, 'config', '--global', 'protocol.file.allow', 'always')
  await client.worktrees.prepare({ id })
  expect([subjects(await world.settled(id)), read(worktree, 'vendor/my lib/deep/deep.txt')]).toEqual([
    [],
    'deep\n',
  ])
})

test("a submodule that the base moves is not shown as the session's change", async ({ world }) => {
  const { repository } = withSubmodule(world)
  const { id } = await world.session(repository, [])
  world.commit(join(repository, 'vendor/my lib'), { 'lib.txt': 'newer\n' }, 'Newer')
  world.commit(repository, { 'b.txt': 'b\n' }, 'Bump')
  await world.reply(id, [run('git merge -q main')])
  expect([world.model.results()[0], await world.json('changes', id)]).toEqual(['[Exit status 0.]', []])
})

test('Git LFS content is fetched from the remote, and named as missing when it cannot be', async ({
  world,
}) => {
  world.installLfs()
  const origin = world.repository(
    { '.gitattributes': '*.bin filter=lfs -text\n', 'a.bin': 'content' },
    'origin',
  )
  const repository = join(world.home, 'clone')
  world.env.GIT_LFS_SKIP_SMUDGE = '1'
  world.git(world.home, 'clone', '-q', `file://${origin}`, repository)
  delete world.env.GIT_LFS_SKIP_SMUDGE
  world.git(repository, 'remote', 'set-url', 'origin', `file://${origin}-gone`)
  const session = await world.session(repository, [edit('a.bin', 'size', 'x')])
  expect([subjects(session), world.model.results()[0]]).toEqual([
    ['Git LFS content of a.bin'],
    expect.stringContaining('only a Git LFS pointer'),
  ])
  world.git(repository, 'remote', 'set-url', 'origin', `file://${origin}`)
  await (await world.api()).client.worktrees.prepare({ id: session.id })
  expect([
    subjects(await world.settled(session.id)),
    read(session.worktree, 'a.bin'),
    await world.json('changes', session.id),
  ]).toEqual([[], 'content', []])
})

test("uncommitted changes are carried over as the user's own, and stay in the checkout", async ({
  world,
}) => {
  const repository = world.repository({ 'a.txt': 'a\n', 'gone.txt': 'g\n', 'staged.txt': 's\n' })
  world.git(repository, 'branch', 'older')
  world.commit(repository, { 'b.txt': 'b\n' }, 'Second')
  write(repository, { 'a.txt': 'mine\r\n', 'staged.txt': 'staged\n', 'new/file.txt': 'new\n' })
  rmSync(join(repository, 'gone.txt'))
  world.git(repository, 'add', 'staged.txt')
  const checkout = () => [
    readFileSync(join(repository, '.git/index')),
    read(repository, 'a.txt'),
    world.git(repository, 'stash', 'list'),
  ]
  const before = checkout()
  world.model.script('Go on', [create('agent.txt', 'x')])
  const command = ['run', 'Go on', '--repo', repository, '--trust', '--carry']
  const { id, worktree } = await world.json(...command)
  expect((await world.json('reject', id)).map(({ status, path }) => `${status} ${path}`)).toEqual([
    'modified a.txt',
    'deleted gone.txt',
    'added new/file.txt',
    'modified staged.txt',
  ])
  expect([read(worktree, 'a.txt'), checkout()]).toEqual(['mine\r\n', before])
  expect((await world.attempt(...command, '--base', 'older')).json.error.code).toBe('carry-mismatch')
})

test("a session starts from a branch that is checked out elsewhere, such as another session's", async ({
  world,
}) => {
  const repository = world.repository()
  const first = await world.session(repository, [
    run('echo 1 > one; git add one; git commit -qm One; echo 2 > two; rm README.md'),
  ])
  const look = [run('ls -1; git log -1 --format=%s')]
  const second = await world.session(repository, look, { base: first.branch, carry: false })
  expect([world.model.results()[0], await world.json('changes', second.id)]).toEqual([
    'README.md\none\nOne\n[Exit status 0.]',
    [],
  ])
  await world.session(repository, look, { base: first.branch, carry: true })
  expect(world.model.results()[0]).toBe('one\ntwo\nOne\n[Exit status 0.]')
  const stacked = await world.session(repository, look, { base: first.branch })
  expect([world.model.results()[0], await world.json('changes', stacked.id)]).toEqual([
    'one\ntwo\nUncommitted work of the session below\n[Exit status 0.]',
    [],
  ])
})

test('branches follow the pattern, and one that git would refuse is named', async ({ world }) => {
  const repository = world.repository()
  world.settings({ 'coppice.branchPattern': '{user}/{date}/{name}' })
  const branchOfNext = async () => (await world.session(repository, [], { task: 'Fix it' })).branch
  expect([await branchOfNext(), await branchOfNext()]).toEqual([
    expect.stringMatching(/^user\/\d{4}-\d\d-\d\d\/fix-it$/),
    expect.stringMatching(/\/fix-it-2$/),
  ])
  const { client } = await world.api()
  const { id: repositoryId } = await client.repositories.add({ path: repository })
  const set = (branchPattern) =>
    client.repositories.setWorktreeSettings({
      repositoryId,
      branchPattern,
      includeFiles: [],
      setupCommand: '',
    })
  for (const bad of ['a b/{name}', '{nmae}', '-{name}', 'a//{name}', '{name}.lock', ''])
    await expect(set(bad)).rejects.toThrow('A branch pattern is')
  await set('main')
  expect(await branchOfNext()).toBe('main-2')
})

test('two sessions each serve on their $PORT, and the user can open each', async ({ world }) => {
  const repository = world.repository()
  const serveOnPort = (word) => [
    run(
      `node -e "require('http').createServer((_, reply) => reply.end('${word}'.repeat(1e5))).listen(process.env.PORT)"`,
      { isBackground: true },
    ),
  ]
  const [one, two] = await Promise.all(
    ['one', 'two'].map((task) => world.session(repository, serveOnPort(task), { task })),
  )
  const urls = await Promise.all(
    [one, two].map(({ id }) => until('the server', async () => (await world.attempt('url', id)).json.url)),
  )
  expect(urls).toEqual([one, two].map(({ port }) => `http://127.0.0.1:${port}/`))
  expect(await Promise.all(urls.map(async (url) => (await fetch(url)).text()))).toEqual([
    'one'.repeat(1e5),
    'two'.repeat(1e5),
  ])
  await world.json('stop', one.id)
  expect((await world.attempt('url', one.id)).json.error.code).toBe('nothing-served')
  await expect(fetch(urls[0])).rejects.toThrow()
})

test("the worktree opens in the user's editor, terminal or file manager, and a missing program is named", async ({
  world,
}) => {
  const recorder = '#!/bin/sh\necho "$(basename "$0") $PWD $*" >> ~/opened\n'
  write(world.home, { 'bin/code': recorder, 'bin/x-terminal-emulator': recorder, 'bin/xdg-open': recorder })
  world.env.PATH = `${world.home}/bin:${world.env.PATH}`
  world.env.SHELL = '/bin/false'
  const { id, worktree } = await world.session(world.repository({ a: 'a' }, 'my $(project)'), [])
  const { client } = await world.api()
  for (const opener of ['editor', 'terminal', 'files']) await client.worktrees.open({ id, with: opener })
  await until('all three', () => read(world.home, 'opened').split('\n').length > 3)
  expect(read(world.home, 'opened').split('\n').sort()).toEqual([
    '',
    `code ${worktree} ${worktree}`,
    `x-terminal-emulator ${worktree} `,
    `xdg-open ${worktree} ${worktree}`,
  ])
  world.settings({ 'coppice.openWith': { editor: ['no-such-editor', '{path}'] } })
  await expect(client.worktrees.open({ id, with: 'editor' })).rejects.toThrow('no-such-editor was not found')
})

test("a folder on PATH that has an editor's name does not hide the editor", async ({ world }) => {
  write(world.home, { 'first/code/notes': '', 'bin/code': '#!/bin/sh\necho "$1" > ~/opened\n' })
  world.env.PATH = `${world.home}/first:${world.home}/bin:${world.env.PATH}`
  world.env.SHELL = '/bin/false'
  const { id, worktree } = await world.session(world.repository(), [])
  const { client } = await world.api()
  await client.worktrees.open({ id, with: 'editor' })
  await until('the editor', () => existsSync(join(world.home, 'opened')) && read(world.home, 'opened'))
  expect(read(world.home, 'opened')).toBe(`${worktree}\n`)
})

test('a session starts while git is still making another worktree', async ({ world }) => {
  const repository = world.repository()
  const halfMade = {
    HEAD: `${'0'.repeat(40)}\n`,
    commondir: '../..\n',
    gitdir: `${world.home}/other/.git\n`,
    locked: 'initializing\n',
  }
  write(join(repository, '.git/worktrees/other'), halfMade)
  expect((await world.session(repository, [])).status).toBe('review')
})
