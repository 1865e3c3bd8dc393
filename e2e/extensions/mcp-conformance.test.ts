import { globSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { shellLine } from '#shared/words.ts'
import { LOOPBACK_ONLY, trusted } from '../support/mcp.ts'
import { read, root, runProgram, World } from '../support/world.ts'

const suite = (args, env = {}) =>
  runProgram(
    process.execPath,
    [...LOOPBACK_ONLY, join(root, 'node_modules/@modelcontextprotocol/conformance/dist/index.js'), ...args],
    { env },
  )

const scenarios = [...(await suite(['list', '--client'])).stdout.matchAll(/- (\S+) \[(.*)\]/g)].map(
  ([, name, versions]) => ({ name, versions }),
)
const extensions = scenarios.filter(({ versions }) => versions === 'extension')

let world
let repositoryId
beforeAll(async () => {
  world = await World.create()
  ;({ repositoryId } = await trusted(world, world.repository()))
})
afterAll(() => world.dispose())

test('the docs name exactly the scenarios that are not run', () => {
  const named = [...read(root, 'docs/set-up/mcp.md').matchAll(/`(auth\/[\w-]+)`/g)].map(([, name]) => name)
  expect(named.sort()).toEqual(extensions.map(({ name }) => name).sort())
  expect(scenarios.length).toBeGreaterThan(20)
})

test.for(scenarios.filter((one) => !extensions.includes(one)))('conformance: $name', async ({ name }) => {
  const results = join(world.folder, 'results', name)
  const command = shellLine([process.execPath, join(root, 'e2e/support/conformance-client.ts')])
  const { stderr } = await suite(['client', '--command', command, '--scenario', name, '-o', results], {
    ...world.env,
    REPOSITORY_ID: repositoryId,
  })
  const checks = globSync('**/checks.json', { cwd: results }).flatMap((file) =>
    JSON.parse(read(results, file)),
  )
  // On a busy machine a reconnection may be late, which the suite only warns of.
  const faults = checks.filter(
    ({ status, id }) => status === 'FAILURE' || (status === 'WARNING' && id !== 'client-sse-retry-timing'),
  )
  expect(faults, stderr).toEqual([])
  expect(checks.map(({ status }) => status)).toContain('SUCCESS')
  // In these two, giving up is the right answer.
  expect(/Client exited with code/i.test(stderr), stderr).toBe(
    ['auth/scope-retry-limit', 'auth/resource-mismatch'].includes(name),
  )
})
