import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { openLog } from './log.ts'

test('the log keeps its newest lines, masked, in four files, across restarts', () => {
  const folder = mkdtempSync(join(tmpdir(), 'coppice-log-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  for (let index = 0; index < 11; index++)
    openLog(folder, (line) => line.replace('key', '***')).info({ index, filler: 'x'.repeat(3e6) }, 'key')
  const linesOf = (name) =>
    readFileSync(join(folder, name), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
      .map(({ index, msg }) => `${index} ${msg}`)
  expect(Object.fromEntries(readdirSync(folder).map((name) => [name, linesOf(name)]))).toEqual({
    'host.log': ['10 ***'],
    'host.1.log': ['8 ***', '9 ***'],
    'host.2.log': ['6 ***', '7 ***'],
    'host.3.log': ['4 ***', '5 ***'],
  })
})
