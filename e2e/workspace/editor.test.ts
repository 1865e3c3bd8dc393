import { existsSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { describe, expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { serve } from '../support/loopback.ts'
import { answer, fenced } from '../support/projects.ts'
import { create, edit, say } from '../support/scripted-model.ts'
import { FILE_SYSTEM } from '../support/system.ts'
import { read, until, write } from '../support/world.ts'

const codeOf = (call) =>
  call.then(
    () => 'no error',
    ({ code }) => code,
  )

describe('files', () => {
  test("a save is the user's own edit, keeps the file's spelling, and never overwrites a change", async ({
    world,
  }) => {
    const repository = world.repository({ 'a.txt': '\ufeffone\r\n二\r\nthree', '.gitignore': '.env\n' })
    const { id, worktree } = await world.session(repository, [edit('a.txt', 'one', 'ONE')])
    const { files } = (await world.api()).client
    const { text, version } = await files.read({ id, path: 'a.txt' })
    expect(text).toBe('ONE\n二\nthree')
    await files.save({ id, path: 'a.txt', version, text: 'ONE\n二\nmine\nthree' })
    expect(await codeOf(files.save({ id, path: 'a.txt', version, text: 'stale' }))).toBe('file-changed')
    expect(await codeOf(files.save({ id, path: 'a.txt', version: '', text: 'new' }))).toBe('file-changed')
    for (const path of ['new/b.txt', '.env']) await files.save({ id, path, version: '', text: 'b\n' })
    await world.json('reject', id)
    expect(['a.txt', 'new/b.txt', '.env'].map((path) => read(worktree, path))).toEqual([
      '\ufeffone\r\n二\r\nmine\r\nthree',
      'b\n',
      'b\n',
    ])
  })

  test('what is not plain text in the worktree is refused with its cause', async ({ world }) => {
    world.settings({ 'coppice.limits.diffBytes': 100 })
    write(world.home, { 'secret.txt': 'secret' })
    const { id, worktree } = await world.session(world.repository(), [])
    write(worktree, {
      'latin.txt': Buffer.from([0xe9]),
      'wide.txt': Buffer.from('\ufeffhi', 'utf16le'),
      'big.txt': 'x'.repeat(101),
    })
    symlinkSync(world.home, join(worktree, 'out'))
    const { files } = (await world.api()).client
    for (const path of ['latin.txt', 'wide.txt', 'big.txt'])
      expect(await codeOf(files.read({ id, path }))).toBe('not-editable')
    for (const path of ['out/secret.txt', 'out/new.txt', '../x', '.git', join(world.home, 'secret.txt')]) {
      expect(await codeOf(files.read({ id, path }))).toBe('file-outside')
      expect(await codeOf(files.save({ id, path, version: '', text: 'x' }))).toBe('file-outside')
      expect(await files.locate({ id, path })).toBeUndefined()
    }
    expect(await files.list({ id, folders: ['out'] })).toEqual([])
    expect(existsSync(join(world.home, 'new.txt'))).toBe(false)
  })

  test('files are listed, found by name and searched', async ({ world }) => {
    const tree = {
      'src/cart-total.ts': 'x\n合計 = --total(\n',
      'src/index.ts': '',
      'lib/index.ts': '',
      'a.txt': '',
    }
    const { id, worktree } = await world.session(world.repository(tree), [])
    const { files } = (await world.api()).client
    expect((await files.list({ id, folders: ['', 'lib', 'gone'] })).map(({ path }) => path)).toEqual([
      'lib',
      'src',
      'a.txt',
      'lib/index.ts',
    ])
    expect(await files.find({ id, query: 'crtot' })).toEqual(['src/cart-total.ts'])
    const names = ['cart-total.ts', join(worktree, 'a.txt'), 'index.ts', 'src']
    expect(await Promise.all(names.map((path) => files.locate({ id, path })))).toEqual([
      'src/cart-total.ts',
      'a.txt',
      undefined,
      undefined,
    ])
    expect((await files.search({ id, query: '--total(' })).matches).toEqual([
      { path: 'src/cart-total.ts', line: 2, column: 6, preview: '合計 = --total(' },
    ])
    expect(await codeOf(files.search({ id, query: '(', regex: true }))).toBe('invalid-input')
  })
})

test("a review's findings become comments, and the next review takes the place of those left unedited", async ({
  world,
}) => {
  world.settings({ [FILE_SYSTEM]: { denyRead: ['closed.txt'] } })
  const { id, worktree } = await world.session(world.repository(), [create('a.js', 'one\ntwo\n')])
  write(worktree, { 'closed.txt': 'not for models\n' })
  const { assist, review } = (await world.api()).client
  const finding = (path, line, text) => ({ path, line, text })
  const findings = [
    finding('a.js', 2, 'Wrong.'),
    finding('a.js', 99, 'Somewhere.'),
    finding('made-up.js', 1, 'No.'),
  ]
  answer(world, 'changes', say(`\`\`\`json\n${JSON.stringify({ findings })}\n\`\`\``))
  expect(await assist.review({ id })).toEqual({ findings: 2, unread: ['closed.txt'] })
  expect(world.model.heard()).toContain('1+ one\\n2+ two')
  expect(world.model.heard()).not.toContain('not for models')
  const { comments } = await world.get(id)
  expect(comments).toMatchObject([
    { lines: { start: 2, count: 1 }, quote: 'two', byModel: true },
    { lines: { count: 0 } },
  ])

  await review.comment({ ...comments[0], id, commentId: comments[0].id, text: 'Mine now.' })
  answer(world, 'changes', say('Looks good to me.'))
  expect(await codeOf(assist.review({ id }))).toBe('reply-unreadable')
  answer(world, 'changes', say('{"findings": []}'))
  await assist.review({ id })
  expect((await world.get(id)).comments.map(({ text }) => text)).toEqual(['Mine now.'])
})

describe('suggestions', () => {
  const at = { path: 'a.js', text: 'first\nconst a = \nlast\n', line: 2, column: 11 }

  test('are off until a model is chosen, carry only the file, and never a sensitive one', async ({
    world,
  }) => {
    const tree = { 'AGENTS.md': 'Repository rule.', '.gitignore': 'local.js\n', '.env': '', 'a.js': '' }
    const { id, worktree } = await world.session(world.repository(tree), [])
    const { assist, settings } = (await world.api()).client
    const both = (path) =>
      [assist.suggest({ ...at, id, path }), assist.predictEdit({ ...at, id, path, earlier: '' })].map(codeOf)
    const before = world.model.requests.length
    expect(await Promise.all(both('a.js'))).toEqual(['no-model', 'no-model'])
    for (const key of ['coppice.suggestions.model', 'coppice.suggestions.nextEditModel'])
      await settings.set({ key, value: 'mock/fast' })
    await settings.set({ key: 'chat.tools.edits.autoApprove', value: { 'private/**': false } })
    await settings.set({ key: FILE_SYSTEM, value: { denyRead: ['closed.js'] } })
    symlinkSync('.env', join(worktree, 'link.js'))
    for (const path of [
      '.env',
      'app/.env.production',
      'tls.pem',
      '.npmrc',
      'private/a.js',
      'closed.js',
      'local.js',
      'link.js',
    ])
      expect(await Promise.all(both(path)), path).toEqual(['file-withheld', 'file-withheld'])
    expect(world.model.requests).toHaveLength(before)

    answer(world, 'code', fenced('const a = 1'))
    expect(await assist.suggest({ ...at, id })).toBe('1')
    expect(world.model.requests.at(-1)).toMatchObject({ model: 'fast' })
    expect(world.model.requests.at(-1).tools).toBeUndefined()
    expect(world.model.heard()).not.toContain('Repository rule')

    const predict = (edit) => {
      answer(world, 'file', say(JSON.stringify(edit)))
      return assist.predictEdit({ ...at, id, earlier: 'first\nlast\n' })
    }
    expect(await predict({ line: 9, before: 'last', after: '$& 1\nmore' })).toEqual({
      start: 3,
      before: ['last'],
      after: ['$& 1', 'more'],
    })
    expect(await predict({ line: 1, before: 'not there', after: 'x' })).toBeUndefined()
  })

  test.for([
    ['/infill', { input_prefix: 'first\nconst a = ', input_suffix: '\nlast\n' }, { content: '42' }],
    [
      '/v1/fim/completions',
      { prompt: 'first\nconst a = ', suffix: '\nlast\n' },
      { choices: [{ message: { content: '42' } }] },
    ],
    ['/v1/completions', { prompt: 'first\nconst a = ', suffix: '\nlast\n' }, { choices: [{ text: '42' }] }],
  ])('fill in the middle at %s, and are cancelled there', async ([path, sent, reply], { world }) => {
    const { id } = await world.session(world.repository(), [])
    const seen = []
    let hanging
    const server = await serve(async (request, response) => {
      const body = await json(request)
      seen.push([request.url, body])
      if (request.url !== path) response.writeHead(404).end('Not found')
      else if (JSON.stringify(body).includes('hang')) hanging = response
      else response.end(JSON.stringify(reply))
    })
    world.onDispose(server.close)
    const { assist, settings } = (await world.api()).client
    await settings.set({
      key: 'coppice.providers',
      value: { fim: { kind: 'openai-compatible', baseUrl: `${server.url}/v1` } },
    })
    await settings.set({ key: 'coppice.suggestions.model', value: 'fim/coder' })
    expect(await assist.suggest({ ...at, id })).toBe('42')
    seen.length = 0
    await assist.suggest({ ...at, id })
    expect(seen).toMatchObject([[path, { model: 'coder', ...sent }]])

    const typing = new AbortController()
    const slow = codeOf(assist.suggest({ ...at, id, text: 'hang' }, { signal: typing.signal }))
    await until('the request', () => hanging)
    typing.abort()
    await slow
    await until('its connection to close', () => hanging.destroyed)
  })
})
