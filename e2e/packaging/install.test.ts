import { execFileSync } from 'node:child_process'
import { cpSync, existsSync, rmSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { expect } from 'vitest'
import which from 'which'
import { test } from '../support/fixtures.ts'
import { create, run, say } from '../support/scripted-model.ts'
import { read, root, runProgram } from '../support/world.ts'

const DOWNLOADS = { timeout: 1_200_000 }

const npmProgram = which.sync('npm')

/** The way to the registry, and nothing else of this machine's. */
function registryEnvironment() {
  const setting = (name) => execFileSync(npmProgram, ['config', 'get', name], { encoding: 'utf8' }).trim()
  const network = Object.entries(process.env).filter(([name]) =>
    /^((https?|no)_proxy|NODE_EXTRA_CA_CERTS)$/i.test(name),
  )
  return {
    ...Object.fromEntries(network),
    npm_config_registry: setting('registry'),
    npm_config_cache: setting('cache'),
  }
}

async function succeed(program, args, options) {
  const result = await runProgram(program, args, options)
  expect(result.status, result.stdout + result.stderr).toBe(0)
  return result.stdout
}

/** Returns the installed command. It runs on the Node beside npm, which may be older than the project's. */
async function install(world, source) {
  const prefix = join(world.home, '.npm-global')
  const PATH = [join(prefix, 'bin'), dirname(npmProgram), world.env.PATH].join(delimiter)
  const options = { cwd: world.home, env: { ...world.env, ...registryEnvironment(), PATH } }
  await succeed(npmProgram, ['install', '--global', '--prefix', prefix, source], options)
  return async (...args) => JSON.parse(await succeed('coppice', [...args, '--json'], options))
}

async function expectMainJob(world, coppice) {
  const repository = world.repository()
  world.model.script('Greet', [create('a.txt', 'a\n'), run('echo b > b.txt'), say('Done.')])
  const { id, status } = await coppice('run', 'Greet', '--repo', repository, '--trust')
  expect(status).toBe('review')
  await coppice('reject', id, 'a.txt')
  await coppice('accept', id, 'b.txt')
  await coppice('merge', id)
  expect([existsSync(join(repository, 'a.txt')), read(repository, 'b.txt')]).toEqual([false, 'b\n'])
  const { port, pid } = world.host()
  expect(read(`/proc/${pid}/cmdline`)).toContain('.npm-global')
  // npm leaves out an optional package that wants a newer Node, and then no window could open.
  const electron = '.npm-global/lib/node_modules/coppice/node_modules/electron/package.json'
  expect(JSON.parse(read(world.home, electron)).name).toBe('electron')
  expect(await (await fetch(`http://127.0.0.1:${port}/`)).text()).toContain('<title>Coppice</title>')
  const { client } = await world.api()
  expect(read((await client.host.startTour()).path, 'README.md')).toContain('Orchard')
}

test('the packed tarball installs a command that does the main job', DOWNLOADS, async ({ world }) => {
  const packed = await succeed(npmProgram, ['pack', '--silent', '--pack-destination', world.folder], {
    cwd: root,
  })
  await expectMainJob(world, await install(world, join(world.folder, packed.trim())))
})

test(
  'a git URL installs a command that builds itself and does the main job',
  DOWNLOADS,
  async ({ world }) => {
    const source = join(world.folder, 'source')
    const files = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
      cwd: root,
    })
    for (const file of `${files}`.split('\0').filter((name) => name && existsSync(join(root, name))))
      cpSync(join(root, file), join(source, file))
    world.git(source, 'init', '-q')
    world.commit(source, {}, 'Coppice')
    const coppice = await install(world, `git+file://${source}`)
    rmSync(source, { recursive: true })
    await expectMainJob(world, coppice)
  },
)
