// `npm test`: installs what is missing, builds, runs every suite, and ends with one line of totals.
import { spawnSync } from 'node:child_process'
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmdirSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join, relative } from 'node:path'
import { ensureBuilt, node, root } from './checkout.js'
import './install-for-tests.js'

ensureBuilt()

const reports = mkdtempSync(join(tmpdir(), 'coppice-reports-'))
chmodSync(reports, 0o1777)
const totals = { passed: 0, failed: 0, skipped: 0 }

function runSuite(title, commandFor, countsOf) {
  console.log(`\n== ${title}`)
  const report = join(reports, `${title}.json`)
  const [program, ...args] = commandFor(report)
  const env = {
    ...process.env,
    PATH: dirname(node) + delimiter + process.env.PATH,
    PLAYWRIGHT_JSON_OUTPUT_FILE: report,
  }
  const { status } = spawnSync(program, args, { cwd: root, env, stdio: ['ignore', 'inherit', 'inherit'] })
  const counts = existsSync(report)
    ? countsOf(JSON.parse(readFileSync(report, 'utf8')))
    : { passed: 0, failed: 0, skipped: 0 }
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
})

runSuite('Host and command line', (report) => [node, ...vitest(report)], vitestCounts)

if (process.getuid() === 0) {
  // The sandbox works differently for root. The checkout is mounted where another user can reach it.
  const mount = join(reports, 'checkout')
  mkdirSync(mount)
  const asNobody =
    'mount --bind . "$0" && cd "$0" && exec setpriv --reuid=65534 --regid=65534 --clear-groups "$@"'
  const command = ['env', '-i', `HOME=${reports}`, 'PATH=/usr/bin:/bin', relative(root, node)]
  const options = ['--configLoader=native', '--no-cache', 'e2e/sandbox']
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

runSuite(
  'Window',
  () => [node, 'node_modules/@playwright/test/cli.js', 'test', '--reporter=list,json'],
  ({ stats, suites }) => {
    const notes = suites.flatMap(({ specs }) =>
      specs.flatMap(({ tests }) => tests.flatMap(({ annotations }) => annotations)),
    )
    for (const { type, description } of notes) if (type === 'skip') console.log(`Skipped: ${description}`)
    return { passed: stats.expected, failed: stats.unexpected + stats.flaky, skipped: stats.skipped }
  },
)

rmSync(reports, { recursive: true })
console.log(
  `\n${totals.passed} passed, ${totals.failed} failed${totals.skipped > 0 ? `, ${totals.skipped} skipped` : ''}`,
)
process.exit(totals.failed > 0 || (process.env.CI && totals.skipped > 0) ? 1 : 0)
