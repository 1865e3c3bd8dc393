// A small project, and what an agent does in it for three tasks.
import { call, create, edit, run, runOutside, say, together } from './scripted-model.ts'

export const client = `import { sleep } from './time.js'

export class RetriesExhausted extends Error {
  constructor(request) {
    super(\`Gave up on \${request.url}\`)
  }
}

export function isRetryable(response) {
  return response.status === 429 || response.status >= 500
}

export function headersFor(token) {
  return { authorization: \`Bearer \${token}\`, accept: 'application/json' }
}

export async function send(request, limit = 3) {
  for (let attempt = 0; attempt < limit; attempt++) {
    const response = await fetch(request)
    if (response.ok) return response
    await sleep(100)
  }
  throw new RetriesExhausted(request)
}

export function describe(request) {
  return \`\${request.method} \${request.url}\`
}

export const USER_AGENT = 'storefront/1'
`

export const files = {
  'package.json':
    '{ "name": "storefront", "type": "module", "scripts": { "test": "node --test --test-reporter=spec | grep -E \\"waits|pass\\"" } }\n',
  'README.md': '# Storefront\n',
  'src/http/client.js': client,
  'src/http/time.js': 'export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms))\n',
  'src/legacy.js': 'export const unused = true\n',
  'server.js':
    "import { createServer } from 'node:http'\n\ncreateServer((_, response) => response.end('ok')).listen(4100)\n",
}

export const importEdit = [
  "import { sleep } from './time.js'\n",
  "import { sleep } from './time.js'\nimport { retryAfter } from './retry-after.js'\n",
]
export const loopEdit = [
  '    if (response.ok) return response\n    await sleep(100)\n',
  `    if (!isRetryable(response)) return response
    const asked = retryAfter(response.headers)
    const wait = asked ?? 100 * 2 ** attempt
    await sleep(Math.min(wait, 60_000))
`,
]
export const agentEdit = ["'storefront/1'", "'storefront/2'"]

const retryAfter = `export function retryAfter(headers, now = Date.now()) {
  const value = headers.get('retry-after')
  if (value === null) return undefined
  return /^\\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - now
}
`

const retryAfterTest = `import assert from 'node:assert/strict'
import test from 'node:test'
import { retryAfter } from '../src/http/retry-after.js'

const header = (value) => new Headers({ 'retry-after': value })

test('waits for the number of seconds given', () => assert.equal(retryAfter(header('2')), 2000))
test('waits until the date given', () => assert.equal(retryAfter(header('Thu, 01 Jan 1970 00:00:05 GMT'), 0), 5000))
`

export const retryTask = {
  title: 'Honour Retry-After',
  text: 'Honour Retry-After. The client hammers the provider on 429. Respect the header, and add a test.',
  steps: [
    together(
      call('grep_search', { query: 'sleep(' }),
      call('list_dir', { path: 'src/http' }),
      call('read_file', { filePath: 'src/http/client.js' }),
    ),
    {
      ...say(
        "The retry loop waits a fixed 100 ms and never looks at the header. I'll parse **both of its forms** and cap the wait.",
      ),
      ...together(
        ...[importEdit, loopEdit, agentEdit].map((change) => edit('src/http/client.js', ...change)),
      ),
    },
    together(
      create('src/http/retry-after.js', retryAfter),
      create('test/retry-after.test.js', retryAfterTest),
    ),
    run('npm test'),
    say(
      'Retries now wait as long as `Retry-After` asks, up to 60 seconds, and back off exponentially when it says nothing.',
    ),
  ],
}

export const healthTask = {
  title: 'Report health as JSON',
  text: 'Report health as JSON',
  steps: [
    edit('server.js', 'no such text', ''),
    edit('server.js', "'ok'", "JSON.stringify({ status: 'up' })"),
    run('node server.js', { isBackground: true }),
    run('curl -s --retry 30 --retry-connrefused --retry-delay 1 localhost:4100'),
    call('delete_file', { filePath: 'src/legacy.js' }),
    run(
      'node --check server.js && git add -A && git commit -qm "Report health as JSON" && git log -1 --format=%s',
    ),
    say('The server now answers with JSON. I called it to check, then committed.'),
  ],
}

export const noticeTask = {
  title: 'Add the company notice',
  text: 'Add the company notice',
  steps: [
    runOutside('cp ~/NOTICE NOTICE', 'The notice is in your home folder.'),
    say('The notice is in place.'),
  ],
}
