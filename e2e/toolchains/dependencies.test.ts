import { existsSync, globSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect } from 'vitest'
import { installedProject, projects } from '../support/ecosystems.ts'
import { test } from '../support/fixtures.ts'
import { asUser, moveIn, withOldBubblewrap } from '../support/lived-in.ts'
import { CART, install, MAIN } from '../support/projects.ts'
import { startRegistry } from '../support/registry.ts'
import { call, create, edit, readFile, run, runOutside } from '../support/scripted-model.ts'
import { FILE_SYSTEM } from '../support/system.ts'
import { read, until, write } from '../support/world.ts'

let registry
beforeAll(async () => {
  registry = await startRegistry()
})
afterAll(() => registry.close())

const outputs = (world) => world.model.results().map((text) => text.replace(/\s*\[Exit status 0\.\]$/, ''))
const main = run('node packages/app/main.js')
const GREET = 'node_modules/greet/index.js'

async function checkout(world, name = 'npm') {
  moveIn(world, registry)
  const repository = await installedProject(world, registry, name)
  await world.json('trust', repository)
  return repository
}

test.for(['pnpm', 'uv'])(
  '%s: a checkout that was never installed is installed from the caches',
  async (name, { world }) => {
    const repository = await checkout(world, name)
    world.git(repository, 'clean', '-qfdx')
    registry.requests.length = 0
    const { id, readiness } = await world.session(repository, [run(projects[name].run)])
    expect([outputs(world), readiness, registry.requests]).toEqual([
      ['hello 1.0.0 original'],
      { done: [`installed ${name} packages`], missing: [] },
      [],
    ])
    expect((await world.events(id, 'worktree.progressed'))[0].progress.label).toBe(
      `Installing ${name} packages`,
    )
    expect(await world.json('changes', id)).toEqual([])
  },
)

test("requirements.txt is installed into a new environment, unless the user's own Python has it all", async ({
  world,
}) => {
  moveIn(world, registry)
  const where = (name) =>
    run(`python -c "import ${name}; print('.venv' in ${name}.__file__)"; git status --short`)
  for (const [name, isOwn] of [
    ['greet', 'True'],
    ['pre_commit', 'False'],
  ]) {
    const repository = world.repository({ 'requirements.txt': `${name}\n` }, name)
    await world.json('trust', repository)
    await world.session(repository, [where(name)])
    expect(outputs(world)).toEqual([isOwn])
  }
})

test('a branch with another lockfile gets its own packages, with overlays and without', async ({ world }) => {
  const repository = await checkout(world, 'pnpm')
  await asUser(
    world,
    repository,
    'git switch -qc newer; pnpm --filter app add greet@2.0.0; git commit -qam Newer; git switch -q main; pnpm install',
  )
  await world.session(repository, [main], { base: 'newer' })
  expect(outputs(world)).toEqual(['hello 2.0.0 original'])
  await withOldBubblewrap(world)
  await world.session(repository, [main], { base: 'newer' })
  expect(outputs(world)).toEqual(['hello 2.0.0 original'])
  expect(await asUser(world, repository, 'node packages/app/main.js')).toBe('hello 1.0.0 original')
})

test('an install that fails is named, and trying again finishes it', async ({ world }) => {
  moveIn(world, registry)
  const repository = await installedProject(world, registry, 'npm')
  world.git(repository, 'clean', '-qfdx')
  rmSync(join(world.home, '.npm'), { recursive: true })
  world.env.npm_config_fetch_retries = '0'
  const { id, readiness } = await world.session(repository, [])
  expect(readiness.missing).toMatchObject([
    {
      subject: 'node_modules',
      reason: expect.stringContaining(`The sandbox blocked: localhost:${registry.port}`),
    },
  ])
  await world.json('trust', repository)
  await (await world.api()).client.worktrees.prepare({ id })
  expect((await world.settled(id)).readiness).toEqual({ done: ['installed npm packages'], missing: [] })
})

test('the snapshot is taken ahead for a trusted repository, and the first session uses it', async ({
  world,
}) => {
  const repository = await checkout(world)
  const { client } = await world.api()
  const snapshots = () => globSync('snapshots/*/*/*', { cwd: world.data })
  const { id: repositoryId } = await client.repositories.add({ path: repository })
  await client.repositories.setTrust({ repositoryId, trusted: false })
  await client.repositories.prepare({ repositoryId })
  expect(snapshots()).toEqual([])
  await client.repositories.setTrust({ repositoryId, trusted: true })
  await client.repositories.prepare({ repositoryId })
  const ahead = snapshots()
  await world.session(repository, [main])
  expect([ahead.length, snapshots(), outputs(world)]).toEqual([1, ahead, ['hello 1.0.0 original']])
})

test('a session keeps its packages when the user reinstalls, and the snapshot goes with its last session', async ({
  world,
}) => {
  const repository = await checkout(world)
  const first = await world.session(repository, [main])
  await asUser(world, repository, 'npm install -w app greet@2.0.0; git commit -qam Newer')
  await world.reply(first.id, [main])
  expect(outputs(world)).toEqual(['hello 1.0.0 original', 'hello 1.0.0 original'])
  await world.session(repository, [main])
  expect(outputs(world)).toEqual(['hello 2.0.0 original'])

  const snapshots = () => globSync('snapshots/*/*/*', { cwd: world.data }).length
  expect(snapshots()).toBe(2)
  await world.json('archive', first.id)
  expect(snapshots()).toBe(1)
  await world.json('unarchive', first.id)
  await world.reply(first.id, [main])
  expect(outputs(world).at(-1)).toBe('hello 1.0.0 original')
})

test('file tools and the editor see a shared folder as commands do, and denyRead holds in it', async ({
  world,
}) => {
  world.settings({ [FILE_SYSTEM]: { denyRead: ['**/7.txt'] } })
  const repository = await checkout(world)
  const { id, worktree } = await world.session(repository, [
    readFile(GREET),
    edit(GREET, 'hello', 'patched'),
    run('node packages/app/main.js; cat node_modules/greet/data/[678].txt 2>/dev/null; true'),
  ])
  expect([outputs(world)[0], outputs(world)[2]]).toEqual([
    expect.stringContaining('hello 1.0.0'),
    'patched 1.0.0 original\n68',
  ])
  expect([readdirSync(join(worktree, 'node_modules')), read(repository, GREET)]).toEqual([
    [],
    "module.exports = 'hello 1.0.0'\n",
  ])
  await world.stopHost()
  const { client } = await world.api()
  expect((await client.files.read({ id, path: GREET })).text).toContain('patched')
})

test("the user's editor, their terminal and a command outside the sandbox get the session's packages", async ({
  world,
}) => {
  const seen = join(world.folder, 'seen')
  const script = `node packages/app/main.js >> ${seen}`
  world.settings({ 'coppice.openWith': { editor: ['sh', '-c', script] } })
  const repository = await checkout(world)
  const { client } = await world.api()
  const patched = (word, ...more) =>
    world.session(repository, [run(`sed -i s/hello/${word}/ ${GREET}`), ...more])
  const sees = (word) => until(word, () => existsSync(seen) && read(seen).includes(`${word} 1.0.0 original`))

  const { id } = await patched('editor')
  await client.worktrees.open({ id, with: 'editor' })
  await sees('editor')
  await world.reply(id, [main])
  expect(outputs(world).at(-1)).toBe('editor 1.0.0 original')

  const second = await patched('terminal')
  await client.terminals.openShell({ id: second.id })
  expect(read(second.worktree, GREET)).toContain('terminal')

  const { worktree } = await world.json('unshare', (await patched('shell')).id)
  expect(await asUser(world, worktree, 'node packages/app/main.js')).toBe('shell 1.0.0 original')

  await world.answer((await patched('outside', runOutside(script))).id, true)
  await sees('outside')
})

test('a shared folder can be removed, by rm at once and by another program on its second try', async ({
  world,
}) => {
  const repository = await checkout(world)
  await world.session(repository, [
    run('rm -rf node_modules && ! ls -d node_modules 2>/dev/null && npm ci --silent'),
    main,
  ])
  expect(outputs(world)).toEqual(['', 'hello 1.0.0 original'])
  const remove = run(`node -e "fs.rmSync('node_modules', { recursive: true })"`)
  await world.session(repository, [remove, remove, run('ls -d node_modules 2>/dev/null | wc -l')])
  expect(outputs(world)).toEqual([expect.stringContaining('run the command again'), '', '0'])
  expect(read(repository, GREET)).toContain('hello')
})

test("the language server uses the project's TypeScript from a shared folder", async ({ world }) => {
  const repository = world.repository({
    '.gitignore': 'node_modules\n',
    'package.json': '{}',
    'tsconfig.json': JSON.stringify({ compilerOptions: { strict: true, lib: ['es5'], types: [] } }),
    'src/cart.ts': CART,
    'src/main.ts': MAIN.replace('[1, 2]', "'text'"),
  })
  install(repository, { typescript: 'typescript' })
  const { worktree } = await world.session(repository, [call('get_errors', { filePaths: ['src/main.ts'] })])
  expect([outputs(world)[0], readdirSync(join(worktree, 'node_modules'))]).toEqual([
    expect.stringContaining('not assignable'),
    [],
  ])
})

test("a workspace package's build comes along only if the session has the code that it was built from", async ({
  world,
}) => {
  const repository = world.repository({
    '.gitignore': 'lib\ndist\nprivate\n',
    'cli/package.json': JSON.stringify({ bin: 'cli.js', files: ['lib/', 'cli.js'] }),
    'core/package.json': JSON.stringify({ exports: { '.': './dist/index.js' } }),
    'edited/package.json': JSON.stringify({ main: 'dist/index.js' }),
    'edited/index.ts': 'committed',
  })
  const built = ['cli/lib/main.js', 'core/dist/index.js', 'edited/dist/index.js', 'core/private/key']
  write(repository, { ...Object.fromEntries(built.map((path) => [path, ''])), 'edited/index.ts': 'edited' })
  const { worktree, readiness } = await world.session(repository, [])
  expect(built.filter((path) => existsSync(join(worktree, path)))).toEqual(built.slice(0, 2))
  expect(readiness.missing).toMatchObject([{ subject: 'edited/dist', copyable: true }])
})

test('the list of what is missing follows the files', async ({ world }) => {
  const repository = world.repository({ '.gitignore': '.env\nnode_modules\n' })
  write(repository, { '.env': 'A=1', 'node_modules/a/index.js': '' })
  const missing = async (session) => (await session).readiness.missing.map(({ subject }) => subject)
  const { id } = await world.session(repository, [])
  expect(await missing(world.settled(id))).toEqual(['.env', 'node_modules'])
  expect(await missing(world.reply(id, [run('touch .env')]))).toEqual(['node_modules'])
  expect(await missing(world.reply(id, [run('rm .env'), create('node_modules/b/index.js', '')]))).toEqual([
    '.env',
  ])
})
