// Holds the very profile that a session's sandbox was started with to what tools need, and to what they must be refused.
import { globSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect } from 'vitest'
import { TRUST_SERVICE } from '#shared/permissions.ts'
import { serve } from '../support/loopback.ts'
import { run } from '../support/scripted-model.ts'
import { FILE_SYSTEM, isEmulated } from '../support/system.ts'
import { read, root, write } from '../support/world.ts'
import { test } from './fixtures.ts'
import { readProfile } from './seatbelt.ts'

/** The emulator keeps each. */
const profilesOf = ({ worktree }) =>
  globSync('/var/log/sandbox/*.sb')
    .sort(new Intl.Collator('en', { numeric: true }).compare)
    .map((file) => read(file))
    .filter((text) => text.includes(`(allow file-read* file-write* (subpath "${worktree}"))`))
    .map(readProfile)

const reading = (path) => ['file-read-data', { path }]
const writing = (path) => ['file-write-create', { path }]
const changing = (path) => ['file-write-data', { path }]
const moving = (path) => ['file-write-unlink', { path }]
const lookingAt = (path, type) => ['file-read-metadata', { path, type }]
const service = (name) => ['mach-lookup', { name }]
const connecting = (host, port) => ['network-outbound', { host, port }]
const socket = (path) => ['network-outbound', { path }]
const terminal = (extension) => ['file-write-data', { path: '/dev/ttys004', extension }]

const failing = (table, isRight) =>
  Object.entries(table).flatMap(([who, accesses]) =>
    accesses.flatMap((access) => (isRight(access) ? [] : `${who}: ${JSON.stringify(access)}`)),
  )

test('the profile allows what tools need, and refuses the rest', async ({ world, skip }) => {
  skip(!isEmulated, 'It needs Linux, for the emulator that keeps each profile.')
  const { home, data } = world
  world.settings({ [FILE_SYSTEM]: { denyRead: ['config/keys'] } })
  const database = await serve(() => {})
  world.onDispose(database.close)
  const checkout = world.repository({ 'config/keys/a': 'a', 'package.json': '{}', 'Cargo.toml': '' })
  write(home, {
    '.nvm/versions/node/v24.0.0/bin/node': '',
    '.cargo/registry/cache/index/a.crate': '',
    '.cargo/credentials.toml': '[registry]\ntoken = "planted"\n',
    '.npm/_cacache/index': '',
  })
  const other = await world.session(checkout, [])
  const session = await world.session(checkout, [run('echo "$HOME"; env | sort')])
  const [ownHome, ...variables] = world.model.results()[0].split('\n')
  const env = Object.fromEntries(variables.map((line) => line.split(/=(.*)/)))
  const { worktree, id, port } = session
  const own = join(data, 'sessions', id)
  const [refusalOf] = profilesOf(session)

  const needed = {
    'every program': [
      ...['/', '/usr/lib/dyld', '/System/Volumes/Preboot/Cryptexes/OS/dyld_shared_cache', '/dev/urandom'].map(
        reading,
      ),
      ...['/private/etc/hosts', '/private/var/db/timezone/zoneinfo', '/private/var/select/sh'].map(reading),
      ...['/etc', '/tmp', '/var'].map((path) => lookingAt(path, 'SYMLINK')),
      lookingAt(home, 'DIRECTORY'),
      ...['/dev/null', '/dev/tty', '/dev/fd/63', '/dev/stderr'].map(changing),
      ...[worktree, join(own, 'tmp'), ownHome].flatMap((folder) =>
        [reading, writing, moving].map((use) => use(`${folder}/a`)),
      ),
      service('com.apple.system.opendirectoryd.libinfo'),
      ['signal', { target: 'same-sandbox' }],
      ['process-info-pidinfo', { target: 'same-sandbox' }],
    ],
    'the supervisor': [
      join(root, 'package.json'),
      join(root, 'node_modules/@lydell/node-pty-darwin-arm64/spawn-helper'),
    ].map(reading),
    'node-pty': [
      ['pseudo-tty'],
      changing('/dev/ptmx'),
      terminal('com.apple.sandbox.pty'),
      ['file-ioctl', { path: '/dev/ttys004' }],
      reading('/dev'),
    ],
    git: [reading(join(checkout, '.git/objects/pack/a')), writing(join(own, 'git/index.lock'))],
    xcrun: [
      '/Applications/Xcode.app/Contents/Developer/usr/bin/git',
      '/Library/Developer/CommandLineTools/usr/bin/git',
    ].map(reading),
    Bun: [dirname(worktree), data, home].map(reading),
    toolchains: [
      '.nvm/versions/node/v24.0.0/bin/node',
      '.cargo/registry/cache/index/a.crate',
      '.npm/_cacache/index',
    ].map((path) => reading(join(home, path))),
    'uv and Codex': [service('com.apple.SystemConfiguration.configd')],
    watchers: [service('com.apple.FSEvents')],
    Java: [['sysctl-write', { name: 'kern.grade_cputype' }]],
    'Codex and Go': [env.CODEX_CA_CERTIFICATE, env.SSL_CERT_FILE].map(reading),
    servers: [
      ['network-bind', { host: 'localhost', port }],
      connecting('localhost', port),
      connecting('localhost', Number(new URL(env.HTTP_PROXY).port)),
      ...['network-bind', 'network-inbound', 'network-outbound'].map((use) => [
        use,
        { path: join(own, 'tmp/tsx.pipe') },
      ]),
    ],
  }
  const refused = {
    "the user's secrets": [
      ...[
        '.ssh/id_ed25519',
        '.gitconfig',
        '.cargo/credentials.toml',
        'Library/Keychains/login.keychain-db',
      ].map((path) => reading(join(home, path))),
      ...[
        join(checkout, '.env'),
        join(checkout, '.git/config'),
        `/System/Volumes/Data${home}/.ssh/id_ed25519`,
      ].map(reading),
      ...[
        '/private/tmp/a',
        '/private/var/folders/ab/T/a',
        '/Volumes/Backup/a',
        '/private/var/db/diagnostics/a',
      ].map(reading),
      reading(join(home, 'Documents')),
      ['process-info-pidinfo', { target: 'others' }],
      ['sysctl-read', { name: 'kern.procargs2' }],
    ],
    "Coppice's data": [join(data, 'host.json'), join(other.worktree, 'a'), join(own, 'state/raw.index')].map(
      reading,
    ),
    'writes elsewhere': [
      home,
      checkout,
      join(checkout, '.git/objects'),
      join(home, '.npm/_cacache'),
      '/private/tmp',
      '/usr/local/bin',
      join(own, 'state/bin'),
    ].map((folder) => writing(`${folder}/a`)),
    'what is closed in the worktree': [
      reading(join(worktree, 'config/keys/a')),
      changing(join(worktree, '.git')),
      ...['', '/.git', '/config', '/config/keys'].map((path) => moving(worktree + path)),
    ],
    "the user's terminals and processes": [terminal(undefined), ['signal', { target: 'others' }]],
    'ways out': [
      connecting('203.0.113.1', 443),
      connecting('localhost', database.port),
      connecting('localhost', world.host().port),
      ...[
        '/private/var/run/mDNSResponder',
        join(home, '.docker/run/docker.sock'),
        '/private/tmp/com.apple.launchd.a/Listeners',
      ].map(socket),
      ...['trustd.agent', 'pasteboard.1', 'coreservices.appleevents', 'dnssd.service', 'sysmond'].map(
        (name) => service(`com.apple.${name}`),
      ),
      ['lsopen'],
      ['appleevent-send'],
    ],
  }
  expect(failing(needed, (access) => !refusalOf(...access))).toEqual([])
  expect(failing(refused, (access) => refusalOf(...access))).toEqual([])
  expect(refusalOf(...reading(join(home, '.yarnrc')))).toBe('ENOENT')
  for (const name of ['CLAUDE_CODE_TMPDIR', 'TMPPREFIX', 'xcrun_db'])
    expect(`${env[name]}/`).toContain(`${env.TMPDIR}/`)
  expect(env.JAVA_TOOL_OPTIONS).toContain(`"-Djava.io.tmpdir=${env.TMPDIR}"`)

  await world.json('allow', id, 'socket', TRUST_SERVICE)
  await world.reply(id, [run('true')])
  expect(profilesOf(session).at(-1)(...service('com.apple.trustd.agent'))).toBeUndefined()
})
