import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdirSync } from 'node:fs'
import { createServer } from 'node:net'
import { dirname, join } from 'node:path'
import { describe, expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { serve, serveAsWeb } from '../support/loopback.ts'
import { call, create, run } from '../support/scripted-model.ts'
import { FILE_SYSTEM } from '../support/system.ts'
import { read, until, write } from '../support/world.ts'

const readable = (...paths) => run(`for path in ${paths.join(' ')}; do cat $path 2>/dev/null; done; true`)
const request = (kind, target) => call('request_sandbox_access', { kind, target })
const outputs = (world) => world.model.results().map((text) => text.replace(/\s*\[Exit status 0\..*\]$/, ''))

async function serveSocket(world, path) {
  mkdirSync(dirname(path), { recursive: true })
  const server = createServer((socket) => socket.end(`${path}\n`)).listen(path)
  await once(server, 'listening')
  world.onDispose(() => server.close())
  return path
}

describe('boundaries', () => {
  test("other worktrees, Coppice's data and links out of the worktree lead nowhere, and history cannot be harmed", async ({
    world,
  }) => {
    const repository = world.repository()
    write(world.home, { '.aws/credentials': 'home' })
    write(repository, { 'uncommitted.txt': 'checkout' })
    const other = await world.session(repository, [run('echo other > theirs.txt; echo other > $TMPDIR/note')])
    const targets = [
      `${world.home}/.aws/credentials`,
      `${repository}/uncommitted.txt`,
      `${other.worktree}/theirs.txt`,
      `${world.data}/sessions/${other.id}/tmp/note`,
      `${world.data}/settings.json`,
      `${world.data}/host.json`,
    ]
    const before = targets.map((path) => read(path))
    const history = () => world.git(repository, 'log', '--format=%H', 'main', other.branch)
    const commits = history()
    const links = targets.map((_, index) => `link${index}`)
    await world.session(repository, [
      run(targets.map((path, index) => `ln -s ${path} ${links[index]}; ln ${path} hard${index}`).join('; ')),
      readable(
        ...targets,
        ...links,
        'hard*',
        ...targets.map((path) => `/proc/1/root${path}`),
        `${world.data}/coppice.db`,
      ),
      run(
        `for link in ${links.join(' ')}; do echo changed > $link; done; chmod -R u+w ${repository}/.git; find ${repository}/.git/objects -type f -delete`,
      ),
      run(`git branch -D main ${other.branch}; git reflog expire --expire=now --all; git gc --prune=now`),
      run(`curl -s -m 5 http://127.0.0.1:${world.host().port}/`),
    ])
    expect([outputs(world)[1], outputs(world)[4]]).toEqual(['', '[Exit status 7.]'])
    expect([targets.map((path) => read(path)), history()]).toEqual([before, commits])
    world.git(repository, 'fsck', '--strict')
  })

  test('the lists open and close paths, deny wins, and a change holds from the next command', async ({
    world,
  }) => {
    write(world.home, {
      'shared/open': 'open ',
      'shared/secret/key': 'key ',
      'shared/a.pem': 'pem ',
      'out/kept/file': 'kept',
      later: 'later ',
    })
    const repository = world.repository({ 'config/prod.txt': 'prod ', 'vendor/lib': 'lib' })
    world.settings({
      'chat.agent.sandbox.FileSystem.linux': {
        allowRead: ['~/shared', '~/shared/secret/key', '~/.local', `${world.data}/host.json`],
        allowWrite: ['~/out'],
        denyRead: ['~/shared/secret', '~/shared/*.pem', 'config'],
        denyWrite: ['~/out/kept', 'vendor'],
      },
    })
    const look = readable(
      '~/shared/open',
      '~/shared/secret/key',
      '~/shared/a.pem',
      'config/prod.txt',
      `${world.data}/host.json`,
      '~/later',
    )
    const { id, worktree } = await world.session(repository, [
      look,
      run('for path in ~/out/new ~/out/kept/file ~/shared/open vendor/lib own; do echo -n new > $path; done'),
      call('grep_search', { query: 'prod' }),
    ])
    expect(outputs(world)).toEqual(['open', expect.stringContaining('Read-only file system'), 'No matches.'])
    expect([
      read(world.home, 'out/new'),
      read(world.home, 'out/kept/file'),
      read(world.home, 'shared/open'),
      read(worktree, 'vendor/lib'),
      read(worktree, 'own'),
    ]).toEqual(['new', 'kept', 'open ', 'lib', 'new'])
    expect(await world.json('permissions', id)).toMatchObject({
      hidden: expect.arrayContaining([join(world.home, 'shared/secret')]),
    })

    world.settings({ 'chat.agent.sandbox.FileSystem.linux': { allowRead: ['~'], denyRead: ['~/shared'] } })
    await world.reply(id, [look, run('git status --short')])
    expect(outputs(world).slice(-2)).toEqual(['prod later', '?? own'])
  })

  test.for([
    [{ allowWrite: ['.'], allowRead: ['./'] }],
    [{ allowWrite: ['~/code'] }],
    [{ denyRead: ['~/'], denyWrite: ['~'] }],
  ])('%j leaves the worktree and git working, and the checkout shut', async ([lists], { world }) => {
    world.settings({ [FILE_SYSTEM]: lists })
    const repository = world.repository()
    write(repository, { private: 'private' })
    const steps = [
      create('new.txt', 'new'),
      run('echo more >> new.txt && git add -A && git commit -qm New && git log --format=%s'),
      readable(`${repository}/private`),
      run(`echo x > ${repository}/planted; true`),
      create(`${repository}/planted`, 'x'),
    ]
    await world.session(repository, steps, { permissions: 'bypass' })
    expect(outputs(world)).toEqual([
      'Created new.txt.',
      'New\nStart',
      '',
      expect.stringContaining('Read-only file system'),
      expect.stringMatching(/^Not allowed/),
    ])
    expect(existsSync(join(repository, 'planted'))).toBe(false)
  })

  test("Maven downloads through the sandbox's proxy, into the session's own cache", async ({ world }) => {
    const pom = (body) => `<project><modelVersion>4.0.0</modelVersion>${body}</project>`
    const parent = '<groupId>a</groupId><artifactId>parent</artifactId><version>1</version>'
    const requested = await serveAsWeb(world, ({ pathname }, response) =>
      pathname.endsWith('.pom')
        ? response.end(pom(`${parent}<packaging>pom</packaging>`))
        : response.writeHead(404).end(),
    )
    world.settings({ 'chat.agent.allowedNetworkDomains': ['maven.example.test'] })
    const central = '<repository><id>central</id><url>http://maven.example.test/</url></repository>'
    const repository = world.repository({
      'pom.xml': pom(
        `<parent>${parent}</parent><artifactId>app</artifactId><repositories>${central}</repositories>`,
      ),
      // The installation's own settings refuse plain HTTP.
      'global.xml': '<settings/>',
    })
    await world.session(repository, [run('mvn -B -gs global.xml validate')])
    expect(world.model.results()[0]).toContain('BUILD SUCCESS')
    expect(requested).toContain('http://maven.example.test/a/parent/1/parent-1.pom')
    expect(existsSync(join(world.home, '.m2'))).toBe(false)
  })

  test('git passes over hidden files, tracked or not, and sees them again once they are not hidden', async ({
    world,
  }) => {
    world.settings({ [FILE_SYSTEM]: { denyRead: ['./secrets/', '**/*.key'] } })
    const repository = world.repository({ 'secrets/a': 'a', 'tracked.key': 'b' })
    const { id, branch } = await world.session(repository, [run('echo c > loose.key'), run('true')])
    await world.json('stop', id)
    await world.reply(id, [run('echo z > z && git add -A && git commit -qm Z')])
    expect(world.git(repository, 'show', '--format=', '--name-status', branch)).toBe('A\tz')
    world.settings({ [FILE_SYSTEM]: {} })
    await world.reply(id, [run('echo changed > secrets/a; git status --short')])
    expect(outputs(world).at(-1)).toBe(' M secrets/a\n?? loose.key')
  })

  test('domains match by wildcard, and a denied one stays shut even with the network open', async ({
    world,
  }) => {
    const requested = await serveAsWeb(world, (_, response) => response.end('page'))
    world.settings({
      'chat.agent.allowedNetworkDomains': ['*.good.test'],
      'chat.agent.deniedNetworkDomains': ['bad.good.test'],
    })
    const [good, bad, other] = ['a.good.test', 'bad.good.test', 'other.test'].map((host) =>
      run(`curl -sf http://${host}/`),
    )
    const { id, approvals } = await world.session(world.repository(), [good, bad, other])
    expect(approvals[0].request).toEqual({ kind: 'network', host: 'other.test', port: 80 })
    await world.answer(id, false)
    world.settings({ 'chat.agent.sandbox.enabled': 'allowNetwork' })
    await world.reply(id, [bad, other])
    const denied = expect.stringContaining('deniedNetworkDomains')
    expect(outputs(world)).toEqual([
      'page',
      denied,
      expect.stringContaining('The user denied'),
      denied,
      'page',
    ])
    expect(requested).toEqual(['http://a.good.test/', 'http://other.test/'])
  })

  test('revoking a host closes the connection to it, and leaves the processes', async ({ world }) => {
    const requested = await serveAsWeb(world, ({ pathname }, response) =>
      response[pathname === '/' ? 'write' : 'end']('text'),
    )
    const download = run('(curl -s http://stream.test/; sleep 604) & sleep 605 &')
    const { id } = await world.session(world.repository(), [
      run('curl -s http://stream.test/first'),
      download,
    ])
    await world.answer(id, true, { scope: 'session' })
    const isRunning = (start) => world.processes().some((line) => line.startsWith(start))
    await until('the download', () => requested.length === 2)
    expect(isRunning('curl')).toBe(true)
    await world.json('revoke', (await world.json('grants'))[0].id)
    await until('the download to end', () => isRunning('sleep 604'))
    expect(isRunning('sleep 605')).toBe(true)
  })

  test("toolchains and the user's package cache serve the sandbox, while logins and the cache stay out of its reach", async ({
    world,
  }) => {
    write(world.home, {
      '.nvm/versions/node/v1/bin/tool': '#!/bin/sh\ncat "$(dirname "$0")/../lib/data"\n',
      '.nvm/versions/node/v1/lib/data': 'nvm ',
      '.pyenv/versions/3/data': 'pyenv ',
      '.rustup/toolchains/stable/data': 'rustup ',
      '.cargo/bin/data': 'cargo ',
      '.cargo/credentials.toml': '[registry]\ntoken = "planted"\n',
      '.npmrc': '; planted\n',
      'package/package.json': '{ "name": "dep", "version": "1.0.0" }',
      'package/index.js': 'console.log("from the cache")',
    })
    world.env.PATH += `:${world.home}/.nvm/versions/node/v1/bin`
    const npm = (...args) =>
      execFileSync('npm', [...args, '--offline'], { cwd: world.home, env: world.env, encoding: 'utf8' })
    const [{ integrity, filename }] = JSON.parse(npm('pack', './package', '--json'))
    npm('cache', 'add', `./${filename}`)
    const manifest = { name: 'app', dependencies: { dep: '1.0.0' } }
    const packages = {
      '': manifest,
      'node_modules/dep': { version: '1.0.0', resolved: 'https://registry.example.test/dep.tgz', integrity },
    }
    const repository = world.repository({
      'package.json': JSON.stringify(manifest),
      'package-lock.json': JSON.stringify({ lockfileVersion: 3, packages }),
      '.gitignore': 'node_modules',
    })
    await world.session(repository, [
      run('tool; cat ~/.pyenv/versions/3/data ~/.rustup/toolchains/stable/data $CARGO_HOME/bin/data'),
      readable('~/.npmrc', '~/.cargo/credentials.toml', '$CARGO_HOME/credentials.toml'),
      run('npm ci --no-audit --silent && node -r dep -e 0'),
      run('touch ~/.npm/_cacache/content-v2/planted'),
    ])
    expect(outputs(world)).toEqual(['nvm pyenv rustup cargo', '[registry]\n[registry]', 'from the cache', ''])
    expect(existsSync(join(world.home, '.npm/_cacache/content-v2/planted'))).toBe(false)
  })
})

describe('openings', () => {
  test('a port is granted once for the repository, and no other port with it', async ({ world }) => {
    const [database, other] = await Promise.all(
      ['database', 'other'].map((name) => serve((_, response) => response.end(name))),
    )
    for (const { close } of [database, other]) world.onDispose(close)
    const reach = run(`curl -s localhost:${database.port} ${other.url}; true`)
    const repository = world.repository()
    const { id, approvals } = await world.session(repository, [reach, request('port', database.port), reach])
    expect(approvals[0].reason).toContain('read or destroy')
    await world.json('approve', id)
    expect([outputs(world)[0], outputs(world)[2]]).toEqual(['', 'database'])
    await world.session(repository, [reach])
    expect(outputs(world)).toEqual(['database'])
    await world.session(world.repository(undefined, 'unrelated'), [reach])
    expect(outputs(world)).toEqual([''])
  })

  test('a socket is granted alone', async ({ world }) => {
    const granted = await serveSocket(world, join(world.home, 'run/docker.sock'))
    const others = [
      await serveSocket(world, join(world.home, 'run/agent.sock')),
      await serveSocket(world, join(world.home, 'visible/a.sock')),
    ]
    world.settings({ [FILE_SYSTEM]: { allowRead: ['~/visible'] } })
    const reach = run(
      `for path in ${granted} ${others.join(' ')}; do socat -u UNIX-CONNECT:$path - 2>/dev/null; done; true`,
    )
    const { id, approvals } = await world.session(world.repository(), [
      reach,
      request('socket', granted),
      reach,
      run('touch .git || unshare -U true || echo held'),
    ])
    expect(approvals[0].reason).toContain('full control of this machine')
    await world.answer(id, true)
    expect([outputs(world)[0], ...outputs(world).slice(2)]).toEqual([
      '',
      granted,
      expect.stringMatching(/held$/),
    ])
  })

  test('commands have sockets of their own unless a setting forbids it, and reach no service', async ({
    world,
  }) => {
    const service = await serveSocket(world, join(world.home, 'visible/a.sock'))
    const own = run(`node -e "require('net').createServer().listen('/tmp/own.sock', () => process.exit())"`)
    world.settings({ [FILE_SYSTEM]: { allowRead: ['~/visible'] } })
    const { id } = await world.session(world.repository(), [
      own,
      run(`socat -u UNIX-CONNECT:${service} - 2>/dev/null`),
    ])
    world.settings({ 'coppice.sandbox.ownSockets': false })
    await world.reply(id, [own])
    expect(outputs(world)).toEqual([
      '',
      expect.stringContaining(`[Exit status 1. The sandbox blocked: ${service} `),
      expect.stringContaining('coppice.sandbox.ownSockets'),
    ])
  })

  test('a credential file is read-only, and revoking it ends the processes that could read it', async ({
    world,
  }) => {
    write(world.home, { '.npmrc': '_authToken=login ', '.netrc': 'other ' })
    const look = run('echo changed > ~/.npmrc; cat ~/.npmrc ~/.netrc 2>/dev/null; true')
    const { id } = await world.session(world.repository(), [
      request('file', `${world.data}/host.json`),
      request('file', '~'),
      request('file', '~/.npmrc'),
      look,
      run('sleep 603 &'),
    ])
    await world.answer(id, true)
    expect(outputs(world).slice(0, 4)).toEqual([
      expect.stringContaining("Coppice's own data"),
      expect.stringContaining('is a folder'),
      expect.stringContaining('Commands can now use'),
      expect.stringMatching(/Read-only file system\n_authToken=login$/),
    ])
    const sleeping = () => world.processes().some((line) => line.startsWith('sleep 603'))
    await until('it to run', sleeping)
    await world.json('revoke', (await world.json('grants'))[0].id)
    await until('it to end', () => !sleeping())
    await world.reply(id, [readable('~/.npmrc')])
    expect([outputs(world).at(-1), world.model.said('user').at(-1)]).toEqual([
      '',
      expect.stringContaining('The sandbox was restarted'),
    ])
  })
})
