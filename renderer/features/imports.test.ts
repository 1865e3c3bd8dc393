import { globSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'

// The import rules can forbid every cycle between folders or none, so pairs are looked for here.
test('no two features import each other', () => {
  const imports = new Set(
    globSync('*/*.{ts,tsx}', { cwd: import.meta.dirname }).flatMap((file) =>
      [...readFileSync(join(import.meta.dirname, file), 'utf8').matchAll(/'\.\.\/([\w-]+)\//g)].map(
        ([, other]) => `${dirname(file)} ${other}`,
      ),
    ),
  )
  expect(imports).toContain('board status')
  expect([...imports].filter((pair) => imports.has(pair.split(' ').reverse().join(' ')))).toEqual([])
})
