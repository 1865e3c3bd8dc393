// Finds or installs the real programs that the tests run against. Imports only Node.
import { spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { fail, findNode, root, runOrExit } from './checkout.js'

export const cache = join(root, '.cache')

export function findProgram(...names) {
  const folders = (process.env.PATH ?? '').split(delimiter)
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path))
}

export const chromiumProgram = () =>
  process.env.COPPICE_TEST_CHROMIUM ?? findProgram('chromium', 'chromium-browser', 'google-chrome')

const isDebian = () => /^ID=debian$/m.test(readFileSync('/etc/os-release', 'utf8'))

const hasLibrary = (name) => spawnSync('/sbin/ldconfig', ['-p'], { encoding: 'utf8' }).stdout?.includes(name)

/** The headless shell takes half the processor time of the whole browser. */
export const windowBrowser = () =>
  process.env.COPPICE_TEST_CHROMIUM ?? findProgram('chromium-headless-shell') ?? chromiumProgram()

/** Debian's name for each package, and how to tell that it is there. */
export const basicPackages = {
  bubblewrap: () => findProgram('bwrap'),
  socat: () => findProgram('socat'),
  curl: () => findProgram('curl'),
  'git-lfs': () => findProgram('git-lfs'),
  'openssh-client': () => findProgram('ssh-keygen'),
  // Ubuntu has no such package, and there Playwright's own is used.
  'chromium-headless-shell': () => windowBrowser() ?? !isDebian(),
  dbus: () => findProgram('dbus-daemon'),
  'gnome-keyring': () => findProgram('gnome-keyring-daemon'),
}

export const morePackages = {
  openssl: () => findProgram('openssl'),
  chromium: chromiumProgram,
  xvfb: () => findProgram('Xvfb'),
  'libgtk-3-0': () => hasLibrary('libgtk-3.so'),
  gcc: () => findProgram('cc'),
  'libc6-dev': () => existsSync('/usr/include/stdio.h'),
  maven: () => findProgram('mvn'),
  gh: () => findProgram('gh'),
  'openssh-server': () => existsSync('/usr/sbin/sshd'),
  podman: () => findProgram('podman'),
  'libfuse3-dev': () => existsSync('/usr/include/fuse3/fuse.h'),
  iproute2: () => findProgram('ip') ?? existsSync('/usr/sbin/ip'),
  zsh: () => findProgram('zsh'),
  fish: () => findProgram('fish'),
  procps: () => findProgram('ps'),
  runc: () => findProgram('runc') ?? existsSync('/usr/sbin/runc'),
}

/** The tests' scripted agents write their commands for GNU's tools. */
const HOMEBREW_PACKAGES = ['git-lfs', 'gnu-sed', 'coreutils', 'util-linux']

function ensureHomebrewPackages() {
  const has = (name) =>
    ['/opt/homebrew', '/usr/local'].some((prefix) => existsSync(join(prefix, 'opt', name)))
  const missing = HOMEBREW_PACKAGES.filter((name) => !has(name))
  if (missing.length === 0) return
  if (!findProgram('brew')) fail(`The tests need ${missing.join(', ')}. Install Homebrew, then try again.`)
  runOrExit(`Installing ${missing.join(', ')}`, 'brew', ['install', ...missing])
}

/** Playwright does nothing if it has it already. */
export function ensureBrowser() {
  if (windowBrowser()) return
  const args = ['node_modules/@playwright/test/cli.js', 'install', 'chromium-headless-shell']
  runOrExit("Installing Playwright's Chromium", findNode(), args)
}

export function ensureSystemPackages(systemPackages) {
  if (process.platform === 'darwin') {
    if (systemPackages === basicPackages) return ensureHomebrewPackages()
    fail('These tests need Linux, for Podman, sshd and its namespaces. `npm test` runs on a Mac.')
  }
  const missing = Object.keys(systemPackages).filter((name) => !systemPackages[name]())
  if (missing.length === 0) return
  // The tests start their own sshd, on loopback. Debian would leave one listening to the world.
  const afterwards = missing.includes('openssh-server')
    ? ' && { systemctl disable ssh; systemctl stop ssh; true; }'
    : ''
  const install = `apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends ${missing.join(' ')}${afterwards}`
  const isRoot = process.getuid() === 0
  if (findProgram('apt-get') && (isRoot || spawnSync('sudo', ['-n', 'true']).status === 0)) {
    const [program, ...args] = [...(isRoot ? [] : ['sudo', '-n']), 'sh', '-c', install]
    return runOrExit(`Installing ${missing.join(', ')}`, program, args)
  }
  console.error(
    `The tests need some system packages. Install them, or your system's equivalents, then try again:\n\n    sudo sh -c '${install}'\n`,
  )
  process.exit(1)
}

/** Installs a program from conda-forge into the cache, if micromamba is there to do it. */
export function installFromConda(specs, prefix) {
  if (!findProgram('micromamba')) return false
  runOrExit(`Installing ${specs}`, 'micromamba', [
    'create',
    '-y',
    '-q',
    '-p',
    prefix,
    '-c',
    'conda-forge',
    ...specs.split(' '),
  ])
  return true
}

const TOOLCHAINS = 'python=3.12 pip uv poetry pre-commit go-nocgo rust gradle direnv mise fnm'
const NPM_TOOLS = [
  'pnpm@10',
  'yarn@1',
  'berry@npm:@yarnpkg/cli-dist@4',
  'bun@1',
  'tsx@4',
  'husky@9',
  'lefthook@1',
]

/** Installs the package managers, compilers and version managers that the lived-in home folder has. */
export function ensureToolchains() {
  const [conda, npm] = ['toolchains', 'npm-tools'].map((name) => join(cache, name))
  if (!existsSync(join(conda, 'bin/uv')) && !installFromConda(TOOLCHAINS, conda)) {
    console.error('The tests install toolchains with micromamba. Put it on PATH, then try again.')
    process.exit(1)
  }
  if (existsSync(join(npm, 'installed'))) return
  runOrExit(`Installing ${NPM_TOOLS.join(', ')}`, 'npm', [
    'install',
    '--prefix',
    npm,
    '--no-audit',
    '--no-fund',
    '--loglevel=error',
    // Lefthook's would install hooks into this repository.
    '--ignore-scripts',
    ...NPM_TOOLS,
  ])
  writeFileSync(join(npm, 'installed'), '')
}

const GITEA_VERSION = '1.25.5'
const cachedGitea = join(cache, 'gitea/bin/gitea')

export const giteaProgram = () => findProgram('gitea') ?? cachedGitea

export const actionlintProgram = () => findProgram('actionlint') ?? join(cache, 'actionlint/bin/actionlint')

export const glabProgram = () => findProgram('glab') ?? join(cache, 'glab/bin/glab')

export function ensureGlab() {
  if (!existsSync(glabProgram()) && !installFromConda('glab=1.91.0', join(cache, 'glab')))
    fail('The tests need glab. Put it or micromamba on PATH, then try again.')
}

/** conda-forge's comes with shellcheck, which it runs on each script. */
export function ensureActionlint() {
  if (existsSync(actionlintProgram()) || installFromConda('actionlint=1.7.12', join(cache, 'actionlint')))
    return
  console.error('The tests need actionlint. Put it or micromamba on PATH, then try again.')
  process.exit(1)
}

export async function ensureGitea() {
  if (existsSync(giteaProgram()) || installFromConda(`gitea=${GITEA_VERSION}`, join(cache, 'gitea'))) return
  const url = `https://dl.gitea.com/gitea/${GITEA_VERSION}/gitea-${GITEA_VERSION}-${process.platform === 'darwin' ? 'darwin-10.12' : 'linux'}-${process.arch === 'x64' ? 'amd64' : process.arch}`
  console.error('Downloading Gitea…')
  try {
    const [program, checksum] = await Promise.all([download(url), download(`${url}.sha256`)])
    if (!checksum.toString().startsWith(createHash('sha256').update(program).digest('hex')))
      throw new Error('its checksum is wrong')
    mkdirSync(dirname(cachedGitea), { recursive: true })
    writeFileSync(cachedGitea, program, { mode: 0o755 })
  } catch (error) {
    console.error(
      `Gitea could not be downloaded (${error.message}). Put gitea or micromamba on PATH, then try again.`,
    )
    process.exit(1)
  }
}

async function download(url) {
  const response = await fetch(url)
  if (!response.ok) throw new Error(`status ${response.status}`)
  return Buffer.from(await response.arrayBuffer())
}

/** The agent programs that the tests run: two, or with COPPICE_TEST_AGENTS, those that it lists. */
export const testedAgents = () => (process.env.COPPICE_TEST_AGENTS ?? 'claude,codex').split(',')

export const agentFolder = (id) => join(cache, 'agents', id)

/** Installs the versions that Coppice itself would. Claude and Codex are always needed, for the handoff. */
export function ensureAgents() {
  for (const id of new Set(['claude', 'codex', ...testedAgents()])) {
    const recipe = readFileSync(join(root, `electron/host/agents/targets/recipes/${id}.ts`), 'utf8')
    const [, name, version, needsScripts] = /name: '(\S+)', version: '(\S+)'(, needsScripts)?/.exec(recipe)
    const stamp = join(agentFolder(id), version)
    if (existsSync(stamp)) continue
    const flags = [
      '--no-audit',
      '--no-fund',
      '--loglevel=error',
      ...(needsScripts ? [] : ['--ignore-scripts']),
    ]
    runOrExit(`Installing ${name}`, 'npm', [
      'install',
      '--prefix',
      agentFolder(id),
      ...flags,
      `${name}@${version}`,
    ])
    writeFileSync(stamp, '')
  }
}
