import { execFileSync } from 'node:child_process'
import { cpSync, existsSync, rmSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import pLimit from 'p-limit'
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

/** Everything that git would take. */
function copyCheckout(to) {
  const files = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: root,
  })
  for (const file of `${files}`.split('\0').filter((name) => name && existsSync(join(root, name))))
    cpSync(join(root, file), join(to, file))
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
    copyCheckout(source)
    world.git(source, 'init', '-q')
    world.commit(source, {}, 'Coppice')
    const coppice = await install(world, `git+file://${source}`)
    rmSync(source, { recursive: true })
    await expectMainJob(world, coppice)
  },
)

test(
  'npm start works under ignore-scripts, and without its own Node on one that is new enough',
  DOWNLOADS,
  async ({ world }) => {
    const cwd = join(world.folder, 'clone')
    copyCheckout(cwd)
    const PATH = [dirname(npmProgram), world.env.PATH].join(delimiter)
    const env = { ...world.env, ...registryEnvironment(), PATH, npm_config_ignore_scripts: 'true' }
    const report = (program, ...args) => runProgram(program, [...args, 'doctor', '--report'], { cwd, env })
    const started = await report(npmProgram, 'start', '--silent', '--')
    expect(started).toMatchObject({ status: 0, stdout: expect.stringContaining('ok  sandbox terminal') })
    await world.stopHost()

    rmSync(join(cwd, `node_modules/node-linux-${process.arch}`), { recursive: true })
    expect((await report(process.execPath, 'scripts/launch.js')).status).toBe(0)
    const asOld = 'data:text/javascript,Object.defineProperty(process.versions, "node", { value: "22.12.0" })'
    expect(await report(process.execPath, '--import', asOld, 'scripts/launch.js')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(
        /^Coppice needs Node 24\.5 or newer, and npm did not install its own copy\. .*\n$/,
      ),
    })
  },
)

test('each native package can be had for macOS and Linux, on x64 and arm64', DOWNLOADS, async ({ world }) => {
  const { packages } = JSON.parse(read(root, 'package-lock.json'))
  const wanted = Object.entries(packages).flatMap(([parent, { optionalDependencies = {} }]) => {
    const names = Object.keys(optionalDependencies).filter((name) => /linux|darwin/.test(name))
    if (names.length === 0) return []
    return ['darwin', 'linux'].flatMap((os) =>
      ['x64', 'arm64'].map((cpu) => {
        const locked = (name) => packages[`node_modules/${name}`] ?? {}
        const fits = (name) =>
          [
            [locked(name).os, os],
            [locked(name).cpu, cpu],
          ].every(([has, one]) => [has].flat().includes(one))
        const name = names.find((one) => fits(one) && !one.endsWith('musl'))
        expect(name, `${parent || 'Node'} for ${os} on ${cpu}`).toBeDefined()
        return [`${name}@${locked(name).version}`, locked(name).integrity]
      }),
    )
  })
  expect(wanted.length).toBeGreaterThanOrEqual(5 * 4)
  const env = {
    ...world.env,
    ...registryEnvironment(),
    PATH: [dirname(npmProgram), world.env.PATH].join(delimiter),
  }
  const offered = await pLimit(4).map(wanted, async ([spec]) => [
    spec,
    (await succeed(npmProgram, ['view', spec, 'dist.integrity'], { env })).trim(),
  ])
  expect(offered).toEqual(wanted)
})
