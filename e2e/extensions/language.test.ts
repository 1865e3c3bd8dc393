import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { installPyright, MAIN, typescriptSession } from '../support/projects.ts'
import { call, create, edit, run } from '../support/scripted-model.ts'
import { FILE_SYSTEM } from '../support/system.ts'
import { read, until, write } from '../support/world.ts'

const running = (world, name) => world.processes().some((line) => line.includes(name))

test("an edit's result has the errors that it caused, and no older ones", async ({ world }) => {
  const { id, worktree } = await typescriptSession(world, {
    'src/old.ts': 'export const n: number = "old"\n',
  })
  await world.reply(id, [
    edit('src/old.ts', 'export', '// A comment moves the old error.\nexport'),
    call('get_errors', { filePaths: ['src/main.ts'] }),
    edit('src/cart.ts', 'number[]): number', 'number[], tax: number): number'),
    call('list_code_usages', { symbolName: 'total', filePath: 'src/cart.ts' }),
    run("echo 'export const s: string = 1' > src/shell.ts"),
    call('get_errors', {}),
    create('notes.md', 'No server has this.'),
  ])
  const [moved, clean, broken, usages, , all, notes] = world.model.results()
  expect(moved).toBe('Edited src/old.ts.')
  expect(clean).toBe('No problems in the typescript files.')
  expect(broken).toBe(
    'Edited src/cart.ts.\nThis edit caused 1 new error:\nsrc/main.ts:3:20 error: Expected 2 arguments, but got 1. (typescript 2554)',
  )
  expect(
    usages
      .split('\n')
      .map((line) => line.split(':', 2).join(':'))
      .sort(),
  ).toEqual(['src/cart.ts:2', 'src/main.ts:1', 'src/main.ts:3'])
  expect(all).toMatch(/^src\/old.ts:2:14 error.*\nsrc\/shell.ts:1:14 error.*$/)
  expect(notes).toBe('Created notes.md.')

  await world.reply(id, [], { text: 'Fix #problems' })
  expect(world.model.said('user').at(-1)).toContain('src/shell.ts:1:14 error')

  // The server is running, and still a hand edit is known to be the user's.
  write(worktree, { 'mine.txt': 'mine\n' })
  expect(running(world, 'tsserver.js')).toBe(true)
  expect((await world.json('changes', id)).find(({ path }) => path === 'mine.txt').pendingHunks).toBe(0)
  await world.stopHost('SIGKILL')
  await until('the server to end', () => !running(world, 'tsserver.js'))
})

test('unsaved text is checked without misleading the agent, and an idle server stops', async ({ world }) => {
  const { id } = await typescriptSession(world)
  const { language } = (await world.api()).client
  expect(running(world, 'tsserver.js')).toBe(false)
  const unsaved = { id, path: 'src/main.ts', text: `${MAIN}const 合計: string = due\n` }
  expect(await language.diagnose(unsaved)).toMatchObject({
    servers: ['typescript'],
    diagnostics: [{ line: 4, column: 7, end: { line: 4, column: 9 }, severity: 'error' }],
  })
  expect(await language.hover({ ...unsaved, line: 3, column: 21 })).toContain('The sum of the prices.')
  expect(await language.definition({ ...unsaved, line: 3, column: 21 })).toEqual({
    path: 'src/cart.ts',
    line: 2,
    column: 17,
  })
  world.settings({ 'coppice.limits.languageServerIdleSeconds': 1 })
  await until('the server to stop', async () => {
    expect((await language.problems({ id, paths: ['src/main.ts'] })).diagnostics).toEqual([])
    await new Promise((resolve) => setTimeout(resolve, 3000))
    return !running(world, 'tsserver.js')
  })
  expect((await language.diagnose(unsaved)).diagnostics).toHaveLength(1)
})

test('Python is found by itself, and a server from the settings may only push its reports', async ({
  world,
}) => {
  world.settings({ 'coppice.limits.editCheckSeconds': 100 })
  const files = { '.gitignore': 'node_modules\n', 'lib.py': 'def twice(n: int) -> int:\n    return 2 * n\n' }
  const { id, worktree } = await world.session(world.repository(files), [
    call('get_errors', { filePaths: ['lib.py'] }),
  ])
  expect(world.model.results()[0]).toContain('No Python language server is installed')
  installPyright(worktree)
  await world.reply(id, [create('app.py', 'from lib import twice\n\ntwice("a")\n')])
  expect(world.model.results().at(-1)).toMatch(
    /1 new error:\napp.py:3:7 error: .*\(python reportArgumentType\)/s,
  )

  const { language } = (await world.api()).client
  const pusher = {
    command: ['node_modules/.bin/pyright-langserver', '--stdio'],
    languages: { '.py': 'python' },
    initializationOptions: { disablePullDiagnostics: true },
  }
  world.settings({ 'coppice.languageServers': { pusher } })
  await until('the pushed report', async () =>
    (await language.problems({ id })).diagnostics[0]?.source.startsWith('pusher'),
  )
  await until(
    'the next',
    async () => (await language.diagnose({ id, path: 'app.py', text: 'x = 1\n' })).diagnostics.length === 0,
  )
})

test('a server cannot write in the worktree or read a secret, and one that fails harms nothing', async ({
  world,
}) => {
  write(world.home, { '.ssh/id_test': 'home secret' })
  const probe = `touch made; echo "saw: $(cat seen.txt hidden.txt ~/.ssh/id_test 2>/dev/null)" >&2`
  world.settings({
    [FILE_SYSTEM]: { denyRead: ['hidden.txt'] },
    'coppice.limits.editCheckSeconds': 2,
    'coppice.languageServers': {
      probe: { command: ['sh', '-c', probe], languages: { '.a': 'a' } },
      silent: { command: ['sleep', '987'], languages: { '.b': 'b' } },
      absent: { command: ['no-such-server'], languages: { '.c': 'c' } },
    },
  })
  const repository = world.repository({ 'seen.txt': 'open', 'hidden.txt': 'worktree secret' })
  const { id, worktree } = await world.session(repository, [create('x.b', 'b')])
  expect(world.model.results()).toEqual([
    expect.stringMatching(/^Created x.b.\nThe language server is still busy/),
  ])
  expect(read(worktree, 'x.b')).toBe('b')
  const { language } = (await world.api()).client
  const gapsOf = async (path) => (await language.diagnose({ id, path, text: '' })).gaps
  expect(await gapsOf('x.a')).toEqual(['The probe language server has ended. saw: open'])
  expect(existsSync(join(worktree, 'made'))).toBe(false)
  expect(await gapsOf('x.c')).toEqual([expect.stringContaining('no-such-server ENOENT')])

  await world.json('archive', id)
  expect(running(world, 'sleep 987')).toBe(false)
  await world.json('unarchive', id)
  world.settings({ 'coppice.limits.languageServerSeconds': 1 })
  await world.settled(id)
  expect(await gapsOf('x.b')).toEqual([expect.stringContaining('gave no answer in 1 s')])
})
