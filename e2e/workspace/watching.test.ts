// Between a turn's steps, a snapshot reads only the paths that a watcher saw change. It must come to what a scan would.
import { execFileSync } from 'node:child_process'
import { linkSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { create, edit, held, run } from '../support/scripted-model.ts'
import { read, until, write } from '../support/world.ts'

const files = {
  '.gitignore': '*.log\nbuild/\n',
  '.gitattributes': '*.bat text eol=crlf\n*.up filter=upper\n',
  'a.txt': 'one\n',
  'src/b.txt': 'two\n',
}

const warmUp = ['1', '2', '3'].map((name) => create(`warm${name}.txt`, name))

/** Takes `steps`, and stops the model after each, so that the turn's closing scan cannot make up for a miss. */
async function stepwise(world, steps) {
  world.git(world.home, 'config', '--global', 'filter.upper.clean', 'tr a-z A-Z')
  const pauses = [...steps, create('last.txt', '')].map(held)
  const session = await world.session(world.repository(files), [...warmUp, ...pauses], {
    detach: true,
    permissions: 'bypass',
  })
  await pauses[0].reached
  const { client } = await world.api()
  const treeOnDisk = () => {
    const env = { ...world.env, GIT_INDEX_FILE: join(world.folder, 'index') }
    const git = (...args) => execFileSync('git', args, { cwd: session.worktree, env, stdio: 'pipe' })
    rmSync(env.GIT_INDEX_FILE, { force: true })
    git('read-tree', 'HEAD')
    git('add', '-A')
    return git('write-tree').toString().trim()
  }
  // The checkpoint is made while the model thinks.
  const recorded = (step) =>
    expect
      .poll(async () => (await world.get(session.id)).files.canonicalTree, {
        message: JSON.stringify(step),
        timeout: 30_000,
      })
      .toBe(treeOnDisk())
  await recorded(warmUp)
  let taken = 0
  async function next() {
    pauses[taken++].release()
    await pauses[taken].reached
    await recorded(steps[taken - 1])
  }
  return { ...session, client, next }
}

const mapAndWrite = `import mmap; f = open("a.txt", "r+b"); m = mmap.mmap(f.fileno(), 0); m[:3] = b"ONE"`

test("each step's checkpoint is what git would commit", async ({ world }) => {
  const steps = [
    edit('src/b.txt', 'two', 'TWO'),
    create('src/new/deep/c.txt', 'new folders\n'),
    create('src/new/deep/d.txt', 'in a folder that is new to the watcher\n'),
    create('src/new/deep/e.txt', 'and again\n'),
    create('out.log', 'ignored\n'),
    create('build/out.txt', 'ignored\n'),
    create('run.bat', 'converted\r\n'),
    create('name.up', 'filtered\n'),
    run('chmod +x a.txt'),
    run('mv src/new moved'),
    run('echo more >> moved/deep/c.txt'),
    run('rm src/b.txt && rmdir src && echo file > src'),
    run(`python3 -c '${mapAndWrite}'`),
    run('echo build/ > .gitignore'),
    create('second.log', 'no longer ignored\n'),
    run('ln a.txt build/twin'),
    run('echo through the other name >> build/twin'),
  ]
  const { next, worktree } = await stepwise(world, steps)
  for (const _ of steps) await next()
  expect(read(worktree, 'a.txt')).toBe('ONE\nthrough the other name\n')
})

test("what the user does between two steps is recorded as the user's", async ({ world }) => {
  const byHand = [
    (worktree) => write(worktree, { 'a.txt': 'mine\n' }),
    (worktree) => write(worktree, { 'fresh/folder/mine.txt': 'mine\n' }),
    (worktree) => rmSync(join(worktree, 'src'), { recursive: true }),
    // More events than the kernel's queue holds.
    (worktree) => {
      for (let count = 0; count < 20_000; count++) writeFileSync(join(worktree, `${count % 2}.log`), 'x')
      write(worktree, { 'a.txt': 'after the flood\n' })
    },
    (worktree) => {
      linkSync(join(worktree, 'a.txt'), join(worktree, 'twin.txt'))
      write(worktree, { 'twin.txt': 'both names\n' })
    },
  ]
  const steps = byHand.flatMap((_, index) => ['a', 'b', 'c'].map((name) => create(`${name}${index}.md`, '')))
  const { next, worktree, client, id } = await stepwise(world, steps)
  for (const act of byHand) {
    act(worktree)
    for (let step = 0; step < 3; step++) await next()
  }
  const authors = (await client.checkpoints.list({ id })).slice(1 + warmUp.length).map(({ by }) => by)
  expect(authors).toEqual(byHand.flatMap(() => ['user', 'agent', 'agent', 'agent']))
})

test('an edit lists no folder and reads no index', async ({ world }) => {
  world.env.GIT_TRACE = join(world.folder, 'trace')
  const { next, id } = await stepwise(world, [edit('a.txt', 'one', 'ONE')])
  write(world.folder, { trace: '' })
  await next()
  await until('the totals', async () => (await world.get(id)).changes.files === 4)
  expect(read(world.env.GIT_TRACE)).toContain('diff-tree')
  expect(read(world.env.GIT_TRACE)).not.toMatch(/diff-files|ls-files|update-index/)
})
