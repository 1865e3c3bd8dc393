import { existsSync, mkdirSync, readdirSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { call, create, edit, run } from '../support/scripted-model.ts'
import { FILE_SYSTEM } from '../support/system.ts'
import { read, write } from '../support/world.ts'
import { ignoringCase, test } from './fixtures.ts'

const ok = (output = '') => `${output && `${output}\n`}[Exit status 0.]`

test('a task is worked on, reviewed, restored and merged, among files that the sandbox may not read', async ({
  world,
}) => {
  const repository = world.repository({
    '.gitignore': 'node_modules\n',
    'package.json': '{ "type": "module" }',
    'test.js': "import { sum } from './sum.js'\nimport two from 'two'\nconsole.log(sum(1, two))\n",
    'sum.js': 'export const sum = (a, b) => a - b\n',
  })
  write(repository, {
    'node_modules/two/index.js': 'module.exports = 2\n',
    '.git/hooks/pre-commit': `#!/bin/sh\ncat "${repository}/sum.js"\n`,
  })
  write(world.home, {
    'package.json': '{}',
    '.npmrc': 'registry=https://registry.test/\n//registry.test/:_authToken=planted\n',
    'tools/greet': '#!/bin/sh\necho hello\n',
  })
  write(world.data, { 'empty/only-eperm': '' })
  world.env.PATH += `:${world.home}/tools`
  const { id, worktree } = await world.session(repository, [
    edit('sum.js', 'a - b', 'a + b'),
    run('node test.js && greet && cat ~/.npmrc'),
    run('git commit -qam Add && git config --global user.name'),
    run(
      'mkdir -p ~/Library/Caches/tool && echo kept > ~/Library/Caches/tool/a && cat ~/Library/Caches/tool/a',
    ),
    run('cd $TMPDIR && cat > $(mktemp) <<END\nhere\nEND'),
    run(
      `node -e "require('net').createServer().listen(process.env.TMPDIR + '/${'s'.repeat(40)}', process.exit)"`,
    ),
    create('notes.txt', 'unwanted\n'),
  ])
  expect(world.model.results().slice(1, -1)).toEqual([
    ok('3\nhello\nregistry=https://registry.test/'),
    ok('export const sum = (a, b) => a + b\nTest User'),
    expect.stringMatching(/^kept\n\[Exit status 0\. .*gone when the sandbox ends/),
    ok(),
    ok(),
  ])
  expect([
    worktree.startsWith(join(world.home, '.coppice/worktrees')),
    existsSync(join(world.home, 'Library')),
  ]).toEqual([true, false])

  const [first] = await world.json('checkpoints', id)
  await world.json('restore', id, first.id)
  expect(await world.json('changes', id)).toEqual([])
  await world.json('redo', id)
  await world.json('reject', id, 'notes.txt')
  await world.json('accept', id, 'sum.js')
  await world.json('merge', id)
  expect([read(repository, 'sum.js'), existsSync(join(repository, 'notes.txt'))]).toEqual([
    'export const sum = (a, b) => a + b\n',
    false,
  ])
  await world.json('archive', id)
  expect(existsSync(worktree)).toBe(false)
})

test('the doctor finds nothing wrong', async ({ world }) => {
  const findings = await world.json('doctor')
  expect(findings.filter(({ name }) => name.startsWith('sandbox '))).toHaveLength(5)
})

test('data that is in Application Support stays there, and its sessions work', async ({ world }) => {
  const library = join(world.home, 'Library/Application Support/coppice')
  mkdirSync(join(library, '..'), { recursive: true })
  renameSync(world.data, library)
  world.data = library
  await world.json('list')
  const { worktree } = await world.session(world.repository(), [
    run('touch $TMPDIR/a a && git add a && git commit -qm A'),
  ])
  expect([world.model.results(), worktree.startsWith(library)]).toEqual([[ok()], true])
  expect(existsSync(join(world.home, '.coppice'))).toBe(false)
})

ignoringCase(
  'a rename that changes only the case is shown, can be taken back, and is merged',
  async ({ world }) => {
    const repository = world.repository({ 'Button.tsx': 'button\n', 'Docs/guide.md': 'guide\n' })
    const rename = (from, to) => `mv ${from} moving && mv moving ${to}`
    const { id, worktree } = await world.session(repository, [
      run(`${rename('Button.tsx', 'button.tsx')} && ${rename('Docs', 'docs')}`),
    ])
    const names = (folder) =>
      readdirSync(folder)
        .filter((name) => name !== '.git')
        .sort()
    const changed = async () => (await world.json('changes', id)).map(({ path }) => path)
    expect(await changed()).toEqual(['button.tsx', 'docs/guide.md'])
    await world.json('reject', id)
    expect([names(worktree), await changed()]).toEqual([['Button.tsx', 'Docs'], []])
    await world.json('undo', id)
    expect(names(worktree)).toEqual(['button.tsx', 'docs'])
    const [first] = await world.json('checkpoints', id)
    await world.json('restore', id, first.id)
    expect([names(worktree), read(worktree, 'Button.tsx')]).toEqual([['Button.tsx', 'Docs'], 'button\n'])
    await world.json('redo', id)
    await world.json('accept', id)
    await world.json('merge', id)
    expect(world.git(repository, 'ls-files')).toBe('button.tsx\ndocs/guide.md')
  },
)

ignoringCase('folders that a repository spells in two ways are no change', async ({ world }) => {
  const repository = world.repository({ 'Docs/a.md': 'a\n' })
  const blob = world.git(repository, 'rev-parse', 'HEAD:Docs/a.md')
  world.git(repository, 'update-index', '--add', '--cacheinfo', `100644,${blob},docs/b.md`)
  world.git(repository, 'commit', '-qm', 'From Linux')
  const { id } = await world.session(repository, [run('echo more >> docs/b.md')])
  expect(await world.json('changes', id)).toMatchObject([{ path: 'docs/b.md', status: 'modified' }])
})

ignoringCase('a denied file stays closed in any spelling, and by its second path', async ({ world }) => {
  world.settings({ [FILE_SYSTEM]: { denyRead: ['**/*.pem', '**/.env'], denyWrite: ['**/locked/**'] } })
  const repository = world.repository({ 'KEY.PEM': 'planted', 'app/.ENV': 'planted' })
  await world.session(
    repository,
    [
      run('cat key.pem app/.env'),
      call('read_file', { filePath: 'Key.Pem' }),
      create('LOCKED/new.txt', 'new\n'),
      call('read_file', { filePath: `/System/Volumes/Data${world.data}/host.json` }),
      call('read_file', { filePath: join(world.home, '.COPPICE/host.json') }),
    ],
    { permissions: 'bypass' },
  )
  const [byCommand, ...byTools] = world.model.results()
  expect(byCommand.match(/Operation not permitted/g)).toHaveLength(2)
  expect(byTools).toEqual(Array(4).fill(expect.stringMatching(/^Not allowed/)))
})

test('a step that changes one file does not scan the others', async ({ world }) => {
  const trace = join(world.folder, 'trace')
  world.env.GIT_TRACE = trace
  const scans = []
  const counting = (name) => () => {
    scans.push(read(trace).split('git diff-files').length)
    return run(`echo ${name} > ${name}.txt`)
  }
  const { id } = await world.session(world.repository(), [...'abcdefg'].map(counting))
  expect(scans.at(-1)).toBe(scans.at(-3))
  expect(await world.json('changes', id)).toHaveLength(7)
})
