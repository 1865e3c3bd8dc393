// A home folder as a working developer has it, beside the empty one that a world starts with.

import { globSync, lstatSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { cache, findProgram } from '../../scripts/test-tools.js'
import { REGISTRY_TOKEN } from './registry.ts'
import { isEmulated } from './system.ts'
import { runProgram, write } from './world.ts'

const packages = join(cache, 'npm-tools/node_modules')
export const BERRY = join(packages, 'berry/bin/yarn.js')

export function link(path, target) {
  mkdirSync(dirname(path), { recursive: true })
  symlinkSync(target, path)
}

/** As fnm does it: the PATH has a link of this shell's own, to an alias, to the installed version. */
function installNode(world) {
  const fnm = join(world.home, '.local/share/fnm')
  const installation = join(fnm, `node-versions/${process.version}/installation`)
  const programs = {
    node: process.execPath,
    pnpm: join(packages, 'pnpm/bin/pnpm.cjs'),
    yarn: join(packages, 'yarn/bin/yarn.js'),
    berry: BERRY,
    bun: globSync(join(packages, '@oven/*/bin/bun'))[0],
    ...Object.fromEntries(['tsx', 'husky', 'lefthook'].map((name) => [name, join(packages, '.bin', name)])),
  }
  for (const [name, program] of Object.entries(programs)) link(join(installation, 'bin', name), program)
  link(join(fnm, 'aliases/default'), installation)
  link(join(world.folder, 'run/fnm_multishells/4711'), join(fnm, 'aliases/default'))
  return join(world.folder, 'run/fnm_multishells/4711/bin')
}

export function installToolchains(world) {
  link(join(world.home, 'miniforge3'), join(cache, 'toolchains'))
  world.env.PATH = [installNode(world), join(world.home, 'miniforge3/bin'), world.env.PATH].join(delimiter)
}

/** It hands on to the repository's own hook, as global hooks must. */
const globalHook = (name, own = '') => `#!/bin/sh
${own}
hook="$(git rev-parse --git-common-dir)/hooks/${name}"
[ ! -x "$hook" ] || exec "$hook" "$@"
`

export function moveIn(world, { url, port }) {
  if (isEmulated) linkLibrary(world.home)
  const dotfiles = join(world.folder, 'disk/dotfiles')
  write(dotfiles, {
    npmrc: `registry=${url}/npm/\n//127.0.0.1:${port}/npm/:_authToken=${REGISTRY_TOKEN}\nignore-scripts=true\n`,
    'aws/credentials': 'planted-aws-key',
    'githooks/pre-commit': globalHook('pre-commit'),
    'githooks/commit-msg': globalHook('commit-msg', 'printf "\\nChecked-by: the global hook\\n" >> "$1"'),
  })
  for (const name of ['npmrc', 'aws', 'githooks']) link(join(world.home, `.${name}`), join(dotfiles, name))
  installToolchains(world)
  write(world.home, {
    '.config/git/ignore': '.DS_Store\n__pycache__\n',
    '.yarnrc.yml': `npmRegistryServer: ${url}/npm\nnpmAuthToken: ${REGISTRY_TOKEN}\nunsafeHttpWhitelist: [127.0.0.1]\nenableScripts: false\nenableTelemetry: false\n`,
    '.yarnrc': 'disable-self-update-check true\n',
    '.config/pip/pip.conf': `[global]\nindex-url = http://dev:${REGISTRY_TOKEN}@127.0.0.1:${port}/pypi/simple/\ndisable-pip-version-check = true\ntrusted-host = 127.0.0.1\n`,
    '.config/uv/uv.toml': `index-url = "${url}/pypi/simple/"\npython-downloads = "never"\n`,
    '.config/pypoetry/config.toml': '[keyring]\nenabled = false\n',
    '.config/go/env': `GOPROXY=${url}/go\nGONOSUMDB=example.test\nGOPRIVATE=example.test/private\nGOTOOLCHAIN=local\n`,
    '.cargo/config.toml': `[source.crates-io]\nreplace-with = "company"\n[source.company]\nregistry = "sparse+${url}/cargo/"\n`,
    '.cargo/credentials.toml': `[registry]\ntoken = "${REGISTRY_TOKEN}"\n`,
    // People start from Maven's own file, which is mostly comments.
    '.m2/settings.xml': `<settings>${'<!-- <localRepository>/path/to/local/repo</localRepository> -->\n'.repeat(60)}<servers><server><id>company</id><username>dev</username><password>${REGISTRY_TOKEN}</password></server></servers><mirrors><mirror><id>company</id><mirrorOf>*</mirrorOf><url>${url}/maven</url></mirror></mirrors></settings>`,
    '.gradle/gradle.properties': `org.gradle.daemon=false\ncompanyRepository=${url}/maven\ncompanyPassword=${REGISTRY_TOKEN}\n`,
  })
  world.git(world.home, 'config', '--global', 'core.hooksPath', '~/.githooks')
  // Java takes the home folder from the system's list of users, and Yarn has its own for root.
  Object.assign(world.env, {
    GRADLE_USER_HOME: join(world.home, '.gradle'),
    YARN_CACHE_FOLDER: join(world.home, '.cache/yarn'),
    MAVEN_OPTS: `-Duser.home=${world.home}`,
  })
}

/** Runs a line as the user would, in their own terminal. */
export async function asUser(world, cwd, line) {
  const { status, stdout, stderr } = await runProgram('bash', ['-ec', line], { cwd, env: world.env })
  if (status !== 0) throw new Error(`${line} ended with ${status}:\n${stdout}${stderr}`)
  return stdout.trim()
}

/** Go sets the time of a cached file when it reads it, unless the file is less than an hour old. */
export const ageCaches = (world) =>
  asUser(world, world.home, '[ ! -d .cache/go-build ] || find .cache/go-build -exec touch -d yesterday {} +')

/** Emulates a bubblewrap as old as Ubuntu 22.04's, which has no overlays and cannot forbid user namespaces. */
export async function withOldBubblewrap(world) {
  const script = `#!/bin/sh
case " $* " in *" --overlay-src "* | *" --disable-userns "* | " --help ") echo "bwrap: Unknown option" >&2; exit 1 ;; esac
exec ${findProgram('bwrap')} "$@"
`
  write(world.folder, { 'old/bwrap': script })
  world.env.PATH = join(world.folder, 'old') + delimiter + world.env.PATH
  await world.stopHost()
}

/** Every file of the user's but Coppice's data and git's own, with its size and time. */
export function usersFiles(world) {
  const list = (folder) =>
    readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name)
      if (path === world.data || entry.name === '.git') return []
      const { size, mtimeMs } = lstatSync(path)
      return entry.isDirectory() ? list(path) : `${path} ${size} ${mtimeMs}`
    })
  return list(world.home)
}

/** Linux's tools keep in these folders what a Mac's keep in ~/Library. */
function linkLibrary(home) {
  mkdirSync(join(home, 'Library'))
  const links = { Caches: '.cache', 'Application Support': '.config', pnpm: '.local/share/pnpm' }
  for (const [name, folder] of Object.entries(links))
    symlinkSync(join(home, folder), join(home, 'Library', name))
}
