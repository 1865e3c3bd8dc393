// Reads the test runners' JSON reports, and sums them up for the end of a run.
import { stripVTControlCharacters } from 'node:util'

const SLOWEST_SHOWN = 10
const MESSAGE_LINES = 12

export const noResults = () => ({ passed: 0, skipped: 0, failures: [], files: [] })

export function readVitest({ numPassedTests, numPendingTests, testResults }) {
  const files = testResults.map((file) => ({
    ...file,
    name: file.name.replace(/^.*\/(?=(e2e|electron|renderer|shared)\/)/, ''),
  }))
  return {
    passed: numPassedTests,
    skipped: numPendingTests,
    failures: files.flatMap(({ name, message, assertionResults }) => [
      // A file has a message of its own if it could not be loaded.
      ...(message ? [{ name, message }] : []),
      ...assertionResults
        .filter(({ status }) => status === 'failed')
        .map(({ fullName, failureMessages }) => ({
          name: `${name} › ${fullName}`,
          message: failureMessages.join('\n'),
        })),
    ]),
    files: files.map(({ name, startTime, endTime }) => ({ name, ms: endTime - startTime })),
  }
}

const testsIn = ({ specs, suites = [] }) => [
  ...specs.flatMap(({ file, title, tests }) => tests.map((test) => ({ ...test, file, title }))),
  ...suites.flatMap(testsIn),
]

const runsOf = (tests) => tests.flatMap(({ results }) => results)

export function readPlaywright({ stats, suites }) {
  const tests = suites.flatMap(testsIn)
  for (const { type, description } of tests.flatMap(({ annotations }) => annotations))
    if (type === 'skip') console.log(`Skipped: ${description}`)
  return {
    passed: stats.expected,
    skipped: stats.skipped,
    failures: tests
      .filter(({ status }) => status === 'unexpected' || status === 'flaky')
      .map((test) => ({
        name: `e2e/${test.file} › ${test.title}`,
        message: runsOf([test])
          .flatMap(({ errors }) => errors.map(({ message }) => message))
          .join('\n'),
      })),
    files: suites.map((suite) => ({
      name: `e2e/${suite.file}`,
      ms: runsOf(testsIn(suite)).reduce((sum, { duration }) => sum + duration, 0),
    })),
  }
}

/** Failures come last, because a long log is often cut down to its end. */
export function summarize(results) {
  const total = (key) => results.reduce((sum, result) => sum + result[key], 0)
  const [passed, skipped] = [total('passed'), total('skipped')]
  const failures = results.flatMap((result) => result.failures)
  const lines = [
    '\n== Slowest files',
    ...results
      .flatMap(({ files }) => files)
      .sort((a, b) => b.ms - a.ms)
      .slice(0, SLOWEST_SHOWN)
      .map(({ name, ms }) => `${(ms / 1000).toFixed(1).padStart(6)} s  ${name}`),
    ...failures.flatMap(({ name, message }) => [
      `\n== Failed: ${name}`,
      ...stripVTControlCharacters(message).split('\n').slice(0, MESSAGE_LINES),
    ]),
    `\n${passed} passed, ${failures.length} failed${skipped > 0 ? `, ${skipped} skipped` : ''}`,
  ]
  return { text: lines.join('\n'), failed: failures.length, skipped }
}
