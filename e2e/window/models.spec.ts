import { expect } from '@playwright/test'
import { useAgents } from '../support/agents.ts'
import { NOTEBOOK } from '../support/notebook.ts'
import {
  button,
  choose,
  diffOf,
  expectAccessible,
  expectAccessibleDialog,
  openCoppice,
  openSession,
  showOptions,
  test,
  transcript,
  type,
} from '../support/page.ts'
import { takePictures } from '../support/pictures.ts'
import { providers, standInFor } from '../support/providers.ts'
import { call, run, say, using } from '../support/scripted-model.ts'

test('Bedrock is connected with my AWS login, and its cost is known at once', async ({ page, world }) => {
  const bedrock = providers.find(({ title }) => title === 'Bedrock with a login')
  await standInFor(world, bedrock)
  const repository = world.repository()
  await world.json('trust', repository)
  const { client } = await world.api()
  const [{ baseUrl }] = (await (await client.host.watch()).next()).value.providers
  await client.models.disconnect({ name: 'own' })
  await openCoppice(page, world)
  await button(page, 'Connect a model').click()
  await page.getByRole('radio', { name: 'Bedrock' }).click()
  await page.getByLabel('Region').fill('us-west-2')
  await page.getByLabel('Address').fill(baseUrl)
  await expectAccessibleDialog(page)
  await takePictures(page, 'dialog bedrock')
  await button(page.getByRole('dialog'), 'Connect').click()
  await page.getByRole('combobox').fill(bedrock.model)
  await page.getByRole('option', { name: bedrock.model, exact: true }).click()
  world.model.script('Say hello', [using(say('Hello.'), 100_000, 0)])
  await type(page, 'New task', 'Say hello')
  await openSession(page, 'Say hello')
  await expect(page.getByTitle('Context and cost')).toHaveText('50% of context · $0.33')
  await page.getByTitle('Context and cost').click()
  await button(page, 'Prices and caps').click()
  await expect(page.getByText(/prices of 20\d\d-\d\d-\d\d from models.dev/)).toBeVisible()
  await expect(
    page.getByText('$3.3 in, $16.5 out for a million tokens · context of 200,000 · takes images'),
  ).toBeVisible()
  await takePictures(page, 'spending')
})

test("a notebook's diff is shown by cell, and a file in another encoding says so", async ({
  page,
  world,
}) => {
  const session = await world.session(
    world.repository({ 'a.ipynb': NOTEBOOK, 'old.txt': Buffer.from('caf\xe9\n', 'latin1') }),
    [
      call('edit_notebook_file', {
        filePath: 'a.ipynb',
        editType: 'edit',
        cell: 2,
        newCode: 'import math\nplot("weights")',
      }),
      run('echo more >> old.txt'),
    ],
  )
  await openCoppice(page, world, session)
  const diff = diffOf(page, 'a.ipynb')
  for (const text of [
    'Cell 2, output',
    '(a picture of 120,000 bytes)',
    'Cell 2, code',
    'plot("sizes")',
    'plot("weights")',
  ])
    await expect(diff).toContainText(text)
  await expect(diff).not.toContainText(/"source"|execution_count/)
  await expect(diff.getByText(/^Cell \d/)).toHaveText(['Cell 2, code', 'Cell 2, output', 'Cell 2, code'])
  await expect(diffOf(page, 'old.txt')).toContainText('This file is not UTF-8')
  await expectAccessible(page)
  await takePictures(page, 'notebook')
  await button(diff, 'Reject file').click()
  await expect(diff).toBeHidden()
})

test('Claude plans under Plan, and then carries the plan out', async ({ page, world }) => {
  await useAgents(world, ['claude'])
  await world.json('trust', world.repository())
  await openCoppice(page, world)
  await choose(page, 'Session target', 'Claude')
  await showOptions(page)
  await choose(page, 'Agent', 'Plan')
  world.model.play([say('# Greeting\n\n1. Add a file.')])
  await type(page, 'New task', 'Greet people')
  await openSession(page, 'Greet people')
  await expect(button(transcript(page), 'Start Implementation')).toBeVisible()
  await takePictures(page, 'claude plan')
  world.model.play([call('Bash', { command: 'echo hello > greeting' })])
  await button(transcript(page), 'Start Implementation').click()
  await expect(diffOf(page, 'greeting')).toContainText('hello')
})
