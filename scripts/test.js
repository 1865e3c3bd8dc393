// Installs what is missing, builds, runs the tests, and ends with the slowest files and one line of totals.
// `--unit` runs only the unit tests, `--full` every test, and `--full --rest` those that plain `npm test` leaves out.

import { spawnSync } from 'node:child_process'
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmdirSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join, relative } from 'node:path'
import { parseArgs } from 'node:util'
import { onEmulatedMac } from '../e2e/suites.js'
import { ensureBuilt, ensureInstalled, findNode, root } from './checkout.js'
import { installForEveryTest, installForQuickTests } from './install-for-tests.js'

const SLOWEST_SHOWN = 10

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
const totals = { passed: 0, failed: 0, skipped: 0 }
const times = []

function runSuite(title, commandFor, countsOf) {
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
  const counts = existsSync(report)
    ? countsOf(JSON.parse(readFileSync(report, 'utf8')))
    : { passed: 0, failed: 0, skipped: 0, files: [] }
  times.push(...counts.files)
  totals.passed += counts.passed
  totals.skipped += counts.skipped
  // A suite can fail, or run nothing, without any one test failing.
  totals.failed += Math.max(counts.failed, status !== 0 || counts.passed === 0 ? 1 : 0)
}

const vitest = (report) => [
  'node_modules/vitest/vitest.mjs',
  'run',
  '--reporter=default',
  '--reporter=json',
  `--outputFile.json=${report}`,
]
const vitestCounts = (json) => ({
  passed: json.numPassedTests,
  failed: json.numFailedTests,
  skipped: json.numPendingTests,
  files: json.testResults.map(({ name, startTime, endTime }) => ({
    name: name.replace(/^.*\/(?=(e2e|electron|renderer|shared)\/)/, ''),
    ms: endTime - startTime,
  })),
})

const onMac = process.platform === 'darwin'
const hostProjects = unit ? ['unit'] : [...(rest ? [] : ['unit']), ...tiers, ...(onMac ? ['macos'] : [])]
runSuite(
  unit ? 'Units' : 'Host and command line',
  (report) => [node, ...vitest(report), ...projects(hostProjects)],
  vitestCounts,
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
    vitestCounts,
  )
  rmdirSync(mount)
}

if (full)
  runSuite(
    'On an emulated Mac',
    (report) => [node, 'scripts/on-emulated-mac.js', node, ...vitest(report), ...onEmulatedMac],
    // What else it skips has run above, on Linux.
    (json) => ({
      ...vitestCounts(json),
      skipped: json.testResults
        .flatMap(({ name, assertionResults }) => (name.includes('e2e/macos') ? assertionResults : []))
        .filter(({ status }) => status === 'skipped').length,
    }),
  )

if (!unit)
  runSuite(
    'Window',
    () => [node, 'node_modules/@playwright/test/cli.js', 'test', '--reporter=list,json', ...projects(tiers)],
    ({ stats, suites }) => {
      const notes = suites.flatMap(({ specs }) =>
        specs.flatMap(({ tests }) => tests.flatMap(({ annotations }) => annotations)),
      )
      for (const { type, description } of notes) if (type === 'skip') console.log(`Skipped: ${description}`)
      const files = suites.map(({ file, specs }) => ({
        name: `e2e/${file}`,
        ms: specs
          .flatMap(({ tests }) => tests.flatMap(({ results }) => results))
          .reduce((sum, { duration }) => sum + duration, 0),
      }))
      return { passed: stats.expected, failed: stats.unexpected + stats.flaky, skipped: stats.skipped, files }
    },
  )

rmSync(reports, { recursive: true })
console.log('\n== Slowest files')
for (const { name, ms } of times.sort((a, b) => b.ms - a.ms).slice(0, SLOWEST_SHOWN))
  console.log(`${(ms / 1000).toFixed(1).padStart(6)} s  ${name}`)
console.log(
  `\n${totals.passed} passed, ${totals.failed} failed${totals.skipped > 0 ? `, ${totals.skipped} skipped` : ''}`,
)
process.exit(totals.failed > 0 || (process.env.CI && !onMac && totals.skipped > 0) ? 1 : 0)
