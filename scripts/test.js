// Installs what is missing, builds, runs the tests, and ends with the slowest files, the failures and the totals.
// `--unit` runs only the unit tests, `--full` every test, and `--full --rest` those that plain `npm test` leaves out.

import { spawnSync } from 'node:child_process'
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmdirSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join, relative } from 'node:path'
import { parseArgs } from 'node:util'
import { onEmulatedMac } from '../e2e/suites.js'
import { ensureBuilt, ensureInstalled, findNode, root } from './checkout.js'
import { installForEveryTest, installForQuickTests } from './install-for-tests.js'
import { noResults, readPlaywright, readVitest, summarize } from './test-results.js'

const flag = { type: 'boolean' }
const { unit, full, rest } = parseArgs({ options: { unit: flag, full: flag, rest: flag } }).values
const tiers = [...(rest ? [] : ['quick']), ...(full ? ['rest'] : [])]
const projects = (names) => names.map((name) => `--project=${name}`)

if (unit) ensureInstalled()
else {
  await (full ? installForEveryTest() : installForQuickTests())
  ensureBuilt()
}

const node = findNode()
const reports = mkdtempSync(join(tmpdir(), 'coppice-reports-'))
chmodSync(reports, 0o1777)
const results = []

function runSuite(title, commandFor, read) {
  console.log(`\n== ${title}`)
  const report = join(reports, `${title}.json`)
  const [program, ...args] = commandFor(report)
  const env = {
    ...process.env,
    PATH: dirname(node) + delimiter + process.env.PATH,
    PLAYWRIGHT_JSON_OUTPUT_FILE: report,
    COPPICE_TEST_REPORTS: reports,
  }
  const { status } = spawnSync(program, args, { cwd: root, env, stdio: ['ignore', 'inherit', 'inherit'] })
  const result = existsSync(report) ? read(JSON.parse(readFileSync(report, 'utf8'))) : noResults()
  // A suite can fail, or run nothing, without any one test failing.
  if (result.failures.length === 0 && (status !== 0 || result.passed === 0))
    result.failures.push({
      name: title,
      message: `Exit status ${status}, after ${result.passed} tests passed.`,
    })
  results.push(result)
}

const vitest = (report) => [
  'node_modules/vitest/vitest.mjs',
  'run',
  '--reporter=default',
  '--reporter=json',
  `--outputFile.json=${report}`,
]

const onMac = process.platform === 'darwin'
const hostProjects = unit ? ['unit'] : [...(rest ? [] : ['unit']), ...tiers, ...(onMac ? ['macos'] : [])]
runSuite(
  unit ? 'Units' : 'Host and command line',
  (report) => [node, ...vitest(report), ...projects(hostProjects)],
  readVitest,
)

if (full && process.getuid() === 0) {
  // The sandbox works differently for root. The checkout is mounted where another user can reach it.
  const mount = join(reports, 'checkout')
  mkdirSync(mount)
  const asNobody =
    'mount --bind . "$0" && cd "$0" && exec setpriv --reuid=65534 --regid=65534 --clear-groups "$@"'
  const command = ['env', '-i', `HOME=${reports}`, 'PATH=/usr/bin:/bin', relative(root, node)]
  const options = ['--configLoader=native', '--no-cache', 'e2e/sandbox/sandbox']
  runSuite(
    'Sandbox, as an ordinary user',
    (report) => [
      'unshare',
      '--mount',
      'sh',
      '-c',
      asNobody,
      mount,
      ...command,
      ...vitest(report),
      ...options,
    ],
    readVitest,
  )
  rmdirSync(mount)
}

if (full)
  runSuite(
    'On an emulated Mac',
    (report) => [node, 'scripts/on-emulated-mac.js', node, ...vitest(report), ...onEmulatedMac],
    // What else it skips has run above, on Linux.
    (json) => ({
      ...readVitest(json),
      skipped: json.testResults
        .flatMap(({ name, assertionResults }) => (name.includes('e2e/macos') ? assertionResults : []))
        .filter(({ status }) => status === 'skipped').length,
    }),
  )

if (!unit)
  runSuite(
    'Window',
    () => [node, 'node_modules/@playwright/test/cli.js', 'test', '--reporter=list,json', ...projects(tiers)],
    readPlaywright,
  )

rmSync(reports, { recursive: true })
const { text, failed, skipped } = summarize(results)
console.log(text)
process.exit(failed > 0 || (process.env.CI && !onMac && skipped > 0) ? 1 : 0)
