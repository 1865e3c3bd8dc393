// Five small tasks for a real model on a real Ollama, with nothing forced. How many it solves is only reported.
import { spawnSync } from 'node:child_process'
import { afterAll, beforeAll, expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { attempt, MODELS_OWN_FAULTS } from './attempt.ts'
import { startOllama } from './ollama.ts'

const MODEL = process.env.COPPICE_LIVE_MODEL ?? 'HuggingFaceTB/SmolLM2-1.7B-Instruct'

const files = {
  'README.md': '# Orchard\n\nThe orchard grows plums.\n',
  'config.ini': 'host = localhost\nport = 8080\n',
  'sum.sh': 'echo $(($1 - $2))\n',
  'old.log': 'stale\n',
}

/** Each check is a command in the worktree, with the answer in $ANSWER. */
const tasks = [
  ['Create a file named hello.txt that contains the word hello.', 'grep -qix hello hello.txt'],
  [
    'In config.ini, change the port from 8080 to 9090.',
    'grep -qx "port = 9090" config.ini && grep -qx "host = localhost" config.ini',
  ],
  ['Read README.md and tell me which fruit the orchard grows.', 'echo "$ANSWER" | grep -qi plum'],
  ['Delete the file old.log.', 'test ! -e old.log && test -e README.md'],
  [
    'sum.sh should print the sum of its two arguments, but it subtracts them. Fix it.',
    'grep -qxE "echo .{3}[\\$12 +]*\\)\\)" sum.sh && test "$(sh sum.sh 2 3)" = 5',
  ],
]

let ollama
let model
const outcomes = []
beforeAll(async () => {
  ollama = await startOllama()
  model = await ollama.add(MODEL)
})
afterAll(async () => {
  await ollama?.stop()
  const total = (count) => outcomes.reduce((sum, one) => sum + count(one), 0)
  console.log(
    `${MODEL} solved ${total(({ solved }) => solved)} of ${outcomes.length}, with ${total(({ inputTokens }) => inputTokens)} tokens in and ${total(({ outputTokens }) => outputTokens)} out.`,
  )
})

function connect(world, name, more) {
  world.settings({
    'coppice.providers': { ollama: { kind: 'ollama', baseUrl: ollama.url } },
    'coppice.defaultModel': `ollama/${name}`,
    'coppice.limits.stepsPerTurn': 6,
    ...more,
  })
}

test.for(tasks)('%s', async ([task, check], { world }) => {
  connect(world, model.name)
  const { session, calls, ofType } = await attempt(world, task, files)
  const env = { PATH: '/usr/bin:/bin', ANSWER: session.answer ?? '' }
  const solved = spawnSync('sh', ['-c', check], { cwd: session.worktree, env }).status === 0
  outcomes.push({ solved, ...session.usage })
  console.log(
    `  ${solved ? 'Solved' : 'Not solved'}. The first request had ${ofType('model.replied')[0].usage.inputTokens} tokens.`,
  )
  expect(MODELS_OWN_FAULTS).toContain(session.problem?.code)
  expect(calls.filter(({ ok }) => ok === undefined)).toEqual([])
  expect(await world.json('cost', session.id)).toMatchObject([{ dollars: 0 }])
})

test('a prompt that only the server finds too long is refused, and not cut', async ({ world }) => {
  connect(world, model.name, { 'coppice.models': { [`ollama/${model.name}`]: { contextTokens: 2048 } } })
  // Each digit is a token, which the estimate does not know.
  expect((await attempt(world, '1234567890'.repeat(250))).session.problem.code).toBe('model-context-full')
})

test('a model with no tools says so', async ({ world }) => {
  connect(world, `${model.name}:weights`)
  expect((await attempt(world, 'Hello')).session.problem.code).toBe('model-no-tools')
})
