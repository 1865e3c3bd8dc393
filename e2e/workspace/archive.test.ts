import { existsSync, mkdirSync, readdirSync, readlinkSync, renameSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { create, edit, run } from '../support/scripted-model.ts'
import { read, write } from '../support/world.ts'

const codeOf = async (world, ...command) => (await world.attempt(...command)).json.error?.code
const work = [run('echo one > one; git add one; git commit -qm One'), create('two', 'two\n')]

describe('archive', () => {
  test('frees the folder, and brings back an edit, an untracked file and a link to outside', async ({
    world,
  }) => {
    write(world.home, { 'outside/precious.txt': 'precious\n' })
    const repository = world.repository({ 'a.txt': 'old\n' })
    const { id, worktree } = await world.session(repository, [edit('a.txt', 'old', 'new'), ...work])
    symlinkSync(join(world.home, 'outside'), join(worktree, 'link'))
    await world.json('accept', id, 'one')
    const changes = await world.json('changes', id)
    expect(await world.json('archive', id)).toMatchObject({ status: 'archived', notKept: [] })
    expect([existsSync(worktree), world.git(repository, 'worktree', 'list').split('\n').length]).toEqual([
      false,
      1,
    ])
    expect([await world.json('changes', id), await codeOf(world, 'send', id, 'Hello')]).toEqual([
      changes,
      'session-archived',
    ])

    await world.stopHost('SIGKILL')
    world.git(repository, 'branch', '-D', 'coppice/task-1')
    world.collectGarbage(repository)
    expect((await world.json('unarchive', id)).status).toBe('review')
    expect([read(worktree, 'a.txt'), read(worktree, 'two'), readlinkSync(join(worktree, 'link'))]).toEqual([
      'new\n',
      'two\n',
      join(world.home, 'outside'),
    ])
    expect([await world.json('changes', id), read(world.home, 'outside/precious.txt')]).toEqual([
      changes,
      'precious\n',
    ])
    await world.reply(id, [run('git log --format=%s')])
    expect(world.model.results().at(-1)).toBe('One\nStart\n[Exit status 0.]')
  })

  test('keeps what no checkpoint covers, and refuses to drop a large ignored file unasked', async ({
    world,
  }) => {
    world.settings({ 'coppice.limits.untrackedFileBytes': 1000, 'coppice.limits.archiveBytes': 5000 })
    const { id, worktree } = await world.session(
      world.repository({ '.gitignore': '.env\n*.db\nnode_modules\n' }),
      [
        run(
          'mkdir -p app node_modules/a; echo s > app/.env; seq 1999 | tee big.txt data.db > node_modules/a/x; git init -q nested; echo n > nested/n; chmod -w node_modules/a',
        ),
      ],
    )
    expect((await world.attempt('archive', id)).json.error).toMatchObject({
      code: 'archive-would-lose',
      message: expect.stringContaining('so data.db would be deleted'),
    })
    expect((await world.json('archive', id, '--force')).notKept).toEqual(['data.db', 'node_modules'])
    await world.json('unarchive', id)
    expect([readdirSync(worktree).sort(), read(worktree, 'app/.env'), read(worktree, 'nested/n')]).toEqual([
      ['.git', '.gitignore', 'app', 'big.txt', 'nested'],
      's\n',
      'n\n',
    ])
  })

  test('commits made on the branch meanwhile are kept, and a checkout that holds the branch is named', async ({
    world,
  }) => {
    const repository = world.repository()
    const { id, worktree, branch } = await world.session(repository, work)
    await world.json('archive', id)
    world.git(repository, 'switch', '-q', branch)
    world.commit(repository, { mine: 'mine\n' }, 'Mine')
    expect((await world.attempt('unarchive', id)).json.error.message).toContain(
      'Switch that checkout to another branch',
    )
    expect(await codeOf(world, 'delete', id, '--force')).toBe('branch-in-use')
    world.git(repository, 'switch', '-q', 'main')
    await world.json('retry', id)
    expect(world.git(worktree, 'status', '--short')).toBe('?? two')
    expect((await world.json('reject', id)).map(({ path }) => path)).toEqual(['mine'])
  })
})

test('a folder that the user has put where a moved worktree once was is never touched', async ({ world }) => {
  const repository = world.repository()
  const { id, worktree } = await world.session(repository, work)
  const theirs = join(world.home, 'code/theirs')
  world.git(repository, 'worktree', 'move', worktree, theirs)
  await world.json('recover', id)
  await world.json('archive', id)
  write(world.repository({ 'a.txt': 'committed\n' }, 'theirs'), { 'a.txt': 'edited\n' })
  await world.stopHost()
  expect((await world.attempt('unarchive', id)).json.error.message).toContain(
    'already exists. Move what is there away',
  )
  await world.json('delete', id, '--force')
  expect(read(theirs, 'a.txt')).toBe('edited\n')
})

test('tiny ignored files count by the room that they take on the disk', async ({ world }) => {
  world.settings({ 'coppice.limits.archiveBytes': 100_000 })
  const { id } = await world.session(world.repository({ '.gitignore': 'few\nmany\n' }), [
    run('mkdir few many; echo x > few/1; for n in $(seq 300); do echo x > many/$n; done'),
  ])
  expect((await world.json('archive', id, '--force')).notKept).toEqual(['many'])
})

describe('delete', () => {
  test("asks while work is unmerged, then removes the branch, the refs and the data, and nobody else's", async ({
    world,
  }) => {
    const repository = world.repository()
    const { id, worktree } = await world.session(repository, [...work, create('secret', 'only here\n')])
    const other = await world.session(repository, [create('two', 'two\n'), create('two', 'later\n')])
    const store = join(world.data, 'checkpoints', readdirSync(join(world.data, 'checkpoints'))[0])
    const blob = world.git(worktree, 'hash-object', 'secret')
    const isStored = () => existsSync(join(store, 'objects', blob.slice(0, 2), blob.slice(2)))
    expect([await codeOf(world, 'delete', id), isStored()]).toEqual(['unmerged-work', true])
    await world.json('delete', id, '--force')
    expect([worktree, join(world.data, 'sessions', id)].filter(existsSync)).toEqual([])
    expect([isStored(), world.git(repository, 'for-each-ref').match(new RegExp(`${id}|task-1`))]).toEqual([
      false,
      null,
    ])
    await world.stopHost('SIGKILL')
    expect((await world.json('list')).map((session) => session.id)).toEqual([other.id])
    await world.json('restore', other.id, (await world.json('checkpoints', other.id))[1].id)
    expect(read(other.worktree, 'two')).toBe('two\n')
  })

  test('does not ask once the work has been squashed into the base, even if archived', async ({ world }) => {
    const repository = world.repository()
    const { id } = await world.session(repository, work)
    await world.json('archive', id)
    world.commit(repository, { one: 'one\n', other: 'x\n' }, 'Half of it')
    expect(await codeOf(world, 'delete', id)).toBe('unmerged-work')
    world.commit(repository, { two: 'two\n' }, 'The rest')
    await world.json('delete', id)
    expect(await world.json('list')).toEqual([])
  })

  test("a remote that has the base branch's name is not taken for that branch", async ({ world }) => {
    const repository = world.repository()
    world.git(repository, 'branch', '-m', 'staging')
    const { id, branch } = await world.session(repository, [work[0]])
    world.git(repository, 'update-ref', 'refs/remotes/staging/preview', branch)
    expect(await codeOf(world, 'delete', id)).toBe('unmerged-work')
  })
})

describe("behind Coppice's back", () => {
  /** Each does the damage, and returns the problem to expect and the flags that fix it. */
  const mishaps = {
    'the worktree is removed': ({ worktree }) =>
      rmSync(worktree, { recursive: true }) ?? ['worktree-missing'],
    'the worktree is emptied': ({ worktree }) => {
      rmSync(worktree, { recursive: true })
      mkdirSync(worktree)
      return ['worktree-unlinked']
    },
    'the worktree is moved, and git prunes it': ({ world, repository, worktree, elsewhere }) => {
      renameSync(worktree, elsewhere)
      world.git(repository, 'worktree', 'prune')
      return ['worktree-missing', '--worktree', elsewhere]
    },
    'git moves the worktree': ({ world, repository, worktree, elsewhere }) => {
      world.git(repository, 'worktree', 'move', worktree, elsewhere)
      return ['worktree-missing']
    },
    'the branch is renamed': ({ world, repository, branch }) => {
      world.git(repository, 'branch', '-m', branch, 'renamed')
      return ['branch-missing']
    },
    'the repository is moved': ({ repository, elsewhere }) =>
      renameSync(repository, elsewhere) ?? ['repository-missing', '--repo', elsewhere],
    'the repository is removed and cloned again': ({ world, repository, elsewhere }) => {
      world.git(world.home, 'clone', '-q', '--no-local', '--single-branch', repository, elsewhere)
      rmSync(repository, { recursive: true })
      return ['repository-missing', '--repo', elsewhere]
    },
    'the repository is cloned again in its place': ({ world, repository, elsewhere }) => {
      world.git(world.home, 'clone', '-q', '--no-local', '--single-branch', repository, elsewhere)
      rmSync(repository, { recursive: true })
      renameSync(elsewhere, repository)
      return ['worktree-unlinked']
    },
  }

  test.for(Object.keys(mishaps))(
    '%s: it is reported, and the work is recovered',
    async (mishap, { world }) => {
      const repository = world.repository()
      const session = await world.session(repository, work)
      const { id } = session
      await world.reply(id, [run('echo aside >> README.md && git stash -q -- README.md && git branch extra')])
      const [changes, checkpoints] = [await world.json('changes', id), await world.json('checkpoints', id)]
      const [code, ...flags] = mishaps[mishap]({
        world,
        repository,
        ...session,
        elsewhere: join(world.home, 'elsewhere'),
      })
      expect(await codeOf(world, 'changes', id)).toBe(code)
      const { worktree, problem } = await world.json('recover', id, ...flags)
      expect([problem, await world.json('changes', id)]).toEqual([undefined, changes])
      await world.reply(id, [
        run('git add -A && git commit -qm All'),
        run('git show stash:README.md && git branch --list extra'),
      ])
      expect(world.model.results().at(-1)).toMatch(/aside\s+extra/)
      expect(world.git(worktree, 'log', '-1', '--format=%s %D')).toBe('All HEAD -> coppice/task-1')
      await world.json('restore', id, checkpoints[1].id)
      expect(readdirSync(worktree).sort()).toEqual(['.git', 'README.md', 'one'])
    },
  )

  test('a worktree that was seen half deleted comes back whole, and the wrong folder is refused', async ({
    world,
  }) => {
    const repository = world.repository()
    const { id, worktree } = await world.session(repository, work)
    rmSync(join(worktree, 'two'))
    await world.json('changes', id)
    rmSync(worktree, { recursive: true })
    await world.stopHost()
    expect((await world.json('list'))[0].problem.code).toBe('worktree-missing')
    expect(await codeOf(world, 'recover', id, '--worktree', repository)).toBe('not-the-worktree')
    await world.json('recover', id)
    expect(read(worktree, 'two')).toBe('two\n')
    renameSync(repository, `${repository}-moved`)
    expect(await codeOf(world, 'recover', id, '--repo', world.repository({ other: 'x' }, 'other'))).toBe(
      'wrong-repository',
    )
  })
})
