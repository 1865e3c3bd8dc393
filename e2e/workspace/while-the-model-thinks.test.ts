// A step's checkpoint and a new worktree are made while the model thinks. Neither may change what anyone sees.
import { chmodSync, existsSync, rmSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { describe, expect } from 'vitest'
import { findProgram } from '../../electron/host/base/settings/locate.ts'
import { test } from '../support/fixtures.ts'
import { create, held, run, say } from '../support/scripted-model.ts'
import { read, until, write } from '../support/world.ts'

/** While it is shut, a git whose arguments match `pattern` waits. */
function gateOnGit(world, pattern) {
  const [bin, gate, waiting] = ['bin', 'gate', 'waiting'].map((name) => join(world.folder, name))
  write(bin, {
    git: `#!/bin/sh
case "$*" in ${pattern}) while [ -e ${gate} ]; do : > ${waiting}; sleep 0.02; done;; esac
exec ${findProgram('git')} "$@"\n`,
  })
  chmodSync(join(bin, 'git'), 0o755)
  world.env.PATH = bin + delimiter + world.env.PATH
  const open = () => rmSync(gate, { force: true })
  world.onDispose(open)
  return { shut: () => write(world.folder, { gate: '' }), open, isReached: () => existsSync(waiting) }
}

const mapAndWrite = `import mmap; f = open("mapped.txt", "r+b"); m = mmap.mmap(f.fileno(), 0); m[:3] = b"NEW"`
const files = {
  '.gitattributes': '*.bat text eol=crlf\n',
  '.gitignore': '.env\n',
  ...Object.fromEntries(['both', 'mine', 'mapped', 'gone', 'theirs'].map((name) => [`${name}.txt`, 'old\n'])),
}

describe("a step's checkpoint", () => {
  /** Has `act` done after the step has ended and before any git has looked at the files. */
  async function actAfterStep(world, command, act) {
    const gate = gateOnGit(world, '*diff-files*')
    const [step, answer] = [held(run(command)), held(say('Done.'))]
    const warmUp = [create('.env', 'KEY=1\n'), run('true')]
    const { id, worktree } = await world.session(world.repository(files), [...warmUp, step, answer], {
      detach: true,
      permissions: 'bypass',
    })
    await step.reached
    await world.json('changes', id)
    gate.shut()
    step.release()
    await answer.reached
    await until('the scan', gate.isReached)
    act(worktree)
    answer.release()
    gate.open()
    await world.settled(id)
    return { id, worktree }
  }

  test("has only the step's own work, whatever the user does before it is made", async ({ world }) => {
    const command = `echo agent | tee -a both.txt theirs.txt; printf 'agent\\r\\n' > run.bat; python3 -c '${mapAndWrite}'`
    const { id, worktree } = await actAfterStep(world, command, (folder) => {
      write(folder, { 'both.txt': 'user\nold\nagent\n', 'run.bat': 'agent\r\nuser\r\n', '.env': 'KEY=2\n' })
      write(folder, { 'mine.txt': 'user\n', 'new/mine.txt': 'user\n' })
      rmSync(join(folder, 'gone.txt'))
    })
    const checkpoints = await world.json('checkpoints', id)
    const [step, ...byHand] = checkpoints.slice(checkpoints.findLastIndex(({ by }) => by === 'agent'))
    const edited = byHand.reduce((sum, { changedFiles }) => sum + changedFiles, 0)
    expect([step.changedFiles, edited, new Set(byHand.map(({ by }) => by))]).toEqual([
      4,
      5,
      new Set(['user']),
    ])
    expect((await world.events(id, 'local-files.saved')).map(({ by }) => by)).toEqual(['agent', 'user'])
    await world.json('reject', id, '--unknown', 'reject')
    const names = ['both.txt', 'run.bat', 'mine.txt', 'new/mine.txt', 'mapped.txt', 'theirs.txt']
    const texts = ['user\nold\n', 'user\r\n', 'user\n', 'user\n', 'old\n', 'old\n']
    expect(names.map((name) => read(worktree, name))).toEqual(texts)
    expect(existsSync(join(worktree, 'gone.txt'))).toBe(false)
  })

  test('is logged before the next reply, and before a commit that the user makes meanwhile', async ({
    world,
  }) => {
    const { id } = await actAfterStep(world, 'sh -c "echo agent > theirs.txt"', (folder) =>
      world.commit(folder, { 'mine.txt': 'user\n' }, 'Mine'),
    )
    const events = (await world.events(id)).filter(({ type }) =>
      /^(checkpoint|tool.fin|text|model.rep)/.test(type),
    )
    const last = events.slice(events.findLastIndex(({ type }) => type === 'tool.finished') + 1)
    expect(last.slice(0, 2)).toMatchObject([
      { checkpoint: { change: { by: 'agent' } } },
      { checkpoint: { change: { by: 'user' } } },
    ])
    expect(await world.json('changes', id)).toMatchObject([
      { path: 'mine.txt', pendingHunks: 0 },
      { path: 'theirs.txt', pendingHunks: 1 },
    ])
  })
})

describe('the first request', () => {
  /** A second session, whose worktree is held up. */
  async function startHeldUp(world, repository, steps, between = () => {}) {
    const gate = gateOnGit(world, '*"worktree add"*')
    await world.session(repository, [])
    between()
    gate.shut()
    const { id } = await world.session(repository, steps, { detach: true, task: 'The second' })
    await until('the worktree', gate.isReached)
    return { id, gate, requests: () => world.model.about('The second') }
  }

  test('is sent once, before there is a worktree', async ({ world }) => {
    const { id, gate, requests } = await startHeldUp(world, world.repository(), [create('new.txt', 'x\n')])
    await until('the request', () => requests()[0])
    gate.open()
    const { worktree } = await world.settled(id)
    expect([read(worktree, 'new.txt'), requests().length]).toEqual(['x\n', 2])
    expect(requests()[1].messages.slice(0, 2)).toEqual(requests()[0].messages)
  })

  test('is sent again if the worktree brings instructions that the checkout lacks', async ({ world }) => {
    const repository = world.repository({ 'AGENTS.md': 'Use tabs.\n' })
    const answer = ({ messages }) => say(messages[0].content.includes('Use tabs.') ? 'With' : 'Without')
    const { id, gate, requests } = await startHeldUp(world, repository, [answer], () =>
      rmSync(join(repository, 'AGENTS.md')),
    )
    await until('the request', () => requests()[0])
    gate.open()
    await world.settled(id)
    expect((await world.events(id, 'text.streamed')).map(({ text }) => text)).toEqual(['With'])
  })

  test('waits for a hook that may keep the message from the model', async ({ world }) => {
    const repository = world.repository()
    const hooks = { UserPromptSubmit: [{ type: 'command', command: 'exit 2' }] }
    const { id, gate, requests } = await startHeldUp(world, repository, [], () =>
      write(repository, { '.github/hooks/screen.json': JSON.stringify({ hooks }) }),
    )
    gate.open()
    await world.settled(id)
    expect([await world.events(id, 'message.screened'), requests()]).toMatchObject([[{ blocked: true }], []])
  })
})
