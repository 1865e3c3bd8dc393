// Bash runs each generated line with only harmless stubs on its PATH. Whatever it ran or wrote, the parser
// must have foreseen, unless it said that it did not understand the line.
import { spawnSync } from 'node:child_process'
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import * as fc from 'fast-check'
import { afterAll, expect, test } from 'vitest'
import { parseShell } from './parse.ts'

const SEED = Number(process.env.COPPICE_TEST_SEED ?? 1)
const RUNS = Number(process.env.COPPICE_TEST_RUNS ?? 400)

const folder = mkdtempSync(join(tmpdir(), 'coppice-shell-'))
const [bin, calls, cwd] = ['bin', 'calls', 'cwd'].map((name) => join(folder, name))
afterAll(() => rmSync(folder, { recursive: true }))

mkdirSync(bin)
for (const name of ['aa', 'bb', 'cc'])
  writeFileSync(join(bin, name), `#!/bin/sh\nprintf '%s\\0' ${name} "$@" > ${calls}/$$\n`, { mode: 0o755 })
for (const name of ['bash', 'env', 'nice', 'timeout', 'xargs'])
  symlinkSync(`/usr/bin/${name}`, join(bin, name))

function runInBash(line) {
  for (const path of [calls, cwd]) {
    rmSync(path, { recursive: true, force: true })
    mkdirSync(path)
  }
  // The fourth stream stays open until the last process that the line started has ended.
  const options = {
    cwd,
    env: { PATH: bin, HOME: cwd, v: 'bb -x' },
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  }
  spawnSync('/bin/bash', ['--norc', '-c', '--', line], options)
  return {
    ran: readdirSync(calls).map((name) => readFileSync(join(calls, name), 'utf8').split('\0').slice(0, -1)),
    wrote: readdirSync(cwd),
  }
}

function fits(words, argv) {
  const open = words.findIndex(({ kind }) => kind !== 'literal')
  const known = words.slice(0, open === -1 ? undefined : open).map(({ text }) => text)
  if (
    open !== -1 &&
    argv.slice(open).some((word) => word.startsWith('-')) &&
    words.slice(open).every(({ kind, text }) => kind !== 'unknown' && !text.startsWith('-'))
  )
    return false
  return (
    (open !== -1 || known.length === argv.length) &&
    known.every((text, at) => (at ? text : basename(text)) === argv[at])
  )
}

/** Whether the parser claimed to understand the line. */
async function compare(line) {
  const parsed = await parseShell(line)
  if (parsed.unclear) return false
  const { ran, wrote } = runInBash(line)
  expect({
    line,
    unforeseen: ran.filter((argv) => argv.length > 0 && !parsed.commands.some((words) => fits(words, argv))),
    unforeseenWrites: wrote.filter(
      (name) => !parsed.writes.some(({ kind, text }) => kind !== 'literal' || text === name),
    ),
  }).toEqual({ line, unforeseen: [], unforeseenWrites: [] })
  return true
}

const oneOf = (...values) => fc.constantFrom(...values)
const joined = (parts, separator, maxLength) =>
  fc.array(parts, { minLength: 1, maxLength }).map((all) => all.join(separator))
const form = (texts, ...parts) => fc.tuple(...parts).map((values) => String.raw({ raw: texts }, ...values))

const program = oneOf('aa', 'bb', 'cc', 'a"a"', "'bb'", 'c\\c', '""aa', "$'bb'")
const { line: wellFormed } = fc.letrec((tie) => ({
  piece: fc.oneof(
    { depthSize: 'small', withCrossShrink: true },
    {
      weight: 9,
      arbitrary: oneOf(
        'x',
        '-f',
        '--n=1',
        '"p q"',
        "'$(bb)'",
        '"a\\"b"',
        '\\;',
        '"\\$v"',
        '$v',
        '"$v"',
        '*',
        'x*',
        '{p,q}',
        '0',
        '12',
        'é',
        '"#"',
        "''",
      ),
    },
    form`$(${tie('line')})`,
    form`"$(${tie('simple')})"`,
    form`<(${tie('simple')})`,
    form`\`${program} x\``,
  ),
  simple: form`${oneOf('', '', '', 'env ', 'nice -n 1 ', 'timeout 9 ', 'command ', 'time ', 'V=1 ', 'xargs ', '>o ')}${program} ${joined(joined(tie('piece'), '', 2), ' ', 2)}${oneOf('', '', '', ' >f', ' >> "g h"', ' 2>&1', ' &>f', ' <<< x')}`,
  line: fc.oneof(
    { depthSize: 'small', withCrossShrink: true },
    { weight: 6, arbitrary: tie('simple') },
    {
      weight: 3,
      arbitrary: form`${tie('simple')}${oneOf('; ', ' && ', ' || ', ' | ', ' & ', '\n')}${tie('line')}`,
    },
    form`( ${tie('line')} )`,
    form`{ ${tie('line')}; } >k`,
    form`if [ -n x ]; then ${tie('line')}; fi`,
    form`case $v in bb*) ${tie('line')};; x|y) aa;; esac`,
    form`[[ -n "$v" && x == x* ]] && ${tie('simple')}`,
    form`trap '${program} x' EXIT`,
    form`for i in 1; do ${tie('line')}; done`,
    form`${oneOf('bash -c', 'eval')} "${oneOf('aa x', 'bb; cc >f')}"`,
    form`${program} ${oneOf('', '- ')}<<${oneOf('E', "'E'")}${oneOf('', ' >f', ' | cc')}\n${oneOf('text', '$(bb)', '`bb`', '$v')}\nE\ncc`,
  ),
}))

// No slash, tilde or dot, so that nothing can be written outside the folder.
const NOISE = [
  ...' \t\n\r\\\'"`$#;&|<>(){}[]!=*-,012E'.split(''),
  '\\\n',
  ' aa ',
  'bb',
  '$(',
  '${',
  '<<',
  '>&',
  '$((',
  "$'",
  '$"',
  '\u00a0',
  ' # ',
  '\nE\n',
]
const noise = oneOf(...NOISE)

const damaged = fc
  .tuple(wellFormed, fc.array(fc.tuple(fc.nat(), fc.nat(2), noise), { minLength: 1, maxLength: 3 }))
  .map(([line, edits]) =>
    edits.reduce((text, [position, length, insert]) => {
      const at = position % (text.length + 1)
      return text.slice(0, at) + insert + text.slice(at + length)
    }, line),
  )

test.for([
  ['well-formed lines', wellFormed, 0.6],
  ['damaged lines', damaged, 0.1],
  ['noise', form`aa ${joined(noise, '', 7)}`, 0.05],
])(
  'bash runs and writes nothing that the parser did not foresee: %s',
  { timeout: 3_600_000 },
  async ([, lines, share]) => {
    let understood = 0
    await fc.assert(
      fc.asyncProperty(lines, async (line) => {
        if (await compare(line)) understood++
      }),
      { seed: SEED, numRuns: RUNS },
    )
    // A parser that understood nothing would never be wrong.
    expect(understood / RUNS).toBeGreaterThan(share)
  },
)

test.for(['aa x y', 'aa "x" >f', 'aa $(bb)|cc', 'aa <<E\nbb\nE'])(
  'nor with any one piece of noise anywhere in %j',
  async (line) => {
    const variants = [...line, ''].flatMap((_, at) =>
      NOISE.map((piece) => line.slice(0, at) + piece + line.slice(at)),
    )
    let understood = 0
    for (const variant of variants) if (await compare(variant)) understood++
    expect(understood / variants.length).toBeGreaterThan(0.2)
  },
)
