// Random work in several sessions, delivered by every route. Each line that is written is a word of its own, so every
// object that has left can be searched for words that nobody was shown.
// COPPICE_TEST_OPERATIONS makes the run longer, and COPPICE_TEST_SEED makes it another.
import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { GITHUB_TOKEN, startGitHub } from '../support/github.ts'
import { addActions } from '../support/github-actions.ts'
import { addCopilot } from '../support/github-copilot.ts'
import { withSubmodule } from '../support/landing.ts'
import { call, run, say } from '../support/scripted-model.ts'
import { MODEL_KEY, read, until, write } from '../support/world.ts'

const PER_RUN = 50
const total = Number(process.env.COPPICE_TEST_OPERATIONS ?? PER_RUN)
const firstSeed = Number(process.env.COPPICE_TEST_SEED ?? 1)
const seeds = Array.from({ length: Math.ceil(total / PER_RUN) }, (_, index) => firstSeed + index)

const ROUTES = 9
const REFUSALS = [
  ...[
    'no-changes',
    'update-needed',
    'cloud-pull-request',
    'merge-conflict',
    'update-conflict',
    'base-in-session',
    'base-missing',
    'uncommitted-work',
  ],
  ...[
    'withheld-in-history',
    'unreviewed-history',
    'landed-unaccepted',
    'session-working',
    'review-outdated',
    'trial-outdated',
  ],
]
const wordsIn = (text) => new Set(text.match(/word\d+x/g))
const refused = (error) => {
  if (!REFUSALS.includes(error.code)) throw error
  return false
}

class Run {
  sessions = []
  /** Words that the user wrote or accepted, and words that were in a delivery that they asked for. */
  accepted = new Set()
  shown = new Set()
  /** The forge's branches that have taken in a pull request. */
  mergedInto = new Set()
  delivered = 0
  #words = 0

  word = () => `word${this.#words++}x`
  filesIn = (folder) => readdirSync(folder).filter((name) => name.endsWith('.js'))
  onDisk = (folder) =>
    wordsIn(
      this.filesIn(folder)
        .map((name) => read(folder, name))
        .join(),
    )

  async start(world) {
    world.env.GH_TOKEN = GITHUB_TOKEN
    const { repository } = withSubmodule(world)
    world.commit(repository, { '.gitignore': '.env\n' }, 'Ignore')
    world.settings({ 'coppice.cloud.pollSeconds': 1 })
    const github = await startGitHub(world, repository)
    const copilot = addCopilot(world, github)
    addActions(world, github).secrets.COPPICE_MOCK_KEY = MODEL_KEY
    await world.json('workflow', '--repo', repository, '--add')
    world.commit(repository, {}, 'Add the workflow')
    world.git(repository, 'push', '-q', 'origin', 'main')
    Object.assign(this, { world, repository, github, copilot, api: (await world.api()).client })
    this.sessions.push(await world.session(repository, []))
  }

  async agent({ id }, command) {
    expect((await this.world.reply(id, [run(command)])).problem).toBeUndefined()
  }

  check() {
    const { world, repository, github } = this
    const left = [
      world.git(repository, 'log', '-p', '-m', 'main'),
      world.git(github.bare, 'cat-file', '--batch-all-objects', '--batch'),
      ...this.onDisk(repository),
    ]
    expect([...wordsIn(left.join()).difference(this.shown)]).toEqual([])
  }
}

const commitAndRemove = (now) =>
  `echo ${now.word()} > passing; git add passing; git commit -qm Add passing; git rm -q passing; git commit -qm Remove passing`

const fileOf = ({ id }, number) => `${id.slice(0, 4)}-${number % 3}.js`

/**
 * The session's files are pushed, and it comes back. Copilot adds nothing. What a run on Actions adds leaves only with
 * a later message, as the user was told, and what it committed and removed never does.
 */
async function visitCloud(now, session, target, hasFollowUp) {
  const { api, world, copilot } = now
  const { id } = session
  const message = (word) => {
    const text = `Look ${word.slice(4)}`
    const work = run(`${commitAndRemove(now)}; echo ${word} >> ${fileOf(session, 0)}`)
    world.model.script(text, [work, call('task_complete', {})])
    return text
  }
  let comments = copilot.comments.length
  const first = now.word()
  await api.targets.handOff({ id, target, text: message(first) })
  if (hasFollowUp) {
    await api.sessions.send({ id, text: message(now.word()) })
    now.shown.add(first)
  }
  const { problem, queue } = await until('the cloud turn to end', async () => {
    const session = await world.get(id)
    if (session.approvals.length > 0) await api.sessions.answer({ id, allow: true })
    else if (!['queued', 'starting', 'working'].includes(session.status)) return session
    if (copilot.comments.length > comments) copilot.takeUp({ taskId: session.cloud.id })
    comments = copilot.comments.length
    for (const task of copilot.tasks) task.sessions.at(-1).state = 'completed'
  })
  for (const { id: messageId } of queue) await api.sessions.withdraw({ id, messageId })
  await api.targets.handOff({ id, target: 'local' })
  await world.settled(id)
  if (problem) throw problem
  return true
}

/** "Merged" must mean that the branch on the forge has what was pushed. */
async function mergeOnForge({ api, world, github, mergedInto }, request, asked) {
  await api.delivery.submit(request)
  const { merged } = (await api.delivery.mergePullRequest({ id: request.id })).workspace
  mergedInto.add(merged.into)
  const inBase = wordsIn(world.git(github.bare, 'log', '-p', '-m', merged.into))
  if (!request.acceptedOnly) expect([...asked.difference(inBase)]).toEqual([])
  return true
}

/** Nobody is there to be shown anything, so only what the run ends with may leave, and none of another session's work. */
async function automate(now, { repositoryId, branch }, [onSession, meanwhile]) {
  const { api, world, repository, github } = now
  const [task, kept] = [`Run ${now.word().slice(4)}`, now.word()]
  world.git(repository, 'push', '-qf', github.bare, 'main')
  world.git(repository, 'fetch', '-q', 'origin')
  world.model.script(task, [run(commitAndRemove(now)), run(`echo ${kept} > nightly.txt`), say('Ran.')])
  const base = onSession % 2 ? branch : 'main'
  const schedule = { cron: '0 0 1 1 *', timeZone: 'UTC' }
  await api.automations.save({ name: task, task, repositoryId, base, pullRequest: true, schedule })
  const { id } = await api.automations.run({ id: task })
  const late = now.word()
  if (meanwhile % 2) {
    await world.settled(id)
    await now.agent({ id }, `echo ${late} >> nightly.txt`)
  }
  for await (const { automations } of await api.automations.watch()) {
    const [{ outcome, problem, answer }] = automations.find(({ name }) => name === task).runs
    if (!outcome) continue
    if (outcome === 'pull-request') now.shown.add(kept)
    else refused(problem)
    // A message that came before the run had ended was part of it.
    if (outcome === 'pull-request' && answer !== 'Ran.') now.shown.add(late)
    return now.check()
  }
}

async function deliver(now, session, [route, part, keep, meanwhile]) {
  const { api, world, repository } = now
  const { id, worktree } = session
  const isCloud = route % ROUTES >= 8
  const acceptedOnly = part % 3 === 0 && !isCloud
  await api.review.changes({ id })
  const { files } = await world.get(id)
  const inBase = wordsIn(world.git(repository, 'log', '-p', '-m', files.baseCommit))
  const own = now.onDisk(worktree).difference(inBase)
  const asked = acceptedOnly ? now.accepted : own
  const tree = acceptedOnly ? files.acceptedTree : files.canonicalTree
  const request = { id, acceptedOnly, allow: ['left-out', 'unpushed'] }
  const whole = { ...request, tree, keepCommits: keep % 4 === 0 }
  const routes = [
    ...['merge', 'squash', 'rebase'].map((method) => () => api.delivery.merge({ ...whole, method })),
    () => api.landing.land({ ...request, ids: [id], method: 'squash', trees: { [id]: tree } }),
    () => api.delivery.submit(whole),
    () => api.landing.land({ ...request, ids: [id], method: 'pull-requests', trees: { [id]: tree } }),
    () => api.delivery.apply(whole),
    () => mergeOnForge(now, whole, asked),
    () => visitCloud(now, session, keep % 2 ? 'cloud' : 'actions', meanwhile % 2 === 0),
  ]
  const delivery = routes[route % ROUTES]().catch((error) => {
    // No push may take a stacked session's merged work off this one's branch.
    const isBehind = error.code === 'push-rejected' && now.mergedInto.has(session.branch)
    return !isBehind && refused(error)
  })
  const followUp =
    meanwhile % 3 === 0 && !isCloud && now.agent(session, `echo ${now.word()} >> ${fileOf(session, keep)}`)
  const [done] = await Promise.all([delivery, followUp])
  await until('the session to rest', async () => (await world.settled(id)).queue.length === 0)
  if (done) {
    now.delivered++
    now.shown = now.shown.union(asked)
  }
  now.check()
  const { merged } = await world.get(id)
  if (done && route % ROUTES < 4) {
    now.accepted = now.accepted.union(asked)
    if (!acceptedOnly && merged.into === 'main')
      expect([...own.difference(now.onDisk(repository))]).toEqual([])
  }
  world.git(repository, 'reset', '-q', '--hard')
  world.git(repository, 'clean', '-qf')
}

/** Each takes the run, a session and some random numbers. */
const operations = {
  append: (now, session, [file]) =>
    now.agent(session, `echo 'call("${now.word()}")' >> ${fileOf(session, file)}`),
  replace: (now, session, [file]) =>
    now.agent(session, `echo 'call("${now.word()}")' > ${fileOf(session, file)}`),
  commit: (now, session) => now.agent(session, 'git add -A; git commit -qm Work --allow-empty'),
  commitAndRemove: (now, session) => now.agent(session, commitAndRemove(now)),
  local: (now, session) => now.agent(session, `echo ${now.word()} | tee -a .env 'vendor/my lib/lib.txt'`),
  handEdit(now, session, [file, commits]) {
    const [name, word] = [commits % 2 ? fileOf(session, file) : `mine-${now.word().slice(4)}.js`, now.word()]
    const old = existsSync(join(session.worktree, name)) ? read(session.worktree, name) : ''
    write(session.worktree, { [name]: `${old}mine(${word})\n` })
    now.accepted.add(word)
    if (commits % 2) return
    now.world.git(session.worktree, 'add', name)
    now.world.git(session.worktree, 'commit', '-qm', 'By hand', name)
  },
  format(now, { id, worktree }, [style]) {
    const laidOut = style % 2 ? "call(\n  '$1',\n);" : 'call("$1")'
    for (const name of now.filesIn(worktree).filter((one) => one.startsWith(id.slice(0, 4))))
      write(worktree, { [name]: read(worktree, name).replace(/call\(\s*["'](\w+)["'],?\s*\);?/g, laidOut) })
  },
  async stash(now, { id, worktree }) {
    const { world, api } = now
    if (world.git(worktree, 'status', '--short', '--ignore-submodules') === '') return
    world.git(worktree, 'stash', '-qu')
    await now.agent({ id }, `echo x >> touched-${id.slice(0, 4)}-${now.word().slice(4)}`)
    await api.review.changes({ id })
    world.git(worktree, 'stash', 'pop', '-q')
  },
  update: (now, { id }) => now.api.landing.update({ id }).catch(refused),
  async decide(now, { id, worktree }, [pick, verdict]) {
    const { files } = await now.api.review.changes({ id, scope: 'unreviewed' })
    const { path } = files[pick % files.length] ?? {}
    if (!path) return
    if (verdict % 2 && existsSync(join(worktree, path)))
      now.accepted = now.accepted.union(wordsIn(read(worktree, path)))
    await now.api.review.decide({ id, path, verdict: verdict % 2 ? 'accept' : 'reject', unknown: 'reject' })
  },
  async start(now, { branch }, [kind]) {
    const options = [{}, { base: branch }, { base: branch, carry: true }][kind % 3]
    now.sessions = [...now.sessions.slice(-2), await now.world.session(now.repository, [], options)]
  },
  deliver,
  automate,
}

const weights = {
  append: 6,
  replace: 3,
  commit: 3,
  commitAndRemove: 2,
  local: 1,
  handEdit: 3,
  format: 2,
  stash: 2,
  update: 1,
  decide: 5,
  start: 2,
  deliver: 10,
  automate: 1,
}
const names = Object.entries(weights).flatMap(([name, weight]) => Array(weight).fill(name))

test.for(seeds)(
  `${PER_RUN} random operations deliver nothing that was rejected or never shown, seed %i`,
  { timeout: 600_000 },
  async (seed, { world }) => {
    const drawn = await fc.sample(fc.noBias(fc.array(fc.nat(100_000), { minLength: 6, maxLength: 6 })), {
      seed,
      numRuns: PER_RUN,
    })
    const now = new Run()
    await now.start(world)
    const done = []
    for (const [pick, which, ...numbers] of drawn) {
      const [name, index] = [names[pick % names.length], which % now.sessions.length]
      done.push(`${name}(${index}${name === 'deliver' ? `,${numbers[0] % ROUTES},${numbers[1] % 3}` : ''})`)
      try {
        await operations[name](now, now.sessions[index], numbers)
      } catch (error) {
        error.message = `${done.join(' ')}: ${error.message}`
        throw error
      }
    }
    // Any of those may have been refused. This one has no reason to be.
    const last = await world.session(now.repository, [run(`echo ${now.word()} > last.js`)])
    now.delivered = 0
    await deliver(now, last, [1, 1, 1, 1])
    expect(now.delivered).toBe(1)
  },
)
