import { lstatSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { z } from 'zod'
import { repositoryShape, settingsSchema } from './schema.ts'
import { Settings } from './settings.ts'

function open(content) {
  const folder = mkdtempSync(join(tmpdir(), 'coppice-settings-'))
  writeFileSync(join(folder, 'real.json'), content)
  symlinkSync('real.json', join(folder, 'settings.json'))
  const settings = new Settings(join(folder, 'settings.json'))
  onTestFinished(() => {
    settings.close()
    rmSync(folder, { recursive: true })
  })
  return settings
}

const clean = '{\n  "coppice.defaultModel": "local/模型"\n}\n'

test.for([
  ['a byte order mark', `\uFEFF${clean}`],
  ['CRLF', clean.replaceAll('\n', '\r\n')],
  ['comments and a trailing comma', `// Mine\n${clean.replace('型"', '型", /* for now */')}`],
  ["other programs' keys", clean.replace('{', '{ "editor.fontSize": 14,')],
])('a file with %s reads like a clean one', ([, content]) => {
  const settings = open(content)
  expect([settings.get('coppice.defaultModel'), settings.problem]).toEqual(['local/模型', undefined])
})

test.for([
  ['{ "coppice.checks.fixAttempts": 99 }', 'line 1: coppice.checks.fixAttempts: Use at most 10.'],
  ['{\n  "a": 1\n  "b": 2\n}', 'line 3: Comma expected.'],
  ['{\n\n  "coppice.limits.stepsPerTurn": "nine"\n}', 'line 3: coppice.limits.stepsPerTurn: Use a number.'],
  [
    '{ "coppice.providers": {\n"a": { "kind": "openai-compatible" } } }',
    'line 2: coppice.providers > a: An openai-compatible provider needs a "baseUrl".',
  ],
  [
    '{ "coppice.providers": { "a": { "kind": "openai",\n"apiKey": "x" } } }',
    'line 2: coppice.providers > a > apiKey: Keys do not belong in this file.',
  ],
  [Buffer.from(`\uFEFF${clean}`, 'utf16le'), 'UTF-8'],
])(
  'a bad file keeps the last good values, points at the line, and is not overwritten: %#',
  ([content, message]) => {
    const settings = open(clean)
    writeFileSync(settings.file, content)
    expect([settings.get('coppice.defaultModel'), settings.problem.message]).toEqual([
      'local/模型',
      expect.stringContaining(message),
    ])
    expect(() => settings.update(['coppice.defaultModel'], 'a/b')).toThrow(message)
    expect(readFileSync(settings.file)).toEqual(Buffer.from(content))
  },
)

test('an update keeps comments, and a file that is a link stays one', () => {
  const settings = open(`// Mine\n${clean}`)
  settings.update(['coppice.defaultModel'], 'a/b')
  expect(readFileSync(settings.file, 'utf8')).toBe('// Mine\n{\n  "coppice.defaultModel": "a/b"\n}\n')
  expect([lstatSync(settings.file).isSymbolicLink(), settings.get('coppice.defaultModel')]).toEqual([
    true,
    'a/b',
  ])
})

test("a repository's rules under a folder that is not there are named, until it is", () => {
  const settings = open(clean)
  const folder = `${settings.file}.project`
  settings.set({ 'chat.agent.networkFilter': true }, { path: folder, trusted: true })
  expect(settings.problems([]).own.message).toContain(
    `line 4: coppice.repositories > ${folder}: There is no such`,
  )
  expect(settings.isUnderstood()).toBe(true)
  mkdirSync(folder)
  expect(settings.problems([]).own).toBeUndefined()
})

test('a switch has a default, since the Settings page shows one without as off', () => {
  const { properties } = z.toJSONSchema(settingsSchema, { io: 'input' })
  // That one means something only in a policy, and only when it is false.
  const { 'chat.tools.global.autoApprove': _, ...rest } = properties
  const switches = Object.entries(rest).filter(([, { type }]) => type === 'boolean')
  expect(switches.length).toBeGreaterThan(10)
  expect(switches.filter(([, { default: value }]) => value === undefined).map(([key]) => key)).toEqual([])
})

// To write the file anew: npx vitest run settings --update
test('the published schema is current', async () => {
  const schema = {
    ...z.toJSONSchema(settingsSchema, { io: 'input', target: 'draft-7' }),
    title: 'Coppice settings',
    allowTrailingCommas: true,
  }
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot(
    '../../../../docs/settings.schema.json',
  )
})

test('the reference of settings is current', async () => {
  const { properties } = z.toJSONSchema(settingsSchema, { io: 'input' })
  const rows = Object.entries(properties).map(([key, { default: value, description }]) => {
    expect(description, key).toBeTruthy()
    const cells = [
      `\`${key}\``,
      value === undefined ? '' : `\`${JSON.stringify(value)}\``,
      key in repositoryShape ? 'Yes' : '',
      description.replace(/[*<]/g, '\\$&'),
    ]
    return `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |\n`
  })
  await expect(`# All settings

Look up any key here. [Settings](settings.md) has an example, and says where keys go and which layer wins. This page is generated from the schema.

| Key | Default | For one repository | Meaning |
| --- | --- | --- | --- |
${rows.sort().join('')}`).toMatchFileSnapshot('../../../../docs/reference/all-settings.md')
})
