import { describe, expect, test } from 'vitest'
import { decide } from './decide.ts'
import { rulesWith } from './test-rules.ts'

const caller = { name: 'some_tool', source: 'some', reference: 'someTool', subject: '' }
const decision = async (effect, options) => (await decide(effect, caller, rulesWith(options))).decision
const file = (kind, name, named = name) => {
  const absolute = (path) => (path.startsWith('/') ? path : `/data/trees/a/${path}`)
  return { kind, path: absolute(name), named: absolute(named) }
}

describe('files', () => {
  test.for([
    ['write', '..hidden/file', 'allow'],
    ['write', '.github/x.yml', 'allow'],
    ['write', 'sub/.GIT/config', 'deny'],
    ['read', '/data/trees/ab/file', 'deny'],
    ['write', '/data/a/tmp/file', 'allow'],
    ['read', '/data/a/output/1.log', 'allow'],
    ['write', '/data/a/output/1.log', 'deny'],
    ['read', '/proc/1/environ', 'deny'],
    ['read', '/database/file', 'ask'],
    ['read', 'package.json', 'allow'],
    ...[
      'package.json',
      'a/b/PACKAGE.json',
      '.env',
      'yarn.lock',
      'pnpm-lock.yaml',
      'app/build.gradle.kts',
      '.vscode/tasks.json',
      '.github/hooks/a.json',
      '.claude/settings.local.json',
      '.mcp.json',
    ].map((path) => ['write', path, 'ask']),
  ])('%s %s: %s', async ([kind, path, expected]) => {
    expect(await decision(file(kind, path))).toBe(expected)
  })

  test('the last edit rule wins, but none approves what configures agents, and a link hides nothing', async () => {
    const user = { 'chat.tools.edits.autoApprove': { 'docs/**': false, '**/*.md': true, '**/*.json': true } }
    const effects = [
      ...['docs/a.txt', 'docs/a.md', 'package.json', '.vscode/settings.json'].map((path) =>
        file('write', path),
      ),
      file('write', '.env', 'link.md'),
      file('write', 'plain.txt', '.env'),
    ]
    expect(await Promise.all(effects.map((effect) => decision(effect, { user })))).toEqual([
      'ask',
      'allow',
      'allow',
      'ask',
      'ask',
      'ask',
    ])
  })

  test("the sandbox's lists hold for file tools, and a deny in any layer wins", async () => {
    const key = 'chat.agent.sandbox.fileSystem.linux'
    const user = { [key]: { denyRead: ['/shared/secret', '**/*.pem'], denyWrite: ['vendor'] } }
    const workspace = {
      [key]: { allowRead: ['/shared', '/shared/secret/key'], allowWrite: ['/out'], denyRead: [] },
    }
    const effects = [
      file('read', '/shared/a'),
      file('write', '/shared/a'),
      file('read', '/shared/secret/key'),
      file('write', '/out/a'),
      file('read', 'a/b.pem'),
      file('write', 'vendor/a'),
      file('read', 'vendor/a'),
    ]
    expect(await Promise.all(effects.map((effect) => decision(effect, { user, workspace })))).toEqual([
      'allow',
      'ask',
      'deny',
      'allow',
      'deny',
      'deny',
      'allow',
    ])
  })
})

test.for([
  ['on', 'cdn.example.com', 443, 'allow'],
  ['on', 'notexample.com', 443, 'ask'],
  ['on', 'BAD.example.com.', 443, 'deny'],
  ['on', 'ports.test', 8443, 'allow'],
  ['on', 'ports.test', 443, 'ask'],
  ['on', 'granted.test', 443, 'allow'],
  ['on', 'granted.test', 22, 'ask'],
  ['on', '0xa.0.0.5', 80, 'deny'],
  ['on', '::ffff:10.0.0.5', 80, 'deny'],
  ['on', 'xn--bcher-kva.test', 443, 'deny'],
  ['on', '127.0.0.1', 5432, 'allow'],
  ['on', 'db.test', 5432, 'ask'],
  ['allowNetwork', 'other.test', 443, 'allow'],
  ['allowNetwork', 'bad.example.com', 443, 'deny'],
  ['allowNetwork', 'localhost', 80, 'ask'],
  ['allowNetwork', '127.1', 80, 'ask'],
  ['allowNetwork', '0x7f.0x1', 80, 'ask'],
  ['allowNetwork', '::1', 80, 'ask'],
])('with the sandbox %s, %s:%i: %s', async ([mode, host, port, expected]) => {
  const user = {
    'chat.agent.sandbox.enabled': mode,
    'chat.agent.allowedNetworkDomains': ['*.example.com', 'ports.test:8443'],
    'chat.agent.deniedNetworkDomains': ['bad.example.com', '10.0.0.5', 'bücher.test'],
  }
  const permits = [
    { kind: 'host', host: 'granted.test', port: 443 },
    { kind: 'port', port: 5432 },
  ]
  const workspace = { 'chat.agent.deniedNetworkDomains': [] }
  expect(await decision({ kind: 'host', destination: { host, port } }, { user, workspace, permits })).toBe(
    expected,
  )
})

describe('addresses', () => {
  const both = (address, options) =>
    Promise.all(
      ['url', 'page'].map((kind) => decision({ kind, url: new URL(address), content: '' }, options)),
    ).then((all) => all.join(' '))
  const user = {
    'chat.tools.urls.autoApprove': {
      'https://docs.test/private': false,
      'https://half.test/*': { approveRequest: true },
      'https://half.test/open': { approveResponse: true },
      'docs.test': true,
      'https://*.wide.test/guide/': true,
      'http://ports.test:*': true,
      'https://star.test/*/api': true,
      'http://localhost:3000': true,
    },
    'coppice.trustedDomains': ['*.trusted.test', 'localhost:4000'],
  }
  test.for([
    ['https://code.visualstudio.com/docs', 'allow allow'],
    ['http://docs.test/a/b?c#d', 'allow allow'],
    ['https://docs.test/private/a', 'ask ask'],
    ['https://docs.test/%70rivate', 'ask ask'],
    ['https://docs.test/privateer', 'allow allow'],
    ['https://docs.test.evil.test/', 'ask ask'],
    ['https://evil.test/docs.test', 'ask ask'],
    ['https://docs.test:8443/', 'ask ask'],
    ['https://half.test/a', 'allow ask'],
    ['https://half.test/open', 'allow allow'],
    ['https://wide.test/guide', 'allow allow'],
    ['https://a.b.wide.test/guide/x', 'allow allow'],
    ['https://notwide.test/guide', 'ask ask'],
    ['https://wide.test/guide/..%2fadmin', 'ask ask'],
    ['http://wide.test/guide', 'ask ask'],
    ['http://ports.test:81/', 'allow allow'],
    ['https://star.test/v1/beta/api/x', 'allow allow'],
    ['https://www.trusted.test/', 'allow ask'],
    ['http://localhost:3000/', 'allow allow'],
    ['http://localhost:4000/', 'ask ask'],
  ])('%s: %s', async ([address, expected]) => {
    expect(await both(address, { user })).toBe(expected)
  })

  test.for([
    '127.1',
    '2130706433',
    '[::1]',
    '[::ffff:7f00:1]',
    '0.0.0.0',
    '10.1.2.3',
    '192.168.0.1',
    '172.16.0.1',
    '169.254.1.1',
    '[fe80::1]',
    '[fd00::1]',
    '100.64.0.1',
    'a.localhost',
    'intranet',
  ])('%s is private, so no wildcard, grant for the tool or level approves it', async (host) => {
    const wide = {
      user: { 'chat.tools.urls.autoApprove': { '*': true }, 'coppice.trustedDomains': ['*'] },
      permits: [{ kind: 'tool', tool: 'some/*', phase: 'request' }],
    }
    const effect = { kind: 'url', url: new URL(`http://${host}/`) }
    expect([await decision(effect, wide), await decision(effect, { ...wide, level: 'bypass' })]).toEqual([
      'ask',
      'deny',
    ])
  })

  test('an approved name that turns out to be private asks again', async () => {
    expect(
      await decision({ kind: 'url', url: new URL('https://docs.test'), resolvesLocally: true }, { user }),
    ).toBe('ask')
  })

  test('the network filter refuses what the domain lists do not allow', async () => {
    const filtered = {
      ...user,
      'chat.agent.networkFilter': true,
      'chat.agent.allowedNetworkDomains': ['*.test'],
      'chat.agent.deniedNetworkDomains': ['docs.test'],
    }
    const addresses = [
      'https://docs.test',
      'https://half.test',
      'https://other.test',
      'https://code.visualstudio.com',
    ]
    expect(
      await Promise.all(
        addresses.map((address) => decision({ kind: 'url', url: new URL(address) }, { user: filtered })),
      ),
    ).toEqual(['deny', 'allow', 'ask', 'deny'])
  })
})

test("a policy's rules leave the user's stricter ones standing", async () => {
  const key = 'chat.tools.terminal.autoApprove'
  const options = { user: { [key]: { rm: false, make: false } }, policy: { [key]: { make: true } } }
  const decisions = ['rm x', 'make'].map((command) =>
    decision({ kind: 'command', command, sandboxed: true }, options),
  )
  expect(await Promise.all(decisions)).toEqual(['ask', 'allow'])
})

describe('levels', () => {
  const command = (text, sandboxed) => ({ kind: 'command', command: text, sandboxed })
  const asking = { 'chat.tools.terminal.autoApprove': { make: false } }
  const off = { 'chat.agent.sandbox.enabled': 'off' }
  test.for([
    ['a sensitive file', file('write', '.env'), {}, 'ask allow'],
    ['a public page', { kind: 'url', url: new URL('https://a.test') }, {}, 'ask allow'],
    ["a command that the user's rule asks about", command('make', true), { user: asking }, 'ask allow'],
    [
      "a command that the administrator's rule asks about",
      command('make', true),
      { policy: asking },
      'ask ask',
    ],
    [
      'a tool that is never approved by itself',
      file('read', 'a'),
      { user: { 'chat.tools.eligibleForAutoApproval': { someTool: false } } },
      'ask ask',
    ],
    ['leaving the sandbox, even to run cat', command('cat /etc/hosts', false), {}, 'ask deny'],
    [
      'leaving, where that is turned off',
      command('ls', false),
      { user: { 'chat.agent.sandbox.allowUnsandboxedCommands': false } },
      'deny deny',
    ],
    ['a command with no sandbox', command('make', false), { user: off }, 'ask allow'],
    [
      'a sandboxed command, where those are not approved as such',
      command('make', true),
      { user: { 'chat.agent.sandbox.allowAutoApprove': false } },
      'ask allow',
    ],
    ['a file outside', file('read', '/home/u/.ssh/id'), {}, 'ask deny'],
    ['a blocked host', { kind: 'host', destination: { host: 'a.test' } }, {}, 'ask deny'],
    [
      'a blocked host, where asking is off',
      { kind: 'host', destination: { host: 'a.test' } },
      { user: { 'chat.agent.sandbox.retryWithAllowNetworkRequests': false } },
      'deny deny',
    ],
    [
      "a host outside the administrator's list",
      { kind: 'host', destination: { host: 'a.test' } },
      {
        user: { 'chat.agent.sandbox.allowNetwork': true },
        policy: { 'chat.agent.allowedNetworkDomains': [] },
      },
      'deny deny',
    ],
    ['a port', { kind: 'opening', opening: { kind: 'port', port: 5432 } }, {}, 'ask deny'],
  ])('%s', async ([, effect, options, expected]) => {
    const [byDefault, bypass, autopilot] = await Promise.all(
      ['default', 'bypass', 'autopilot'].map((level) => decision(effect, { ...options, level })),
    )
    expect([`${byDefault} ${bypass}`, autopilot]).toEqual([expected, bypass])
  })
})

describe("an administrator's rule that asks does so under Bypass Approvals", () => {
  const [TERMINAL, EDITS, URLS, TOOLS] = [
    'chat.tools.terminal.autoApprove',
    'chat.tools.edits.autoApprove',
    'chat.tools.urls.autoApprove',
    'coppice.tools.ask',
  ]
  const command = (text) => ({ kind: 'command', command: text, sandboxed: true })
  const url = (href) => ({ kind: 'url', url: new URL(href) })
  const page = (href) => ({ kind: 'page', url: new URL(href), content: '' })
  test.for([
    ["beside the user's wider one", command('git push'), TERMINAL, { git: false }, { 'git push': false }],
    ['in a line that is unclear', command('rm a; echo $((i + 1))'), TERMINAL, { rm: false }, { curl: false }],
    ["beside the user's glob", file('write', 'src/a'), EDITS, { 'src/**': false }, { '**/*': false }],
    ['beside a default glob', file('write', 'package.json'), EDITS, {}, { '**/*': false }],
    ['about the name of a link', file('write', '.env', 'ci/a'), EDITS, {}, { 'ci/**': false }],
    [
      'when the user has the same globs in another order',
      file('write', 'src/key'),
      EDITS,
      { 'src/key': false, 'src/**': false },
      { 'src/**': true, 'src/key': false },
    ],
    ["beside the user's address", url('https://a.test'), URLS, { 'a.test': false }, { '*': false }],
    ["beside the user's page", page('https://a.test'), URLS, { 'a.test': false }, { '*': false }],
    ['beside a default address', url('https://code.visualstudio.com'), URLS, {}, { '*': false }],
    [
      'when the user has the same addresses in another order',
      url('https://a.test/in'),
      URLS,
      { 'a.test': false, 'a.test/in': false },
      { 'a.test/in': false, 'a.test': true },
    ],
    [
      "beside the user's tool",
      file('read', 'a'),
      TOOLS,
      { some_tool: { beforeRun: true } },
      { 'some/*': { beforeRun: true } },
    ],
    ['of a call that would ask anyway', file('write', '.env'), TOOLS, {}, { 'some/*': { beforeRun: true } }],
  ])('%s', async ([, effect, key, user, policy]) => {
    const options = { level: 'bypass', user: { [key]: user } }
    expect(await decision(effect, { ...options, policy: { [key]: policy } })).toBe('ask')
    expect(await decision(effect, { ...options, policy: { [key]: {} } })).toBe('allow')
  })
})

test.for([
  [
    'coppice.tools.ask',
    { some_tool: { beforeRun: true } },
    { other: { beforeRun: true } },
    file('read', 'a'),
  ],
  [
    'chat.tools.urls.autoApprove',
    { 'a.test': { approveRequest: false } },
    { '*': true },
    { kind: 'url', url: new URL('https://a.test') },
  ],
])(
  'under a policy that sets %s, what the user asks about still asks',
  async ([key, user, policy, effect]) => {
    expect(await decision(effect, { user: { [key]: user }, policy: { [key]: policy } })).toBe('ask')
  },
)

test("under a policy, the half of a user's rule that approves is dropped", async () => {
  const key = 'chat.tools.urls.autoApprove'
  const options = {
    user: { [key]: { 'a.test': { approveRequest: true, approveResponse: false } } },
    policy: { [key]: {} },
  }
  expect(await decision({ kind: 'url', url: new URL('https://a.test') }, options)).toBe('ask')
})
