import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { serve, serveAsWeb } from '../support/loopback.ts'
import { askUser, call, create, edit, run, runOutside, say } from '../support/scripted-model.ts'
import { read, until, write } from '../support/world.ts'

const scripts = { 'package.json': JSON.stringify({ scripts: { build: 'echo built', test: 'echo tested' } }) }
const asked = ({ approvals }) =>
  approvals.map(({ request }) => request.command ?? request.path ?? request.kind)
const audited = async (world, id) =>
  (await world.json('audit', id)).map(
    ({ allowed, by, tool, phase }) => `${allowed ? 'allowed' : 'refused'} by ${by}: ${tool} ${phase}`,
  )

describe('grants', () => {
  test('an ordinary edit-and-test task asks nothing, and the audit list says why', async ({ world }) => {
    const { id, status } = await world.session(world.repository({ ...scripts, 'a.js': 'one\n' }), [
      call('read_file', { filePath: 'a.js' }),
      edit('a.js', 'one', 'two'),
      run('npm test && rm -f junk && git commit -qam Two'),
    ])
    expect([status, world.model.results().at(-1)]).toEqual([
      'review',
      expect.stringMatching(/tested\n+\[Exit status 0/),
    ])
    expect(await world.json('audit', id)).toMatchObject([
      { tool: 'read_file', subject: 'a.js', allowed: true, by: 'rule' },
      { tool: 'replace_string_in_file', reason: expect.stringContaining('not a sensitive file') },
      { tool: 'run_in_terminal', reason: expect.stringContaining('runs in the sandbox') },
    ])
  })

  test('an exact grant does not cover a longer line, a wrapper or another session', async ({ world }) => {
    const repository = world.repository(scripts)
    const commands = ['npm run build', 'npm run build', 'npm run build && touch x', 'env npm run build']
    const { id, worktree } = await world.session(
      repository,
      commands.map((command) => runOutside(command)),
    )
    const { status, json } = await world.attempt('approve', id, '--for', 'session')
    expect([status, asked(json)]).toEqual([3, ['npm run build && touch x']])
    expect(asked(await world.answer(id, false, 'Leave x alone.'))).toEqual(['env npm run build'])
    await world.answer(id, false)
    expect([existsSync(join(worktree, 'x')), world.model.results()[2]]).toEqual([
      false,
      'The user denied this. They said: Leave x alone.',
    ])
    expect((await world.json('audit', id)).map(({ reason }) => reason)).toEqual([
      'You allowed, for this session, exactly `npm run build`, outside the sandbox.',
      expect.stringContaining('your grant (for this session) of exactly `npm run build`'),
      'You denied it: Leave x alone.',
      'You denied it.',
    ])
    expect(asked(await world.session(repository, [runOutside('npm run build')]))).toEqual(['npm run build'])
  })

  test('a grant for the repository serves its other sessions, survives a restart, and can be revoked', async ({
    world,
  }) => {
    const [repository, other] = [world.repository(scripts), world.repository(scripts, 'other')]
    const first = await world.session(repository, [runOutside('npm test')])
    const waiting = await world.session(repository, [runOutside('npm  test')])
    await world.answer(first.id, true, { scope: 'repository' })
    await until(
      'the waiting session to go on',
      async () => (await world.settled(waiting.id)).status === 'review',
    )
    await world.stopHost()
    expect((await world.session(repository, [runOutside('npm test 2>&1')])).status).toBe('review')
    const elsewhere = await world.session(other, [runOutside('npm test')])
    expect(asked(elsewhere)).toEqual(['npm test'])

    const [grant] = await world.json('grants')
    expect(await world.json('revoke', grant.id)).toEqual([])
    const again = await world.session(repository, [runOutside('npm test')])
    expect(asked(again)).toEqual(['npm test'])
    await world.answer(again.id, true, { scope: 'always' })
    await until(
      'the other repository to go on',
      async () => (await world.settled(elsewhere.id)).status === 'review',
    )
  })

  test('a host allowed once is asked about again by the next command', async ({ world }) => {
    const site = await serve((_, response) => response.end('hit '))
    world.onDispose(site.close)
    const twice = run(`curl -sf --noproxy '' ${site.url}; curl -sf --noproxy '' ${site.url}`)
    const { id } = await world.session(world.repository(), [twice, twice])
    expect(asked(await world.answer(id, true, { scope: 'once' }))).toEqual(['network'])
    expect([world.model.results(), await world.json('grants')]).toEqual([['hit hit\n[Exit status 0.]'], []])
  })

  test('a command that waits for a host holds up no other, and one that gives up is told why', async ({
    world,
  }) => {
    await serveAsWeb(world, (_, response) => response.end())
    world.settings({ 'coppice.limits.foregroundCommands': 1 })
    const repository = world.repository()
    const waiting = await world.session(repository, [run(`node -e "fetch('http://slow.test')"`)])
    expect(waiting.approvals[0].request.host).toBe('slow.test')
    const { id } = await world.session(repository, [run('curl -sm 1 http://slow.test')], { detach: true })
    await until('the other to finish', async () => (await world.settled(id)).status === 'review')
    expect([world.model.results()[0], (await audited(world, id)).at(-1)]).toEqual([
      expect.stringContaining('slow.test:80 (The user has been asked, and has not answered yet)'),
      'refused by rule: network request',
    ])
  })

  test('edited arguments are checked, run in place of the agent’s, and told to it', async ({ world }) => {
    const { id, worktree } = await world.session(world.repository(), [
      runOutside('touch theirs'),
      create('.env', 'A=1\n'),
    ])
    const refused = await world.attempt('approve', id, '--args', '{"command": ""}')
    expect([refused.status, refused.json.error.message]).toEqual([
      1,
      expect.stringContaining('Invalid arguments'),
    ])
    await world.attempt('approve', id, '--args', '{"command": "touch mine"}')
    await world.json('approve', id, '--args', JSON.stringify({ filePath: join(world.data, 'settings.json') }))
    expect(['mine', 'theirs', '.env'].map((name) => existsSync(join(worktree, name)))).toEqual([
      true,
      false,
      false,
    ])
    expect(world.model.results()).toEqual([
      expect.stringContaining('The user changed the arguments to {"command":"touch mine"'),
      expect.stringMatching(/^Not allowed/),
    ])
  })

  test('a sensitive file asks with its real diff, also through a link, and is untouched until allowed', async ({
    world,
  }) => {
    const { id, worktree, approvals } = await world.session(
      world.repository({ 'package.json': '{\n"a": 1,\n"b": 2\n}\n' }),
      [
        run('ln -s package.json notes.txt'),
        create('notes.txt', '{\n"a": 1,\n"b": 3\n}\n'),
        edit('package.json', '"a": 1', '"a": 0'),
      ],
    )
    expect(approvals[0].request).toEqual({
      kind: 'write',
      inWorktree: true,
      path: 'package.json',
      diff: ' {\n "a": 1,\n-"b": 2\n+"b": 3\n }',
    })
    expect(read(worktree, 'package.json')).toContain('"b": 2')
    expect((await world.answer(id, true, { scope: 'session' })).status).toBe('review')
    expect(read(worktree, 'package.json')).toBe('{\n"a": 0,\n"b": 3\n}\n')
  })

  test('a tool asks before it runs and before its result is read, and each is granted by tool or by source', async ({
    world,
  }) => {
    world.settings({ 'coppice.tools.ask': { 'search/*': { beforeRun: true, beforeResult: true } } })
    const grep = call('grep_search', { query: 'words' })
    const { id, approvals } = await world.session(world.repository({ 'a.txt': 'private words\n' }), [
      grep,
      call('list_dir', {}),
      grep,
      call('list_dir', {}),
    ])
    expect(approvals[0].request).toEqual({ kind: 'tool', tool: 'grep_search', subject: 'words' })
    const reviewing = await world.answer(id, true, { scope: 'session', offer: 1 })
    expect(reviewing.approvals[0].request).toMatchObject({ kind: 'result', content: 'a.txt:1:private words' })
    await world.answer(id, false)
    expect(asked(await world.answer(id, true, { scope: 'session' }))).toEqual(['result'])
    expect((await world.answer(id, false)).status).toBe('review')
    expect(JSON.stringify(world.model.requests)).not.toContain('private words')
    expect(await audited(world, id)).toEqual([
      'allowed by user: grep_search request',
      'refused by user: grep_search result',
      'allowed by rule: list_dir request',
      'allowed by user: list_dir result',
      'allowed by rule: grep_search request',
      'refused by user: grep_search result',
      'allowed by rule: list_dir request',
    ])
  })
})

describe('levels', () => {
  test('Bypass approves, still asks questions, and leaves the sandbox shut', async ({ world }) => {
    let hits = 0
    const site = await serve((_, response) => response.end(`${++hits}`))
    world.onDispose(site.close)
    write(world.home, { secret: 'planted' })
    world.settings({ 'chat.tools.terminal.autoApprove': { touch: false } })
    world.model.script('Go', [
      create('package.json', '{}'),
      run('touch made'),
      run(`curl -sf --noproxy '' ${site.url}`),
      runOutside('cat ~/secret'),
      call('read_file', { filePath: join(world.home, 'secret') }),
      askUser('Which one?', 'Left', 'Right'),
    ])
    const start = ['run', 'Go', '--repo', world.repository(), '--trust', '--permissions', 'bypass', '--json']
    const { status, stdout, stderr } = await world.cli(...start)
    const { id, approvals } = JSON.parse(stdout)
    expect([status, approvals[0].request.question, stderr]).toEqual([
      3,
      'Which one?',
      expect.stringContaining('Warning: Bypass Approvals'),
    ])
    expect((await world.json('send', id, 'Left')).status).toBe('review')
    const why = expect.stringContaining('beyond the sandbox, which Bypass Approvals does not open')
    expect([hits, ...world.model.results()]).toEqual([
      0,
      'Created package.json.',
      '[Exit status 0.]',
      why,
      why,
      why,
      'Which one?\nThe user answered: Left',
    ])
    expect((await world.cli(...start, '--detach')).stderr).toBe('')
  })

  test('only the higher levels retry a failed reply, and only so often', async ({ world }) => {
    world.settings({ 'coppice.limits.modelRetries': 1 })
    const repository = world.repository()
    const emptyAtFirst = (times) => {
      const step = () => say(times-- > 0 ? ' ' : 'Answer.')
      return [step]
    }
    expect((await world.session(repository, emptyAtFirst(1))).status).toBe('failed')
    expect((await world.session(repository, emptyAtFirst(1), { permissions: 'bypass' })).answer).toBe(
      'Answer.',
    )
    expect((await world.session(repository, emptyAtFirst(2), { permissions: 'bypass' })).status).toBe(
      'failed',
    )
  })

  test('Autopilot answers questions and goes on until the task is declared complete, or the limit', async ({
    world,
  }) => {
    world.settings({ 'chat.permissions.default': 'autopilot', 'coppice.limits.autopilotReminders': 2 })
    const repository = world.repository()
    const steps = [
      askUser('Which one?'),
      say('Shall I go on?'),
      create('a', 'a'),
      call('task_complete', {}),
      say('All done.'),
    ]
    expect(await world.session(repository, steps)).toMatchObject({ status: 'review', answer: 'All done.' })
    expect([world.model.results()[0], world.model.said('user').length]).toEqual([
      expect.stringContaining('Autopilot is on'),
      2,
    ])

    await world.session(repository, [])
    expect(world.model.said('user')).toHaveLength(3)
  })

  test('a change of level settles what is waiting, and holds from the next call', async ({ world }) => {
    const { id } = await world.session(world.repository(), [
      create('.env', 'A'),
      askUser('Which?'),
      create('.env', 'B'),
      askUser('And now?'),
    ])
    const next = (kind) =>
      until(`a ${kind}`, async () => (await world.get(id)).approvals[0]?.request.kind === kind)
    await world.json('permissions', id, 'bypass')
    await next('question')
    await world.json('permissions', id, 'default')
    expect(asked(await world.answer(id, true, 'This.'))).toEqual(['.env'])
    await world.json('permissions', id, 'autopilot')
    await until('the end', async () => (await world.settled(id)).status === 'review')
    expect(await audited(world, id)).not.toContainEqual(expect.stringContaining('by user'))
  })
})
