// The manual's links and examples are tried, so that none goes stale or is spoilt by a formatter.
import { execFileSync } from 'node:child_process'
import { existsSync, globSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, vi } from 'vitest'
import { parseSettings } from '../../electron/host/base/settings/parse.ts'
import { test } from '../support/fixtures.ts'
import { read, root } from '../support/world.ts'

const FENCE = /^```(\w+)\n(.*?)^```/gms

const pages = globSync(['*.md', 'docs/**/*.md'], { cwd: root })
const prose = (path) => read(path).replace(FENCE, '')
const examples = pages.flatMap((page) => {
  const text = read(root, page)
  return [...text.matchAll(FENCE)].map(({ 1: language, 2: code, index }) => ({
    page,
    language,
    code,
    savedAs: /`(\.(?:github|vscode)\/[^`]+)`[^`]*:\n\n$/.exec(text.slice(0, index))?.[1],
  }))
})

const anchorsOf = (path) =>
  [...prose(path).matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  )

test('every link leads somewhere, and the README lists every page', () => {
  const broken = pages.flatMap((page) =>
    [...prose(join(root, page)).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)]
      .filter(([, file, anchor]) => {
        const path = join(root, file ? join(dirname(page), file) : page)
        return !existsSync(path) || (anchor && !anchorsOf(path).includes(anchor))
      })
      .map(([link]) => `${page}: ${link}`),
  )
  expect(broken).toEqual([])
  expect(
    pages.filter((page) => page !== 'README.md' && !read(root, 'README.md').includes(`(${page})`)),
  ).toEqual([])
})

/** Afresh, because a parser remembers the options that it has seen. */
async function programThatOnlyParses() {
  vi.resetModules()
  const { program } = await import('../../electron/cli/program.ts')
  for (const command of program.commands) command.action(() => {})
  return program.action((dir) => expect(dir).toBeUndefined())
}

test('every command that is shown is understood, and the reference has them all', async () => {
  const calls = examples
    .filter(({ language }) => language === 'sh')
    .flatMap(({ code }) => [...code.matchAll(/(?:^|&& |\$\(|<\()coppice ([^&|)\n]*)/gm)])
  expect(calls.length).toBeGreaterThan(40)
  for (const [call, line] of calls) {
    const words = execFileSync('bash', ['--norc', '-c', `printf '%s\\n' ${line}`], {
      encoding: 'utf8',
      env: { PATH: process.env.PATH, id: '3fa9' },
    })
    const parsing = (await programThatOnlyParses()).parseAsync(words.trimEnd().split('\n'), { from: 'user' })
    await expect(parsing, call).resolves.toBeTruthy()
  }
  const reference = read(root, 'docs/reference/cli.md')
  const names = (await programThatOnlyParses()).commands.map((command) => command.name())
  expect(names.filter((name) => !new RegExp(`\`${name}[ \`]`).test(reference))).toEqual([])
})

test('every example of settings is free of mistakes', () => {
  const settings = examples.filter(
    ({ language, code }) => language === 'jsonc' && !code.includes('"servers"'),
  )
  expect(settings.length).toBeGreaterThan(10)
  for (const { page, code } of settings) {
    const { flaws, values } = parseSettings(code, 'user')
    expect([flaws, Object.keys(values).length > 0], `${page}\n${code}`).toEqual([[], true])
  }
})

test('every file that the reader is told to save is read with no complaint', async ({ world }) => {
  const files = examples.filter(({ savedAs }) => savedAs)
  const repository = world.repository(Object.fromEntries(files.map(({ savedAs, code }) => [savedAs, code])))
  const { items, diagnostics } = await world.json('customizations', '--repo', repository, '--trust')
  expect(diagnostics).toEqual([])
  const found = items.filter(({ path }) => path?.startsWith(repository))
  expect(found.map(({ kind, name }) => `${kind} ${name}`)).toEqual([
    'agent Orchestrator',
    'instructions tests',
    'hook PostToolUse',
    'mcp-server docs',
    'mcp-server db',
  ])
})
