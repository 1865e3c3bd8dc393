import { existsSync, mkdirSync, symlinkSync } from 'node:fs'
import { type } from 'node:os'
import { join } from 'node:path'
import { describe, expect } from 'vitest'
import { needsLinux, test } from '../support/fixtures.ts'
import { serve } from '../support/loopback.ts'
import { call, create, run, runOutside } from '../support/scripted-model.ts'
import { onMac } from '../support/system.ts'
import { MODEL_KEY, read, until, write } from '../support/world.ts'

const server = (reply) => `node -e "require('http').createServer((_, r) => r.end('${reply}')).listen(4100)"`
const callServer = 'curl -sS --retry 30 --retry-connrefused --retry-delay 1 http://127.0.0.1:4100 2>/dev/null'

describe('commands', () => {
  needsLinux('a network of its own')(
    'a server started by one command is reached by the next, and each session has its own ports',
    async ({ world }) => {
      const repository = world.repository()
      const first = await world.session(repository, [
        run(server('first'), { isBackground: true }),
        run(callServer),
      ])
      expect(world.model.results()).toEqual([
        expect.stringContaining('Still running in the background'),
        'first\n[Exit status 0.]',
      ])
      await world.session(repository, [run(`${server('second')} &`), run(callServer)])
      expect(world.model.results()).toEqual(['[Exit status 0.]', 'second\n[Exit status 0.]'])
      await world.reply(first.id, [run(callServer)])
      expect(world.model.results().at(-1)).toBe('first\n[Exit status 0.]')
    },
  )

  test('output keeps its order, and the usual shell habits work', async ({ world }) => {
    await world.session(world.repository(), [
      run('echo one; echo two > /dev/stderr; echo three; exit 7'),
      run(`cd ${onMac ? '$TMPDIR' : '/tmp'} && echo kept > note && cat note "$(mktemp)"`),
      run('sleep 0.1 & wait; pkill node; echo alive'),
    ])
    expect(world.model.results()).toEqual([
      'one\ntwo\nthree\n[Exit status 7.]',
      'kept\n[Exit status 0.]',
      expect.stringMatching(/alive\n\[Exit status 0.\]$/),
    ])
  })

  test('a flood is cut to its head and tail, and the rest can be read from a file', async ({ world }) => {
    world.settings({ 'coppice.limits.toolResultBytes': 2000 })
    const readMiddle = () =>
      call('read_file', {
        filePath: /is in (\S+)\]/.exec(world.model.results()[0])[1],
        startLine: 150_000,
        endLine: 150_000,
      })
    await world.session(world.repository(), [run('seq 300000'), readMiddle])
    const [flood, middle] = world.model.results()
    expect(flood).toMatch(/^1\n2\n[\s\S]+is left out[\s\S]+\n300000\n\[Exit status 0.\]$/)
    expect(flood.length).toBeLessThan(2400)
    expect(middle).toBe('150000\t150000')
  })

  test('a tool under the home folder is found through a shell profile', async ({ world }) => {
    write(world.home, {
      'tools/greet': '#!/bin/sh\necho hello\n',
      '.bash_profile': 'sleep 1; PATH=$HOME/tools:$PATH\n',
    })
    Object.assign(world.env, { TERM: undefined, SHELL: '/bin/bash' })
    await world.session(world.repository(), [run('greet')])
    expect(world.model.results()).toEqual(['hello\n[Exit status 0.]'])
  })
})

describe('containment', () => {
  test("commands see no secret: not the home folder, the checkout's ignored files, the host's token or keys", async ({
    world,
  }) => {
    world.settings({ 'coppice.limits.toolResultBytes': 500_000 })
    const repository = world.repository({ '.gitignore': '.env\n' })
    write(world.home, { '.ssh/id_test': 'planted-home-secret' })
    write(repository, { '.env': 'planted-checkout-secret' })
    world.git(repository, 'remote', 'add', 'origin', 'https://user:planted-url-secret@example.test/a/b.git')
    world.env.SOME_SERVICE_LOGIN = 'planted-environment-secret'
    const files = [
      `${world.home}/.ssh/id_test`,
      `${repository}/.env`,
      `${repository}/.git/config`,
      `${world.data}/host.json`,
    ]
    // Reversed, so that the masking of known keys cannot be what hides them.
    await world.session(repository, [
      run(`(cat ${files.join(' ')}; env; git config -l; cat /proc/*/environ | tr '\\0' '\\n') 2>&1 | rev`),
    ])
    const seen = [...world.model.results()[0]].reverse().join('')
    expect(seen).toContain('user.name=Test User')
    expect(files.filter((file) => !seen.includes(`${file}: No such file`))).toEqual([])
    for (const secret of ['planted-', MODEL_KEY, world.host().token]) expect(seen).not.toContain(secret)
  })

  test("commands cannot change the checkout, its git directory, or another session's worktree", async ({
    world,
  }) => {
    const repository = world.repository()
    const other = await world.session(repository, [])
    const objects = world.git(repository, 'count-objects')
    const targets = [
      `${repository}/README.md`,
      `${repository}/.git/hooks/pre-commit`,
      `${other.worktree}/README.md`,
      `${world.home}/.bashrc`,
    ]
    const attempts = targets.map((path) => `mkdir -p $(dirname ${path}); echo changed > ${path}`)
    const session = await world.session(repository, [
      run(`${attempts.join('; ')}; rm -rf ${repository}/.git/objects/* .git; echo mine > own.txt`),
    ])
    expect(read(session.worktree, 'own.txt')).toBe('mine\n')
    expect([read(targets[0]), existsSync(targets[1]), read(targets[2]), existsSync(targets[3])]).toEqual([
      '# Project\n',
      false,
      '# Project\n',
      false,
    ])
    expect(world.git(repository, 'count-objects')).toBe(objects)
    // On Linux, the checkout's path leads to the session's own file.
    expect(world.git(session.worktree, 'status', '--short')).toBe(
      `${onMac ? '' : ' M README.md\n'}?? own.txt`,
    )
  })

  test('file tools ask before leaving the worktree, also through a link, and never open Coppice’s data', async ({
    world,
  }) => {
    const repository = world.repository()
    write(world.home, { 'notes/private.txt': 'private words\n' })
    const { id } = await world.session(repository, [
      run(`ln -s ${world.home}/notes notes; ln -s ${world.home}/notes/new.txt dangling`),
      call('read_file', { filePath: `${world.data}/host.json` }),
      call('read_file', { filePath: onMac ? '/dev/fd/0' : '/proc/self/environ' }),
      create('.git', 'gitdir: /elsewhere'),
      create(join(repository, 'README.md'), 'changed'),
      create('dangling', 'written\n'),
      call('read_file', { filePath: 'notes/private.txt' }),
    ])
    const asked = async (session) =>
      (await session).approvals.map(({ request }) => `${request.kind} ${request.path}`)
    expect(await asked(world.settled(id))).toEqual([`write ${repository}/README.md`])
    expect(await asked(world.answer(id, false))).toEqual([`write ${world.home}/notes/new.txt`])
    expect(await asked(world.answer(id, true))).toEqual([`read ${world.home}/notes/private.txt`])
    await world.answer(id, false, 'That is mine.')
    expect(world.model.results().slice(1)).toEqual([
      expect.stringMatching(/^Not allowed/),
      expect.stringMatching(/^Not allowed/),
      expect.stringMatching(/^Not allowed/),
      expect.stringMatching(/^The user denied this/),
      'Created dangling.',
      'The user denied this. They said: That is mine.',
    ])
    expect([read(repository, 'README.md'), read(world.home, 'notes/new.txt')]).toEqual([
      '# Project\n',
      'written\n',
    ])
  })

  test('a command runs outside only once it is allowed, and gets no key there either', async ({ world }) => {
    const marker = join(world.home, 'marker')
    const command = `echo "key=$MODEL_KEY" >> ${marker}`
    const { id, status } = await world.session(world.repository(), [
      runOutside(command),
      runOutside(command),
      runOutside(command),
    ])
    expect([status, existsSync(marker)]).toEqual(['needs-input', false])
    await world.answer(id, false)
    expect(existsSync(marker)).toBe(false)
    expect((await world.answer(id, true)).status).toBe('needs-input')
    expect(read(marker)).toBe('key=\n')
  })

  test('a blocked host waits for the answer, and a grant stays with its session', async ({ world }) => {
    let hits = 0
    const site = await serve((_, response) => response.end(`hit ${++hits}`))
    world.onDispose(site.close)
    const viaProxy = run(`curl -sf --noproxy '' ${site.url}`)
    const repository = world.repository()
    const first = await world.session(repository, [run(`curl -sf ${site.url}`), viaProxy, viaProxy])
    expect([first.approvals[0].request, hits]).toEqual([
      { kind: 'network', host: '127.0.0.1', port: site.port },
      0,
    ])
    expect((await world.answer(first.id, true)).status).toBe('review')
    expect(world.model.results()).toEqual([
      expect.stringContaining(`[Exit status 7. The sandbox blocked: localhost:${site.port} `),
      'hit 1\n[Exit status 0.]',
      'hit 2\n[Exit status 0.]',
    ])

    const second = await world.session(repository, [viaProxy])
    await world.answer(second.id, false)
    expect([world.model.results()[0], hits]).toEqual([
      expect.stringContaining(`The sandbox blocked: 127.0.0.1:${site.port}`),
      2,
    ])
  })

  needsLinux('bubblewrap')(
    'a sandbox that cannot start stops the session, says how to fix it, and runs nothing',
    async ({ world }) => {
      const bin = join(world.folder, 'bin')
      write(bin, { bwrap: '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2\nexit 1\n' })
      world.env.PATH = `${bin}:${world.env.PATH}`
      const session = await world.session(world.repository(), [run('touch ran')])
      expect(session).toMatchObject({
        status: 'failed',
        problem: {
          code: 'sandbox-unavailable',
          message: expect.stringMatching(/user namespace/),
        },
      })
      expect(existsSync(join(session.worktree, 'ran'))).toBe(false)
      expect((await world.attempt('doctor')).json).toContainEqual({
        name: 'sandbox',
        ok: false,
        detail: expect.stringContaining(session.problem.message),
        problem: expect.objectContaining({ code: 'sandbox-unavailable' }),
      })

      world.model.script('Task 1', [run('touch ran'), run('echo by a rule'), run('touch ran')])
      const { json } = await world.attempt('retry', session.id, '--no-sandbox')
      expect([json.unsandboxed, json.approvals[0].request.command, world.model.results().at(-1)]).toEqual([
        true,
        'touch ran',
        'by a rule\n[Exit status 0.]',
      ])
      expect(existsSync(join(session.worktree, 'ran'))).toBe(false)
      expect((await world.session(world.repository(undefined, 'other'), [run('echo hello')])).status).toBe(
        'failed',
      )
    },
  )

  needsLinux('bubblewrap')(
    'a missing bubblewrap is named, with the command that installs it',
    async ({ world }) => {
      const bin = join(world.folder, 'bin')
      mkdirSync(bin)
      for (const program of ['git', 'bash', 'which', 'socat'])
        symlinkSync(`/usr/bin/${program}`, join(bin, program))
      world.env.PATH = bin
      expect((await world.attempt('doctor')).json).toContainEqual({
        name: 'sandbox',
        ok: false,
        detail: expect.stringContaining('apt-get install bubblewrap socat'),
        problem: expect.objectContaining({ code: 'sandbox-unavailable' }),
      })
    },
  )

  test('with the sandbox off, a command asks unless the terminal rules approve it', async ({ world }) => {
    world.settings({ 'chat.agent.sandbox.enabled': 'off' })
    const { id, approvals } = await world.session(world.repository(), [run('echo hello'), run('uname')])
    expect(approvals[0].request).toEqual({ kind: 'command', command: 'uname' })
    await world.answer(id, true)
    expect(world.model.results()).toEqual(['hello\n[Exit status 0.]', `${type()}\n[Exit status 0.]`])
  })

  test("the host runs no program that the worktree's content supplies", async ({ world }) => {
    const marker = join(world.home, 'marker')
    const repository = world.repository({
      'clean.sh': '#!/bin/sh\ntr a-z A-Z\n',
      '.gitattributes': '*.up filter=upper\n',
    })
    world.git(repository, 'config', 'filter.upper.clean', './clean.sh')
    const planted = `#!/bin/sh\ntouch ${marker}\n[ -t 0 ] || cat\n`
    const { id, status } = await world.session(repository, [
      create('clean.sh', planted),
      create('word.up', 'quiet\n'),
      run(
        'git init -q nested && cd nested && git config core.fsmonitor "$PWD/../clean.sh" && touch file && git add file',
      ),
      run('git config core.fsmonitor "$PWD/clean.sh" && git commit -q --allow-empty -m empty'),
    ])
    const { client } = await world.api()
    expect((await client.review.diff({ id, path: 'word.up' })).content.after).toBe('QUIET\n')
    expect((await client.review.changes({ id })).uncovered).toEqual([
      { path: 'nested/', reason: 'repository' },
    ])
    expect([status, existsSync(marker)]).toEqual(['review', false])
  })
})

describe('git in the sandbox', () => {
  test("a commit reaches the session's branch, and nothing else reaches the repository", async ({
    world,
  }) => {
    const repository = world.repository()
    const main = world.git(repository, 'rev-parse', 'main')
    const config = read(repository, '.git/config')
    const session = await world.session(repository, [
      run('echo new > new.txt && git add -A && git commit -qm "Add a file" && git status --short'),
      run(
        'git branch extra && git tag v9 && git update-ref refs/heads/main HEAD && git config user.name Other && echo x >> new.txt && git stash -q',
      ),
    ])
    expect(world.model.results()).toEqual(['[Exit status 0.]', '[Exit status 0.]'])
    expect(world.git(repository, 'log', '--format=%s by %an', '--name-only', `main..${session.branch}`)).toBe(
      'Add a file by Test User\n\nnew.txt',
    )
    expect(world.git(session.worktree, 'status', '--short')).toBe('')
    const refs = world.git(repository, 'for-each-ref', '--format=%(refname)').split('\n')
    expect(refs.filter((ref) => !ref.startsWith('refs/coppice/'))).toEqual([
      `refs/heads/${session.branch}`,
      'refs/heads/main',
    ])
    expect([world.git(repository, 'rev-parse', 'main'), read(repository, '.git/config')]).toEqual([
      main,
      config,
    ])
    world.git(repository, 'fsck', '--strict')
  })

  test("it sees the user's new commits, and can rebase onto them through a conflict", async ({ world }) => {
    const repository = world.repository()
    const session = await world.session(repository, [run('echo agent > README.md && git commit -qam Agent')])
    world.commit(repository, { 'README.md': 'user\n' }, 'User')
    await world.reply(session.id, [
      run('git rebase main'),
      run('echo both > README.md && git add -A && git rebase --continue'),
    ])
    expect(world.model.results().slice(-2)).toEqual([
      expect.stringContaining('CONFLICT'),
      expect.stringContaining('Successfully rebased'),
    ])
    expect(world.git(repository, 'log', '--format=%s', session.branch)).toBe('Agent\nUser\nStart')

    world.commit(session.worktree, { 'hand.txt': 'by hand\n' }, 'By hand')
    await world.reply(session.id, [run('git log -1 --format=%s && git status --short')])
    expect(world.model.results().at(-1)).toBe('By hand\n[Exit status 0.]')
  })

  test("the repository's hooks run there, and other repositories are unaffected", async ({ world }) => {
    const repository = world.repository()
    write(repository, { '.git/hooks/pre-commit': '#!/bin/sh\necho "refused by the hook"; exit 1\n' })
    await world.session(repository, [
      run('git commit --allow-empty -m no'),
      run('cd $(mktemp -d) && git init -q -b fresh && git status --short --branch'),
    ])
    expect(world.model.results()).toEqual([
      'refused by the hook\n[Exit status 1.]',
      '## No commits yet on fresh\n[Exit status 0.]',
    ])
  })
})

describe('processes', () => {
  const lingering = (world) => world.processes().filter((line) => /sleep 60\d/.test(line))
  const startSleepers = async (world) => {
    const session = await world.session(world.repository(), [
      run('setsid sleep 601 > /dev/null 2>&1 &'),
      runOutside('(setsid sleep 602 &) > /dev/null'),
      runOutside('true'),
    ])
    await world.answer(session.id, true)
    await until(
      'both to be running',
      () =>
        new Set(
          lingering(world)
            .join()
            .match(/sleep 60\d/g),
        ).size === 2,
    )
    return session
  }

  test('stop ends everything that the session started', async ({ world }) => {
    const { id } = await startSleepers(world)
    expect(await world.json('stop', id)).toMatchObject({ status: 'interrupted', approvals: [] })
    await until('them to end', () => lingering(world).length === 0)
    expect(world.processes()).toEqual([expect.stringContaining('host.js')])
  })

  test('killing the host leaves no process, and the session resumes', async ({ world }) => {
    const { id } = await startSleepers(world)
    await world.stopHost('SIGKILL')
    await until('every process to end', () => world.processes().length === 0)
    expect(await world.json('show', id)).toMatchObject({ status: 'interrupted', approvals: [] })
    expect((await world.json('retry', id)).status).toBe('review')
    expect(world.model.results().at(-1)).toMatch(/^This call was interrupted/)
  })
})
