import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { startGitea } from '../support/gitea.ts'
import { failure } from '../support/landing.ts'
import { acting, usePuppet } from '../support/puppet.ts'
import { call, create, edit, readFile, run, say } from '../support/scripted-model.ts'
import { read, write } from '../support/world.ts'

async function inTwo(world, files) {
  const app = world.repository({ 'app.js': 'greet()\n' }, 'app')
  const library = world.repository(
    { 'lib.js': 'greet\n', 'AGENTS.md': 'Library rule.\n', ...files },
    'library',
  )
  const { id, worktree, parts } = await world.json(
    'run',
    'Rename it',
    '--repo',
    app,
    '--also',
    library,
    '--trust',
  )
  return { app, library, id, worktree, part: await world.get(parts[0]) }
}

test('one conversation edits, searches, commits and goes back in both', async ({ world }) => {
  const { id, worktree, part, library } = await inTwo(world)
  const lib = join(part.worktree, 'lib.js')
  await world.reply(id, [
    call('grep_search', { query: 'greet' }),
    edit('app.js', 'greet', 'hail'),
    edit(lib, 'greet', 'hail'),
    run(`cd ${part.worktree} && git commit -qam Hail`),
  ])
  expect(world.model.results()[0].split('\n')).toEqual(['app.js:1:greet()', `${lib}:1:greet`])
  expect(world.model.heard()).toContain('Library rule.')
  expect(world.git(library, 'log', '--format=%s', part.branch)).toBe('Hail\nStart')
  expect(await world.json('list')).toMatchObject([{ id }])
  expect(await world.json('changes', id)).toMatchObject([
    { repository: 'app', path: 'app.js' },
    { repository: 'library', path: 'lib.js', part: part.id },
  ])

  const between = (await world.json('checkpoints', id)).find(({ label }) => label.includes('app.js'))
  expect(await world.json('restore', id, between.id)).toMatchObject([
    { path: 'library: lib.js', by: ['agent'] },
  ])
  expect([
    read(worktree, 'app.js'),
    read(lib),
    world.git(library, 'log', '--format=%s', part.branch),
  ]).toEqual(['hail()\n', 'greet\n', 'Start'])
  await world.json('redo', id)
  expect(read(lib)).toBe('hail\n')

  await world.json('reject', part.id)
  await (await world.api()).client.review.comment({
    id: part.id,
    path: 'lib.js',
    lines: { start: 1, count: 1 },
    quote: 'greet',
    text: 'Keep this name',
  })
  await world.json('send', id, 'See my comment')
  expect(world.model.said('user').at(-1)).toMatch(
    new RegExp(`In ${part.worktree}: In review, the user rejected[^]*Keep this name`),
  )

  await world.json('archive', id)
  expect([worktree, part.worktree].filter(existsSync)).toEqual([])
  await world.json('unarchive', id)
  expect(read(lib)).toBe('greet\n')
  expect(await failure(world, 'delete', id)).toMatchObject({ code: 'unmerged-work' })
  await world.json('delete', id, '--force')
  expect([
    world.git(library, 'branch', '--format=%(refname:short)'),
    await (await world.api()).client.sessions.list(),
  ]).toEqual(['main', []])
})

test('a repository is added midway, for an agent program too, and keeps its own restrictions', async ({
  world,
}) => {
  usePuppet(world)
  const closed = { denyRead: ['./secret.txt'] }
  const settings = JSON.stringify({
    'chat.agent.sandbox.fileSystem.linux': closed,
    'chat.agent.sandbox.fileSystem.mac': closed,
  })
  const library = world.repository(
    { 'secret.txt': 'hunter2\n', '.vscode/settings.json': settings },
    'library',
  )
  const { id } = await world.session(world.repository(), [run('true')])
  expect(await failure(world, 'also', id, library)).toMatchObject({ code: 'repository-untrusted' })
  const { parts } = await world.json('also', id, library, '--trust')
  expect(await failure(world, 'also', id, library)).toMatchObject({
    message: 'The session already has library.',
  })
  const { worktree } = await world.get(parts[0])
  await world.reply(id, [
    readFile(join(worktree, 'secret.txt')),
    call('grep_search', { query: 'hunter' }),
    run(`cat ${worktree}/secret.txt; echo x > ${worktree}/made`),
  ])
  expect(world.model.raw()).not.toContain('hunter2')
  await world.json(
    'chat',
    id,
    acting(({ fs }, folder) => fs.writeFileSync(`${folder}/also`, 'x'), worktree),
    '--target',
    'puppet',
  )
  expect((await world.json('changes', parts[0])).map(({ path }) => path)).toEqual(['also', 'made'])
})

test('a delivery that fails in one says what reached the other, and is finished with links both ways', async ({
  world,
}) => {
  const gitea = await startGitea()
  world.onDispose(gitea.stop)
  world.env.GITEA_TOKEN = gitea.token
  const { id, part, app, library } = await inTwo(world)
  const apis = [await gitea.publish(world, app), await gitea.publish(world, library)]
  await world.reply(id, [create('a', 'a\n'), create(join(part.worktree, 'b'), 'b\n'), say('Both have it.')])
  world.model.script('Review it', [say('I see no fault.')])
  await world.json('chat', id, 'Review it')
  write(library, { '.git/hooks/pre-commit': '#!/bin/sh\nexit 1\n' })
  const { status, json } = await world.attempt('pr', id)
  expect([status, json]).toMatchObject([
    1,
    {
      problem: { code: 'partly-delivered' },
      repositories: [
        { repository: 'app', number: 1 },
        { repository: 'library', problem: { code: 'hook-failed' } },
      ],
    },
  ])
  write(library, { '.git/hooks/pre-commit': '#!/bin/sh\n' })
  await world.json('pr', id)
  const [[first], [second]] = await Promise.all(apis.map((api) => gitea.api(`${api}/pulls`)))
  expect([first.body, second.body]).toEqual([
    expect.stringContaining(second.html_url),
    expect.stringContaining(first.html_url),
  ])
  expect(second.title).toBe('Rename it')
  for (const { body } of [first, second]) expect(body).toMatch(/^Both have it\./)

  await world.reply(id, [create(join(part.worktree, 'c'), 'c\n')], { text: 'Add a third file' })
  await world.json('pr', id)
  expect(world.git(library, 'log', '-1', '--format=%s', part.branch)).toBe('Add a third file')
})

test('it is merged only once every repository is', async ({ world }) => {
  const { id, part, library } = await inTwo(world)
  await world.reply(id, [create('a', 'a\n'), create(join(part.worktree, 'b'), 'b\n')])
  await (await world.api()).client.delivery.merge({ id })
  expect((await world.get(id)).status).toBe('review')
  await world.json('merge', id)
  expect([(await world.get(id)).status, read(library, 'b')]).toEqual(['merged', 'b\n'])
})
