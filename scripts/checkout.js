// Makes a fresh clone runnable. This runs before anything is installed, on Node 20, so it imports only Node.
import { spawn, spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const root = dirname(dirname(fileURLToPath(import.meta.url)))

export function fail(message) {
  console.error(message)
  process.exit(1)
}

if (process.platform === 'win32')
  fail('On Windows, run Coppice in WSL 2: https://learn.microsoft.com/windows/wsl/install')

/** The first with all that the host uses, such as setting the certificates. */
const OLDEST_NODE = '24.5'

export const isNodeNewEnough = process.versions.node.localeCompare(OLDEST_NODE, 'en', { numeric: true }) >= 0

/** The project's own Node is an optional dependency, which npm drops without a word if it cannot be had. */
export function findNode() {
  const name = `${process.platform}-${process.arch}`
  const own = join(
    root,
    'node_modules',
    name === 'darwin-arm64' ? `node-bin-${name}` : `node-${name}`,
    'bin/node',
  )
  if (existsSync(own)) return own
  if (isNodeNewEnough) return process.execPath
  fail(
    `Coppice needs Node ${OLDEST_NODE} or newer, and npm did not install its own copy. Install a newer Node, or remove node_modules and install again without --omit=optional.`,
  )
}

/** Output goes to standard error, because `npm run -s cli -- … --json` owns standard output. */
export function runOrExit(what, command, args, options = {}) {
  console.error(`${what}…`)
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: ['ignore', 2, 2], ...options })
  if (status === 0) return
  console.error(`${what} failed${error ? `: ${error.message}` : ''}.`)
  process.exit(1)
}

export function npmOrExit(what, args) {
  const quiet = ['--no-audit', '--no-fund', '--loglevel=error']
  runOrExit(what, 'npm', [...args, ...quiet])
}

/** Hands this process's arguments to the command line, on the project's own Node, and ends as it ends. */
export function runCli(options) {
  const cli = spawn(findNode(), [join(root, 'dist/node/cli.js'), ...process.argv.slice(2)], {
    stdio: 'inherit',
    ...options,
  })
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => cli.kill(signal))
  cli.on('exit', (code) => process.exit(code ?? 1))
}

function whenChanged(stampFile, fingerprint, work) {
  const stamp = createHash('sha256').update(fingerprint).digest('hex')
  if (existsSync(stampFile) && readFileSync(stampFile, 'utf8') === stamp) return
  work()
  writeFileSync(stampFile, stamp)
}

export function ensureInstalled() {
  whenChanged(
    join(root, 'node_modules/.coppice-installed'),
    readFileSync(join(root, 'package-lock.json')),
    () => npmOrExit('Installing dependencies', ['ci', '--include=dev', '--include=optional']),
  )
}

export function ensureBuilt() {
  const sources = ['electron', 'renderer', 'shared'].flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true }).map((file) => join(folder, file)),
  )
  const inputs = [...sources, 'package-lock.json', 'scripts/bundles.js', 'scripts/catalogue.js'].filter(
    (file) => !file.endsWith('.test.ts'),
  )
  const fingerprint = inputs.map((file) => `${file} ${statSync(join(root, file)).mtimeMs}`).join('\n')
  whenChanged(join(root, 'dist/.built'), fingerprint, () =>
    runOrExit('Building', findNode(), ['scripts/build.js']),
  )
}

/** The environment without what `npm run` adds. Agents would otherwise get Coppice's own node and tsc. */
export function userEnvironment() {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_/.test(name)))
  const addedByNpm = (folder) =>
    /node-gyp-bin$/.test(folder) ||
    (/node_modules[\\/]\.bin$/.test(folder) && root.startsWith(dirname(dirname(folder))))
  env.PATH = (process.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => !addedByNpm(folder))
    .join(delimiter)
  return env
}
