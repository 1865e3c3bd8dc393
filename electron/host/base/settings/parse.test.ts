import { expect, test } from 'vitest'
import { withValue } from './edit.ts'
import { parseSettings } from './parse.ts'
import { restricts } from './restrictions.ts'
import { repositoryShape, settingsSchema } from './schema.ts'

const FILES = 'chat.agent.sandbox.fileSystem.linux'
const DOMAINS = 'chat.agent.deniedNetworkDomains'
const COMMANDS = 'chat.tools.terminal.autoApprove'
const lists = { denyRead: ['~/secret'] }
const textOf = (values) => (typeof values === 'string' ? values : JSON.stringify(values, null, 2))
const parse = (values, kind = 'user', lastGood = {}) => parseSettings(textOf(values), kind, lastGood)
const said = ({ flaws }) => flaws.map(({ severity, line, fault }) => `${severity} ${line} ${fault}`)

test.for([
  { chat: { agent: { sandbox: { fileSystem: { linux: lists } } } } },
  { 'chat.agent': { 'sandbox.fileSystem': { linux: lists } } },
  { 'Chat.Agent.Sandbox.Filesystem.Linux': { DenyRead: ['~/secret'] } },
  { [`${FILES}.denyRead`]: ['~/secret'] },
  { 'chat.agent.sandbox.fileSystem': { 'linux.denyRead': '~/secret', windows: lists } },
  { [` ${FILES} `]: { deny_read: [' ~/secret '], '//': 'Mine' } },
  { [FILES]: { denyRead: '$HOME/secret' } },
  { [FILES]: { denyRead: ['${userHome}/secret'] } },
  `{ "${FILES}": { "denyRead": ["~/secret"] }, "${FILES}": {} }`,
])('a restriction is understood in every layer, however it is spelled: %j', (written) => {
  for (const kind of ['user', 'workspace', 'policy'])
    expect(parse(written, kind)).toMatchObject({ values: { [FILES]: lists }, flaws: [] })
  expect(parse(`{ "coppice": { "repositories": { "/a.b": ${textOf(written)} } } }`)).toMatchObject({
    values: { 'coppice.repositories': { '/a.b': { [FILES]: lists } } },
    flaws: [],
  })
})

test.for([
  ['chat.agent.sandbox.enabled', 'ON', 'on'],
  ['chat.agent.sandbox.enabled', true, 'on'],
  ['chat.agent.networkFilter', 'True', true],
  ['coppice.limits.dailyDollars', '2.50', 2.5],
  [DOMAINS, 'example.test', ['example.test']],
  [COMMANDS, { Make: 'false', go: { Approve: false } }, { Make: false, go: { approve: false } }],
])('%s may be written as %j', ([key, written, value]) => {
  expect(parse({ [key]: written })).toMatchObject({ values: { [key]: value }, flaws: [] })
})

test.for([
  [`{\n"editor.tabSize": 2\n"${FILES}": {} }`, '3 Comma expected.'],
  [`{\r"editor.tabSize": 2\r"${FILES}": {} }`, '3 Comma expected.'],
  [`{\n“${FILES}”: {} }`, '2 .* Use straight double quotes'],
  [`{\n\u00A0"${FILES}": {} }`, '2 .* U.00A0, which cannot be seen'],
  [[{ [FILES]: lists }], '1 Expected an object.'],
  [{ [FILES]: ['~/secret'] }, `2 ${FILES}: Use an object`],
  [
    { [FILES]: { denyReads: [] } },
    `3 ${FILES} > denyReads: There is no such field. The nearest is denyRead.`,
  ],
  [{ [FILES]: { denyRead: '~/a ~/b' } }, `3 ${FILES} > denyRead: Use a list`],
  [{ [FILES]: { denyRead: ['~/a', '~/b, ~/c'] } }, '5 .* looks like several paths'],
  [{ [FILES]: { denyRead: ['$XDG_CONFIG_HOME/gh'] } }, '4 .* is not expanded'],
  [{ [FILES]: { denyWrite: ['~\\secret'] } }, '4 .* with / between folders'],
  [{ [FILES]: { denyRead: ['~/B\uFFFDro'] } }, '2 .* UTF-8'],
  [`{ "${DOMAINS}": ["a.test"],\n"${DOMAINS}": ["b.test"] }`, '2 .* Line 1 gives it another value'],
  [{ [DOMAINS]: ['.example.test'] }, '3 .* matches no host'],
  [{ [DOMAINS]: ['a.test, b.test'] }, '3 .* matches no host'],
  [{ [COMMANDS]: { '/go(/': false } }, '3 .* This pattern is invalid'],
  [{ [COMMANDS]: { go: 'never' } }, '3 .* A rule is true, false'],
  [{ 'chat.tools.edits.autoApprove': false }, '2 .* Use an object'],
  [{ 'chat.tools.edits.autoApprove': { 'secrets/': false } }, '3 .* matches no file'],
  [{ 'chat.tools.urls.autoApprove': { 'a.test': { approveRequests: false } } }, '4 .* is approveRequest'],
  [{ 'chat.tools.urls.autoApprove': { 'a.test b.test': false } }, '3 .* matches no address'],
  [{ 'chat.agent.sandbox.enabled': 'of' }, '2 .* Use one of "on", "allowNetwork", "off"'],
  [{ 'coppice.limits.dailyDolars': 5 }, '2 .* The nearest is coppice.limits.dailyDollars'],
  [{ coppice: { limits: { maxDollars: 5 } } }, '4 coppice.limits.maxDollars: There is no such setting'],
  [{ 'chat.agent.sandbox.denyRead': [] }, '2 .* The nearest is chat.agent.sandbox.fileSystem'],
  [{ sandbox: { filesystem: lists } }, '4 .* The nearest is chat.agent.sandbox.fileSystem'],
  [{ 'chat.agents.deniedNetworkDomain': [] }, `2 .* The nearest is ${DOMAINS}`],
  [{ 'chat.terminal.autoApprove': { rm: false } }, `2 .* The nearest is ${COMMANDS}`],
  [{ [`${COMMANDS}.rm`]: false }, `2 .* The nearest is ${COMMANDS}`],
  [{ settings: { [DOMAINS]: [] } }, `3 .* The nearest is ${DOMAINS}`],
])('a restriction that cannot be understood blocks, in every layer: %j', ([written, message]) => {
  for (const kind of ['user', 'workspace', 'policy'])
    expect(said(parse(written, kind))[0]).toMatch(new RegExp(`^blocking ${message}`))
})

test('every restriction blocks when its value is wrong, its key lacks a letter, or it is where it cannot count', () => {
  const keys = Object.keys(settingsSchema.shape).filter(restricts)
  expect(keys).toEqual(expect.arrayContaining([FILES, DOMAINS, 'coppice.limits.dailyDollars']))
  for (const key of keys) {
    const slips = [...key].map((_, at) => ({ [key.slice(0, at) + key.slice(at + 1)]: {} }))
    const misplaced = key in repositoryShape ? [] : [{ 'coppice.repositories': { '/a': { [key]: 1 } } }]
    for (const written of [{ [key]: [[]] }, ...slips, ...misplaced])
      expect(parse(written).flaws[0]?.severity, JSON.stringify(written)).toBe('blocking')
  }
})

test.for([
  [{ 'coppice.setupComand': 'make' }, 'notice 2 .* The nearest is coppice.setupCommand'],
  [{ 'git.worktreeIncludeFile': [] }, 'notice 2 .* The nearest is git.worktreeIncludeFiles'],
  [{ 'coppice.defaultModel': 'a/b' }, 'notice 2 .* cannot be set for one repository'],
  [{ 'chat.mcp.access': 'none' }, 'notice 2 .* cannot be set for one repository'],
  [{ 'coppice.checks.fixAttempts': 99 }, 'invalid 2 .* Use at most 10'],
  [{ [COMMANDS]: { '/go(/': true } }, 'invalid 3 .* This pattern is invalid'],
  ['{ "editor.tabSize": 2\n"files.eol": "\\n" }', 'invalid 2 Comma expected'],
])("a repository's flaw that opens nothing is only named: %j", ([written, message]) => {
  expect(said(parse(written, 'workspace'))).toEqual([expect.stringMatching(new RegExp(`^${message}`))])
})

test("other programs' keys are passed over, except in a policy", () => {
  const theirs = {
    $schema: './settings.schema.json',
    'editor.tabSize': 2,
    '[python]': { 'editor.formatOnSave': true },
    'chat.agent.enabled': true,
    'chat.agent.maxRequests': 50,
    'chat.tools.autoApprove': true,
    'chat.tools.terminal.autoReplyToPrompts': true,
    'chat.agent.sandbox.enabledWindows': 'on',
    'chat.agent.sandbox.fileSystem.windows': lists,
    'chat.promptFiles': true,
    'chat.mcp.autostart': 'never',
    'chat.mcp.access': 'all',
    'chat.tools.global.autoApprove': true,
    'remote.SSH.path': 'ssh',
    mcp: { sandbox: { filesystem: lists } },
  }
  expect([...said(parse(theirs)), ...said(parse(theirs, 'workspace'))]).toEqual([])
  expect(said(parse({ 'agents.forbidden': true }, 'policy'))).toEqual([
    expect.stringMatching(/^blocking 2 agents.forbidden: There is no such setting/),
  ])
})

test('only what cannot be read keeps its last good value', () => {
  const key = 'coppice.checks.fixAttempts'
  const lastGood = { 'coppice.repositories': { '/a': { [key]: 1, 'chat.agent.sandbox.allowNetwork': true } } }
  const { values } = parse(
    { 'coppice.repositories': { '/a': { [key]: 99, [FILES]: lists } } },
    'user',
    lastGood,
  )
  expect(values).toEqual({ 'coppice.repositories': { '/a': { [key]: 1, [FILES]: lists } } })
})

test.for([
  { chat: { agent: { sandbox: { fileSystem: { linux: lists } }, networkFilter: true } } },
  { [`${FILES}.denyRead`]: ['~/secret'], [FILES.toUpperCase()]: {}, 'chat.agent.networkFilter': true },
  `{ "${FILES}": {}, "chat.agent.networkFilter": true, "${FILES}": { "denyRead": ["~/secret"] } }`,
])('a change replaces every spelling of its key, and nothing else: %j', (written) => {
  for (const value of [{ denyWrite: ['~/other'] }, undefined]) {
    const { values, flaws } = parse(withValue(textOf(written), [FILES], value))
    expect([values, flaws]).toEqual([{ [FILES]: value, 'chat.agent.networkFilter': true }, []])
  }
})
