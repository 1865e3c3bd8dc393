import { execFileSync } from 'node:child_process'
import { mkdirSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { read, World } from '../../e2e/support/world.ts'
import { startModel } from './model.ts'

export const SIZES = [10_000, 100_000]

export const sized = (name, size) => `${name}, ${size.toLocaleString('en')} files`

/** Fifty files to a folder, two folders deep. */
export const pathOf = (index) =>
  `src/area${Math.floor(index / 2500)}/part${Math.floor(index / 50) % 50}/file${index}.txt`

function generate(world, size) {
  const path = join(world.home, 'code/project')
  mkdirSync(path, { recursive: true })
  world.git(path, 'init', '-q')
  const files = Array.from({ length: size }, (_, index) => {
    const text = Array.from({ length: 100 }, (_, line) => `file ${index} line ${line}\n`).join('')
    return `M 644 inline ${pathOf(index)}\ndata ${text.length}\n${text}\n`
  })
  const input = `commit refs/heads/main\ncommitter Bench <bench@example.test> 0 +0000\ndata 5\nStart\n${files.join('')}`
  execFileSync('git', ['fast-import', '--quiet'], { cwd: path, env: world.env, input })
  world.git(path, 'reset', '-q', '--hard')
  return path
}

/** Runs `measure` for a new user who has one generated repository, with the sandbox and checkpoints on. */
export async function withWorld(size, measure, startServer = startModel) {
  const [world, model] = [await World.create(), await startServer()]
  world.onDispose(model.close)
  world.settings({
    'coppice.providers': {
      mock: { kind: 'openai-compatible', baseUrl: `${model.url}/v1`, apiKeyEnv: 'MODEL_KEY' },
    },
    'coppice.models': { 'mock/scripted': { contextTokens: 10_000_000 } },
    'coppice.limits.workingSessions': 100,
    'coppice.limits.stepsPerTurn': 2000,
  })
  const repository = generate(world, size)
  let adding = null
  async function add(client) {
    const { id: repositoryId } = await client.repositories.add({ path: repository })
    await client.repositories.setTrust({ repositoryId, trusted: true })
    return repositoryId
  }
  async function start(steps, { thinkMs = 0, ...options } = {}) {
    const task = model.task(steps, thinkMs)
    const { client } = await world.api()
    adding ??= add(client)
    const repositoryId = await adding
    const pressedAt = performance.now()
    const { id } = await client.sessions.start({ repositoryId, task: task.text, ...options })
    return { ...task, id, pressedAt }
  }
  /** Starts a session and waits for its end. A figure from one that went wrong would mean nothing. */
  async function finish(steps, options) {
    const task = await start(steps, options)
    const { client } = await world.api()
    for await (const events of await client.sessions.events({ id: task.id, after: 0 })) {
      const fault = events.find(
        ({ type, result, problem }) => type === 'approval.requested' || result?.ok === false || problem,
      )
      if (fault) throw new Error(JSON.stringify(fault))
      if (events.some(({ type }) => type === 'turn.ended')) break
    }
    if (task.arrivals.length > steps.length + 1) throw new Error('A request was sent twice.')
    return { ...task, session: await world.get(task.id) }
  }
  try {
    return await measure({ world, model, repository, start, finish })
  } finally {
    await world.dispose()
  }
}

export async function untilAtRest(pid) {
  for (let before = -1; usageOf(pid).processorMs - before > 20 || before < 0; await sleep(3000))
    before = usageOf(pid).processorMs
}

/** Of a process and all its descendants: resident megabytes, and processor time with that of the ones that have ended. */
export function usageOf(pid) {
  const all = readdirSync('/proc').flatMap((entry) => {
    try {
      const fields = read('/proc', entry, 'stat').split(') ').at(-1).split(' ').map(Number)
      const ticks = fields[11] + fields[12] + fields[13] + fields[14]
      return { pid: Number(entry), parent: fields[1], ticks, pages: fields[21] }
    } catch {
      return []
    }
  })
  const family = new Set(all.filter((one) => one.pid === pid))
  for (const member of family) for (const one of all) if (one.parent === member.pid) family.add(one)
  const sum = (key) => [...family].reduce((total, one) => total + one[key], 0)
  return { megabytes: sum('pages') / 256, processorMs: sum('ticks') * 10 }
}
