import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import {
  globSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { connect } from '#shared/client.ts'
import { findRunningHost } from '../../electron/discovery/host-address.ts'
import { removeFolder } from '../../electron/host/workspace/worktrees/remove.ts'
import { ScriptedModel } from './scripted-model.ts'

export const root = fileURLToPath(new URL('../..', import.meta.url))
export const MODEL_KEY = 'dummy-model-key-0123456789'

/** Where system programs are, without anything that the person running the tests has added. */
const SYSTEM_PATH = [
  // Scripted agents write their commands for GNU's tools.
  ...globSync('/{opt/homebrew,usr/local}/opt/{gnu-sed,coreutils}/libexec/gnubin'),
  ...['/usr/local/bin', '/usr/bin', '/bin', '/usr/sbin', '/opt/homebrew/bin'],
  ...globSync('/{opt/homebrew,usr/local}/opt/util-linux/bin'),
]

const PATIENCE_MS = 60_000

export function write(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true })
    writeFileSync(join(folder, path), content, { mode: String(content).startsWith('#!') ? 0o755 : 0o644 })
  }
}

export const read = (...path) => readFileSync(join(...path), 'utf8')

export async function until(what, check) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; ) {
    const value = await check()
    if (value) return value
    await new Promise((resolve) => setTimeout(resolve, 25))
  }
  throw new Error(`Gave up waiting for ${what}.`)
}

export function runProgram(program, args, options) {
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'pipe'], ...options })
  const result = { stdout: '', stderr: '' }
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      result[stream] += text
    })
  }
  const done = new Promise((resolve, reject) =>
    child.on('error', reject).on('close', (status) => resolve({ ...result, status })),
  )
  return Object.assign(done, { child, result })
}

/** A user with an empty home folder, an environment made from nothing, and a scripted model. */
export class World {
  model = new ScriptedModel()
  env = {
    PATH: [dirname(process.execPath), ...SYSTEM_PATH].join(delimiter),
    LANG: 'C.UTF-8',
    TERM: 'dumb',
    GIT_CONFIG_NOSYSTEM: '1',
    MODEL_KEY,
  }
  #settings = {}
  #cleanups = []
  #connection

  constructor({ under = tmpdir(), home = 'home', data = '.local/share/coppice' }) {
    this.folder = realpathSync(mkdtempSync(join(under, 'coppice-test-')))
    this.home = this.env.HOME = join(this.folder, home)
    this.data = this.env.COPPICE_HOME = join(this.home, data)
  }

  static async create({ connected = true, ...places } = {}) {
    const world = new World(places)
    write(world.home, {
      '.gitconfig': '[user]\nname = Test User\nemail = user@example.test\n[init]\ndefaultBranch = main\n',
    })
    await world.model.start()
    if (connected) {
      world.settings({
        'coppice.providers': {
          mock: { kind: 'openai-compatible', baseUrl: `${world.model.url}/v1`, apiKeyEnv: 'MODEL_KEY' },
        },
        'coppice.defaultModel': 'mock/scripted',
      })
    }
    return world
  }

  settings(values) {
    write(this.data, { 'settings.json': JSON.stringify(Object.assign(this.#settings, values), null, 2) })
  }

  /** The administrator's policy. Call it before the host starts. */
  policy(values) {
    this.env.COPPICE_POLICY = join(this.folder, 'policy.json')
    writeFileSync(this.env.COPPICE_POLICY, typeof values === 'string' ? values : JSON.stringify(values))
  }

  git(cwd, ...args) {
    return execFileSync('git', args, { cwd, env: this.env, encoding: 'utf8', stdio: 'pipe' }).replace(
      /\n$/,
      '',
    )
  }

  repository(files = { 'README.md': '# Project\n' }, name = 'project') {
    const path = join(this.home, 'code', name)
    mkdirSync(path, { recursive: true })
    this.git(path, 'init', '-q')
    this.commit(path, files, 'Start')
    return path
  }

  commit(path, files, message) {
    write(path, files)
    this.git(path, 'add', '-A')
    this.git(path, 'commit', '-qm', message)
    return this.git(path, 'rev-parse', 'HEAD')
  }

  cli(...args) {
    return runProgram(process.execPath, [join(root, 'dist/node/cli.js'), ...args], {
      env: this.env,
      cwd: this.home,
    })
  }

  /** The exit status and the JSON of a command. */
  async attempt(...args) {
    const { status, stdout } = await this.cli(...args, '--json')
    return { status, json: JSON.parse(stdout) }
  }

  /** The JSON of a command that must succeed. */
  async json(...args) {
    const { status, json } = await this.attempt(...args)
    if (status !== 0)
      throw new Error(`coppice ${args.join(' ')} ended with ${status}: ${JSON.stringify(json)}`)
    return json
  }

  host() {
    return JSON.parse(read(this.data, 'host.json'))
  }

  /** The most memory that the host has had. */
  peakMegabytes() {
    // A Mac tells only what it has now.
    if (process.platform === 'darwin')
      return execFileSync('/bin/ps', ['-o', 'rss=', '-p', `${this.host().pid}`]) / 1024
    return Number(/VmHWM:\s+(\d+)/.exec(read(`/proc/${this.host().pid}/status`))[1]) / 1024
  }

  /** The contract, as the window uses it. Wrapped, because the client is a proxy. */
  async api() {
    if (!this.#connection) {
      this.#connection = await connect(await this.startHost())
    }
    return this.#connection
  }

  /** As the command line does, without the cost of starting that too. It is left to explain a failure. */
  async startHost() {
    const running = await findRunningHost(this.data)
    if (running) return running
    mkdirSync(this.data, { recursive: true, mode: 0o700 })
    const child = spawn(process.execPath, [join(root, 'dist/node/host.js')], {
      cwd: this.data,
      env: this.env,
      detached: true,
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    })
    const [report] = await Promise.race([once(child, 'message'), once(child, 'exit')])
    if (child.connected) child.disconnect()
    child.unref()
    if (!report?.ready) await this.json('list')
    return this.host()
  }

  /** Starts a session whose agent takes `steps`, and waits until it stops or needs the user. */
  async session(repository, steps, options = {}) {
    const { client } = await this.api()
    const task = options.task ?? `Task ${this.model.scripts.size + 1}`
    const started = Promise.withResolvers()
    this.model.script(task, this.#oncePrepared(started.promise, steps))
    const { id: repositoryId } = await client.repositories.add({ path: repository })
    await client.repositories.setTrust({ repositoryId, trusted: true })
    const { id } = await client.sessions.start({ repositoryId, ...options, task })
    started.resolve(id)
    return options.detach ? this.get(id) : this.settled(id)
  }

  /** A first request may come before there is a worktree. A step that is a function expects one. */
  #oncePrepared(starting, steps) {
    const [first, ...rest] = steps
    if (typeof first !== 'function') return steps
    const isSent = async () => (await this.events(await starting, 'message.sent'))[0]
    let prepared = null
    const respond = async (request) => {
      prepared ??= until('the turn', isSent).catch(() => {})
      await prepared
      return first(request)
    }
    return [Object.assign(respond, first), ...rest]
  }

  /** Sets up Git LFS as a user does. */
  installLfs() {
    this.git(this.home, 'lfs', 'install', '--skip-repo')
  }

  /** Expires every reflog and deletes whatever no ref reaches. */
  collectGarbage(repository) {
    this.git(repository, 'reflog', 'expire', '--expire=now', '--all')
    this.git(repository, 'gc', '-q', '--prune=now')
  }

  async reply(id, steps, options = {}) {
    const { client } = await this.api()
    const text = options.text ?? `Message ${this.model.scripts.size + 1}`
    this.model.script(text, steps)
    await client.sessions.send({ id, ...options, text })
    return this.settled(id)
  }

  /** Every request of a session as it went over the wire, with its body parsed. */
  async sent(id) {
    const { client } = await this.api()
    const exchanges = await client.debug.exchanges({ id })
    const traces = await Promise.all(exchanges.map((one) => client.debug.trace({ id, exchangeId: one.id })))
    return traces.map(({ request }) => JSON.parse(request.body))
  }

  /** `choice` is a reason, or the rest of the contract's answer. */
  async answer(id, allow, choice) {
    const rest = typeof choice === 'string' ? { feedback: choice } : choice
    await (await this.api()).client.sessions.answer({ id, allow, ...rest })
    return this.settled(id)
  }

  /** A session with the fields of its chat and its workspace beside its own, which keeps assertions short. */
  async get(id) {
    const { chat, workspace, ...task } = await (await this.api()).client.sessions.get({ id })
    return { ...task, ...chat, ...workspace }
  }

  /** Waits on its events, because polling would keep a tenth of a core busy. */
  async settled(id) {
    const isSettled = ({ status }) => !['queued', 'starting', 'working'].includes(status)
    const first = await this.get(id)
    if (isSettled(first)) return first
    const { client } = await this.api()
    const signal = AbortSignal.timeout(PATIENCE_MS)
    try {
      for await (const events of await client.sessions.events({ id, after: first.seq }, { signal })) {
        const session =
          events.some(({ type }) => /^(turn|approval|session)\./.test(type)) && (await this.get(id))
        if (session && isSettled(session)) return session
      }
    } catch (error) {
      if (!signal.aborted) throw error
    }
    throw new Error('Gave up waiting for the session to settle.')
  }

  /** The session's events so far, or those of one type. */
  async events(id, type) {
    const { client } = await this.api()
    const { seq } = await client.sessions.get({ id })
    const all = []
    for await (const batch of await client.sessions.events({ id, after: 0 })) {
      all.push(...batch)
      if (all.at(-1).seq >= seq) break
    }
    return all.filter((event) => !type || event.type === type)
  }

  async stopHost(signal) {
    const connection = this.#connection
    this.#connection = undefined
    if (signal) process.kill(this.host().pid, signal)
    else await this.#shutDown()
    await connection?.closed
  }

  async #shutDown() {
    const running = await findRunningHost(this.data)
    if (!running) return
    const { client, closed } = await connect(running)
    await client.host.shutdown()
    await closed
  }

  /** Command lines of the live processes that this world's programs started. */
  processes() {
    // The host's helper for starting git comes and goes by itself, and must not outlive the host.
    const all = this.#allProcesses()
    return all.some((line) => line.includes('host.js'))
      ? all.filter((line) => !line.includes('launcher.js'))
      : all
  }

  #allProcesses() {
    if (process.platform === 'darwin')
      return execFileSync('/bin/ps', ['-xEww', '-o', 'command='], { encoding: 'utf8', maxBuffer: Infinity })
        .split('\n')
        .filter((line) => line.includes(this.folder))
    return readdirSync('/proc').flatMap((pid) => {
      try {
        // On a Mac, a sandbox's home folder ends as the user's does.
        return read('/proc', pid, 'environ')
          .split('\0')
          .some((one) => one.startsWith('HOME=') && one.endsWith(this.home))
          ? read('/proc', pid, 'cmdline').replaceAll('\0', ' ')
          : []
      } catch {
        return []
      }
    })
  }

  /** An assertion about a session seldom says that the session had failed, or why. */
  async printProblems() {
    const sessions = (await this.#connection?.client.sessions.list().catch(() => [])) ?? []
    for (const { title, status, problem } of sessions) console.error(title, status, problem ?? '')
  }

  onDispose(cleanup) {
    this.#cleanups.push(cleanup)
  }

  async dispose() {
    await this.stopHost()
    for (const cleanup of this.#cleanups.reverse()) await cleanup()
    await this.model.stop()
    await removeFolder(this.folder)
  }
}
