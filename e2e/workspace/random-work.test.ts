// Random sequences of edits, commits, decisions, restores and restarts, checked against a model after each.
// COPPICE_TEST_OPERATIONS makes the run longer, and COPPICE_TEST_SEED makes it another.
import { execFileSync } from 'node:child_process'
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import * as fc from 'fast-check'
import { expect } from 'vitest'
import {
  anchor,
  attributes,
  bytesOf,
  hunksBetween,
  isText,
  kinds,
  listingOf,
  SLOTS,
} from '../support/file-model.ts'
import { test } from '../support/fixtures.ts'
import { edit, run } from '../support/scripted-model.ts'
import { read, write } from '../support/world.ts'

const PER_SESSION = 50
const total = Number(process.env.COPPICE_TEST_OPERATIONS ?? 4 * PER_SESSION)
const firstSeed = Number(process.env.COPPICE_TEST_SEED ?? 1)
// Each seed runs in two places.
const seeds = Array.from({ length: Math.ceil(total / (2 * PER_SESSION)) }, (_, index) => firstSeed + index)

/** Even seeds run in a SHA-256 repository and under these, none of which may change what Coppice does. */
const unusualSettings = {
  'branch.autoSetupMerge': 'always',
  'color.ui': 'always',
  'core.abbrev': '5',
  'core.bigFileThreshold': '1',
  'core.checkStat': 'minimal',
  'core.ignoreStat': 'true',
  'core.logAllRefUpdates': 'false',
  'core.splitIndex': 'true',
  'diff.context': '9',
  'diff.external': 'false',
  'diff.renames': 'false',
  'feature.manyFiles': 'true',
  'i18n.logOutputEncoding': 'UTF-16',
  'log.showSignature': 'true',
  'status.showUntrackedFiles': 'no',
}

const quote = (word) => `'${word.replaceAll("'", `'\\''`)}'`

/** A shell line that turns one version of a file into another. */
function scriptFor(index, old, fresh) {
  const steps = old && (old.name !== fresh?.name || kinds[index].link) ? [`rm ./${quote(old.name)}`] : []
  if (!fresh) return steps.join()
  const [name, bytes] = [`./${quote(fresh.name)}`, bytesOf(index, fresh)]
  steps.push(`mkdir -p ./${quote(dirname(fresh.name))}`)
  if (kinds[index].link) steps.push(`ln -s ${bytes} ${name}`)
  else
    steps.push(
      `echo ${bytes.toString('base64')} | base64 -d > ${name}`,
      `chmod ${fresh.executable ? '+' : '-'}x ${name}`,
    )
  return steps.join(' && ')
}

const isUsers = (line) => /^(staged|untracked)\.txt /.test(line)

function listing(worktree) {
  return readdirSync(worktree, { recursive: true, withFileTypes: true })
    .filter(
      (entry) =>
        !entry.isDirectory() && !/(^|\/)\.git/.test(relative(worktree, join(entry.parentPath, entry.name))),
    )
    .map((entry) => {
      const path = join(entry.parentPath, entry.name)
      const content = entry.isSymbolicLink()
        ? `link ${readlinkSync(path)}`
        : `${(lstatSync(path).mode & 0o100) !== 0} ${readFileSync(path, 'latin1')}`
      return `${relative(worktree, path)} ${content}`
    })
    .sort()
}

class Run {
  /** Never changed in place, so a checkpoint's state is kept by reference. */
  state = {}
  checkpoints = new Map()
  redo = []
  undo = []
  deletedByHand = new Set()
  #tokens = 0

  constructor(world) {
    this.world = world
  }

  lines = (count) => Array.from({ length: count }, () => `value-${this.#tokens++}`)

  newFile = (index) => ({
    name: kinds[index].names[0],
    executable: false,
    slots: Array.from({ length: isText(index) ? SLOTS : 1 }, () => this.lines(1)),
  })

  shell = (cwd, script) =>
    execFileSync('bash', ['--norc', '-c', script], { cwd, env: this.world.env, stdio: 'pipe' })

  /** `place` is a worktree, the user's checkout, or the second of a session's two repositories. */
  async start(unusual, place) {
    const { world } = this
    this.place = place
    if (unusual) world.env.GIT_DEFAULT_HASH = 'sha256'
    world.installLfs()
    const files = kinds.map((_, index) => this.newFile(index))
    this.repository = world.repository({ '.gitattributes': attributes })
    this.shell(this.repository, files.map((file, index) => scriptFor(index, undefined, file)).join(' && '))
    world.commit(this.repository, {}, 'Files')
    write(this.repository, { 'plain.txt': 'stashed\n' })
    world.git(this.repository, 'stash', '-q')
    write(this.repository, { 'staged.txt': 'staged\n' })
    world.git(this.repository, 'add', 'staged.txt')
    write(this.repository, { 'untracked.txt': 'untracked\n' })
    const plain = files.findIndex(({ name }) => name === 'plain.txt')
    const edited = this.changed(plain, files[plain], [3, 0, 1])
    this.shell(this.repository, scriptFor(plain, files[plain], edited))
    if (place === 'checkout') files[plain] = edited
    for (const setting of Object.entries(unusual ? unusualSettings : {}))
      world.git(this.repository, 'config', '--global', ...setting)
    this.untouched = this.checkout()
    if (place === 'second repository') {
      const { client } = await world.api()
      const { id: repositoryId } = await client.repositories.add({ path: this.repository })
      await client.repositories.setTrust({ repositoryId, trusted: true })
      this.whole = await world.session(world.repository({ turn: '' }, 'first'), [], { also: [repositoryId] })
      this.session = await world.get(this.whole.parts[0])
    } else
      this.session = this.whole = await world.session(this.repository, [], {
        inCheckout: place === 'checkout',
      })
    this.folder = this.session.checkout ?? this.session.worktree
    this.state = { working: files, accepted: files, head: this.tip(), turn: '' }
    await this.check(this.state)
  }

  tip = () =>
    this.world.git(this.repository, 'rev-parse', this.session.checkout ? 'HEAD' : this.session.branch)

  checkout = () => [
    listing(this.repository).filter((line) => this.place !== 'checkout' || isUsers(line)),
    readFileSync(join(this.repository, '.git/index'), 'latin1'),
    ...['.git/config', '.git/HEAD'].map((file) => read(this.repository, file)),
    read(this.world.home, '.gitconfig'),
    this.world.git(this.repository, 'rev-parse', 'main', 'refs/stash'),
  ]

  call = async (domain, name, input) =>
    (await this.world.api()).client[domain][name]({
      id: domain === 'review' ? this.session.id : this.whole.id,
      ...input,
    })

  set(changes) {
    this.state = { ...this.state, ...changes }
  }

  async agent(step) {
    expect((await this.world.reply(this.whole.id, [step])).status).toBe('review')
    expect(this.world.model.results().at(-1)).toMatch(/(Edited .*\.|\[Exit status 0\.\])$/s)
    this.redo = []
    this.deletedByHand.clear()
  }

  /** With two repositories, some commands also write in the first. */
  async command(script, isBoth) {
    const turn = isBoth && this.whole.parts ? `${this.lines(1)}` : undefined
    await this.agent(run(`${turn ? `printf ${turn} > turn && ` : ''}cd ${quote(this.folder)} && ${script}`))
    if (turn) this.set({ turn })
  }

  /** In the checkout no restore takes a hand edit back, so every earlier state gains it. False if the model cannot say how. */
  addToHistory(index, file, fresh) {
    const slot =
      file && fresh && isText(index) ? fresh.slots.findIndex((lines, at) => lines !== file.slots[at]) : -1
    const states = [this.state, ...this.checkpoints.values(), ...this.redo.map(([state]) => state)]
    const agrees = (other) => other?.name === file.name && `${other.slots[slot]}` === `${file.slots[slot]}`
    if (
      slot === -1 ||
      !states.every(({ working, accepted }) => agrees(working[index]) && agrees(accepted[index]))
    )
      return false
    const gain = (side) =>
      side.with(index, { ...side[index], slots: side[index].slots.with(slot, fresh.slots[slot]) })
    const withEdit = (state) => ({ ...state, working: gain(state.working), accepted: gain(state.accepted) })
    this.checkpoints = new Map([...this.checkpoints].map(([id, state]) => [id, withEdit(state)]))
    this.redo = this.redo.map(([state, part]) => [withEdit(state), part])
    return true
  }

  /** The file with one thing about it changed. */
  changed(index, file, [what, slot, size]) {
    if (!file) return this.newFile(index)
    if (what % 8 === 0) return undefined
    if (!isText(index)) return { ...file, slots: [this.lines(1)] }
    if (what % 8 === 1) return { ...file, executable: !file.executable }
    if (what % 8 === 2) return { ...file, name: kinds[index].names.find((name) => name !== file.name) }
    return { ...file, slots: file.slots.with(slot % SLOTS, this.lines(size % 3)) }
  }

  /** `before` is the state when the operation began, which is what its message or safety checkpoint holds. */
  async check(before, byHand) {
    for (const { id, kind, by } of await this.call('checkpoints', 'list')) {
      if (!this.checkpoints.has(id))
        this.checkpoints.set(id, kind === 'step' && (by !== 'user' || byHand) ? this.state : before)
    }
    const { working, accepted, head } = this.state
    expect(listing(this.folder).filter((line) => !isUsers(line))).toEqual(listingOf(working))
    if (this.whole.parts) expect(read(this.whole.worktree, 'turn')).toBe(this.state.turn)
    const { files } = await this.call('review', 'changes', { scope: 'unreviewed' })
    const pending = working.flatMap((file, index) => {
      const { length } = hunksBetween(index, accepted[index], file)
      return length > 0 ? `${(file ?? accepted[index]).name} ${length}` : []
    })
    expect(files.map(({ path, pendingHunks }) => `${path} ${pendingHunks}`).sort()).toEqual(pending.sort())
    expect(this.tip()).toBe(head)
    expect(this.checkout()).toEqual(this.untouched)
  }
}

async function decide(now, verdict, index, [reach, pick]) {
  const { working, accepted } = now.state
  const hunks = hunksBetween(index, accepted[index], working[index])
  const [side, from] = verdict === 'accept' ? ['accepted', working] : ['working', accepted]
  const to = now.state[side]
  const path = (working[index] ?? accepted[index])?.name
  const hunk = pick % hunks.length
  const [request, moved] =
    hunks.length === 0 || reach % 6 === 0
      ? [{}, from]
      : reach % 6 === 1
        ? [{ path }, to.with(index, from[index])]
        : [{ path, hunk: hunk + 1 }, to.with(index, hunks[hunk](to[index], from[index]))]
  const { decisionId } = await now.call('review', 'decide', {
    verdict,
    scope: 'unreviewed',
    unknown: 'reject',
    ...request,
  })
  now.set({ [side]: moved })
  if (decisionId) now.undo = [now.state, { [side]: to }]
}

async function rewind(now, name, target, part, input) {
  await now.call('checkpoints', name, input)
  if (part !== 'conversation') now.state = target
}

/** Each takes the run, a file and some random numbers. One that returns false does not apply just now. */
const operations = {
  async toolEdit(now, index, [slot, size]) {
    const file = now.state.working[index]
    if (!file || !isText(index)) return false
    const lines = now.lines(1 + (size % 2))
    const spell = (some) => [anchor(index, slot % SLOTS), ...some, ''].join('\n')
    await now.agent(edit(join(now.folder, file.name), spell(file.slots[slot % SLOTS]), spell(lines)))
    now.set({
      working: now.state.working.with(index, { ...file, slots: file.slots.with(slot % SLOTS, lines) }),
    })
  },
  async shellEdit(now, index, numbers) {
    const file = now.state.working[index]
    const fresh = now.changed(index, file, numbers)
    await now.command(scriptFor(index, file, fresh), numbers[2] % 2)
    now.set({ working: now.state.working.with(index, fresh) })
  },
  handEdit(now, index, numbers) {
    const [file, accepted] = [now.state.working[index], now.state.accepted[index]]
    const fresh = now.changed(index, file, numbers)
    let merged = fresh
    if (file && fresh && isText(index)) {
      const slot = fresh.slots.findIndex((lines, at) => lines !== file.slots[at])
      // The model has no rule for a part of a pending new file, name, mode or removal. Other tests have.
      if (!accepted || (slot === -1 && hunksBetween(index, accepted, file).length > 0)) return false
      if (slot !== -1 && file.slots[slot].length === 0 && accepted.slots[slot].length > 0) return false
      if (slot !== -1) merged = { ...accepted, slots: accepted.slots.with(slot, fresh.slots[slot]) }
    }
    if (!file && (accepted || now.deletedByHand.has(index))) return false
    if (now.place === 'checkout' && !now.addToHistory(index, file, fresh)) return false
    if (!fresh) now.deletedByHand.add(index)
    now.shell(now.folder, scriptFor(index, file, fresh))
    now.set({
      working: now.state.working.with(index, fresh),
      accepted: now.state.accepted.with(index, merged),
    })
  },
  async commit(now) {
    // There the branch is the user's.
    if (now.place === 'checkout') return false
    await now.command('git add -A && git commit -q --allow-empty --no-verify -m Work')
    now.set({ head: now.tip() })
  },
  accept: (now, index, numbers) => decide(now, 'accept', index, numbers),
  reject: (now, index, numbers) => decide(now, 'reject', index, numbers),
  async undo(now) {
    if (now.undo[0] !== now.state) return false
    await now.call('review', 'undo')
    now.set(now.undo[1])
  },
  async restore(now, _index, [pick, which]) {
    const [checkpointId, target] = [...now.checkpoints][pick % now.checkpoints.size]
    const part = ['both', 'both', 'files', 'conversation'][which % 4]
    now.redo.push([now.state, part])
    now.undo = []
    await rewind(now, 'restore', target, part, { checkpointId, part })
  },
  redo: (now) => now.redo.length > 0 && rewind(now, 'redo', ...now.redo.pop()),
  async restart(now, _index, [how]) {
    await now.world.stopHost(how % 2 ? 'SIGKILL' : undefined)
    if (how % 3 === 0) now.world.collectGarbage(now.repository)
  },
  async archive(now) {
    await now.call('worktrees', 'archive')
    now.world.collectGarbage(now.repository)
    await now.call('worktrees', 'unarchive')
    expect((await now.world.settled(now.whole.id)).status).toBe('review')
  },
}

const weights = {
  toolEdit: 6,
  shellEdit: 9,
  handEdit: 8,
  commit: 2,
  accept: 4,
  reject: 5,
  undo: 4,
  restore: 3,
  redo: 6,
  restart: 1,
  archive: 1,
}
const names = Object.entries(weights).flatMap(([name, weight]) => Array(weight).fill(name))

const places = ['checkout', 'second repository']

// Every seed runs in a worktree, and in turn in each of the other places, with and without the unusual settings.
test.for([
  ...seeds.map((seed) => [seed, 'worktree']),
  ...seeds.map((seed) => [seed, places[(seed >> 1) % 2]]),
])(
  `${PER_SESSION} random operations keep every byte, seed %i, in a %s`,
  { timeout: 600_000 },
  async ([seed, place], { world }) => {
    const number = fc.nat(100_000)
    const drawn = await fc.sample(fc.noBias(fc.tuple(number, number, number, number, number)), {
      seed,
      numRuns: PER_SESSION * 5,
    })
    const now = new Run(world)
    await now.start(seed % 2 === 0, place)
    const done = []
    for (const [pick, file, ...numbers] of drawn) {
      const [name, before] = [names[pick % names.length], now.state]
      try {
        if ((await operations[name](now, file % kinds.length, numbers)) === false) continue
        // Some hand edits are left for the next operation to find.
        if (name !== 'handEdit' || pick % 3 > 0) await now.check(before, name === 'handEdit')
      } catch (error) {
        error.message = `${name} on file ${file % kinds.length}, after ${done.join(' ')}: ${error.message}`
        throw error
      }
      if (done.push(name) === PER_SESSION) break
    }
    expect(done).toHaveLength(PER_SESSION)
  },
)
