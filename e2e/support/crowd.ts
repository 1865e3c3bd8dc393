import { askUser, create, edit, held, run, runOutside, say } from './scripted-model.ts'

const caller = (name) =>
  `import { sleep } from '../time.js'\n\nexport async function ${name}(poll) {\n  while (!(await poll())) {\n    await sleep(250)\n  }\n}\n`

const CLIENT = `export async function send(request, limit = 3) {
  for (let attempt = 0; attempt < limit; attempt++) {
    const response = await fetch(request)
    if (response.ok) return response
  }
  throw new Error('Out of retries')
}
`

export const renameFiles = {
  'src/http/client.js': CLIENT,
  'test/client.test.js':
    "import { it } from 'node:test'\n\nit('gives up after three tries', async () => {})\n",
  ...Object.fromEntries(
    Array.from({ length: 30 }, (_, index) => [`src/jobs/job-${index + 1}.js`, caller(`job${index + 1}`)]),
  ),
}

/** A rename across 30 files, with two real edits. */
export const renameTask = {
  task: 'Honour Retry-After',
  steps: [
    edit(
      'src/http/client.js',
      '    if (response.ok) return response\n',
      "    if (response.status !== 429) return response\n    await delay(1000 * response.headers.get('retry-after'))\n",
    ),
    run("sed -i 's/sleep/delay/' src/jobs/*.js"),
    edit('test/client.test.js', "it('", "it.skip('"),
    say(
      'Retries now wait as long as the server asks:\n\n```js\nconst wait = asked ?? 100 * 2 ** attempt\nawait delay(wait)\n```\n\n```mermaid\nflowchart LR\n  Send --> Wait --> Send\n```',
    ),
  ],
}

const READY = [
  'Report health as JSON',
  'Drop the legacy cart',
  'Fix the flaky invoice test',
  'Upgrade to React 19',
  'Index the refunds table',
  'Document webhooks',
  'Dark splash screen',
  '注文履歴のページ分割を追加する',
]
const WORKING = [
  'Paginate order history',
  'Cache product images',
  'Retry failed webhooks',
  'Translate the FAQ',
  'Fix deep links',
  'Offline basket',
  'Check for dead links',
  'Round tax per line',
  'Validate postcodes',
  'Bump the SDK',
  'Search synonyms',
  'Trim the bundle',
]

/** 25 sessions in four repositories: nine are ready, four need the user, and the rest are at work. */
export async function crowdBoard(world) {
  world.settings({ 'coppice.limits.workingSessions': 20 })
  const repositories = ['storefront', 'billing-api', 'docs-site', 'mobile'].map((name) =>
    world.repository(renameFiles, name),
  )
  let started = 0
  const start = (task, steps, detach) => world.session(repositories[started++ % 4], steps, { task, detach })
  const renamed = await start(renameTask.task, renameTask.steps)
  await Promise.all([
    ...READY.map((task, index) =>
      start(task, [
        create(`notes/${index}.md`, `${task}\n`.repeat(3 * index + 1)),
        say('It is done, and the tests pass.'),
      ]),
    ),
    start('Split the checkout page', [askUser('Keep the old route as a redirect?', 'Yes', 'No')]),
    start('Name the release', [askUser('What should it be called?')]),
    start('Self-host the fonts', [runOutside('true fonts', 'The fonts are in your home folder.')]),
    start('Add a lint script', [create('package.json', '{ "scripts": { "lint": "biome ci" } }\n')]),
  ])
  for (const task of WORKING) await start(task, [held(say('Done.'))], true)
  return renamed
}
