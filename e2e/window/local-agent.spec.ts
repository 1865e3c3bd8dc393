import { expect } from '@playwright/test'
import {
  button,
  card,
  choose,
  expectAccessible,
  goTo,
  openCoppice,
  openSession,
  openTab,
  showOptions,
  test,
  transcript,
  type,
  workingLine,
} from '../support/page.ts'
import {
  askUser,
  call,
  create,
  delegate,
  held,
  readFile,
  remember,
  say,
  todos,
  together,
  using,
} from '../support/scripted-model.ts'
import { MODEL_KEY, read } from '../support/world.ts'

const PLAN = `# Greet in French

## Summary
Greetings come from \`greet.js\`, which knows only English.

## Steps
1. Add \`french.js\`.
2. Check the output.

## Verification
Run \`node french.js\`.
`
const files = { 'greet.js': 'export const hello = "Hello"\n', 'AGENTS.md': 'Use tabs.' }
const priced = {
  'coppice.models': { 'mock/scripted': { price: { input: 3, output: 15 }, contextTokens: 20_000 } },
}
const message = (page) => page.getByRole('textbox', { name: 'Message', exact: true })

test('from /plan to the implementation, here and in a new session', async ({ page, world }) => {
  world.settings(priced)
  await world.json('run', 'Warm up', '--repo', world.repository(files), '--trust')
  const research = held(using(say('It is in greet.js.'), 2000, 100))
  world.model.script('Find the greeting', [readFile('greet.js'), research])
  world.model.script('Greet people', [
    together(delegate('Find the greeting'), delegate('Find the tests')),
    askUser('Which language?', 'French', 'Welsh'),
    remember('/memories/session/plan.md', PLAN),
    say('The plan has two steps.'),
  ])
  await openCoppice(page, world)
  const task = page.getByRole('textbox', { name: 'New task' })
  await task.pressSequentially('/pl')
  await task.press('Enter')
  await task.pressSequentially('Greet people')
  await task.press('Enter')
  await openSession(page, 'Greet people')
  await expect(transcript(page)).toContainText('Reading greet.js')
  await expectAccessible(page)
  research.release()
  await button(page, 'French').click()
  await expect(page.getByRole('article', { name: 'The plan' })).toContainText('Add french.js')
  await button(transcript(page), /Find the greeting.*tokens · \$0\.008/).click()
  await expect(transcript(page)).toContainText('It is in greet.js.')
  await expectAccessible(page)

  await button(page.getByRole('tabpanel'), '/memories/session/plan.md').click()
  await page.getByRole('textbox', { name: 'Text' }).fill(`${PLAN}\nBe polite.`)
  await button(page, 'Save').click()
  await expect(page.getByRole('article', { name: 'The plan' })).toContainText('Be polite.')

  const writing = held(create('french.js', 'console.log("Bonjour")\n'))
  world.model.script('Implement the plan.', [
    todos({ 'Add french.js': 'completed', 'Check the output': 'in-progress' }),
    writing,
    say('It says Bonjour.'),
  ])
  await button(page.getByRole('tabpanel'), /^Target:/).click()
  await page.getByRole('option', { name: 'Local' }).click()
  await goTo(page, 'Board')
  await expect(card(page, 'Greet in French')).toContainText('1 of 2 steps')
  await expect(card(page, 'Greet people')).toContainText('The plan is ready')
  await expectAccessible(page)
  writing.release()
  await expect(card(page, 'Greet in French')).toContainText('It says Bonjour.')

  await openSession(page, 'Greet people')
  await button(transcript(page), 'Start Implementation').click()
  await expect(transcript(page)).toContainText('It says Bonjour.')
  await expect(button(page, 'Agent: Agent')).toBeVisible()
  await expect(workingLine(page, 'Bonjour')).toBeVisible()
  expect(world.model.said('user').at(-1)).toContain('Be polite.')
  const { worktree } = (await world.json('list')).find(({ title }) => title === 'Greet people')
  expect(read(worktree, 'french.js')).toContain('Bonjour')
  await expectAccessible(page)
})

test('context is completed, shown, removable and listed, and a message can steer', async ({
  page,
  world,
}) => {
  const session = await world.session(world.repository(files), [create('new.js', 'first\nsecond\nthird\n')])
  await openCoppice(page, world, session)
  await expect(button(page, 'Context: new.js is open')).toBeVisible()
  await page.locator('[data-line="2"] [data-number]').click()
  await expect(button(page, 'Context: new.js:2')).toBeVisible()
  await showOptions(page)
  await button(page, 'Context: Git state').click()
  await choose(page, 'Reasoning effort', /^High$/)
  await message(page).pressSequentially('Compare #gre')
  await expect(page.getByRole('option', { name: 'greet.js' })).toBeVisible()
  await expectAccessible(page)
  await message(page).press('Enter')
  await message(page).pressSequentially('#web please')
  await expect(message(page)).toHaveValue('Compare #file:greet.js #web please')
  const step = held(readFile('new.js'))
  world.model.script('please', [step])
  await message(page).press('Enter')
  await step.reached
  expect(world.model.said('user').at(-1)).toMatch(/^<attachment name="new.js:2">\n2\tsecond\n.*hello/s)
  expect([world.model.heard().includes('Git state'), world.model.requests.at(-1).reasoning_effort]).toEqual([
    false,
    'high',
  ])
  await button(page, 'Used 3 references').click()
  await expect(page.getByRole('list', { name: 'References' })).toHaveText(/new.js:2.*greet.js.*AGENTS.md/)
  await expect(transcript(page)).toContainText('No web search provider is set up')

  await page.getByRole('radio', { name: 'At its next step' }).click()
  await type(page, 'Message', 'Be quick')
  await expect(transcript(page)).toContainText('Goes at the next step')
  await expectAccessible(page)
  step.release()
  await world.settled(session.id)
  expect(world.model.requests.at(-1).messages.slice(-2)).toMatchObject([
    { role: 'tool' },
    { content: expect.stringContaining('Be quick') },
  ])

  await choose(page, 'Agent', 'Show the file')
  await expect(page.getByRole('dialog')).toContainText('name: Agent')
  await expectAccessible(page)
})

test('the meter, prices, a cap, Auto and the Debug tab', async ({ page, world }) => {
  const session = await world.session(world.repository(files), [
    using(readFile('greet.js'), 4000, 50),
    using(say('Read it.'), 4900, 100),
  ])
  await openCoppice(page, world, session)
  await goTo(page, 'Spending')
  await button(page, 'Set its price').click()
  await page.getByLabel('Input').fill('10')
  await button(page, 'Save').click()
  await expect(page.getByRole('dialog')).toContainText('Give both')
  await page.getByLabel('Output').fill('$20')
  await page.getByLabel('Context, in tokens').fill('20000')
  await expectAccessible(page)
  await button(page, 'Save').click()
  await expect(page.getByRole('link', { name: '$0.092 today' })).toBeVisible()
  await button(page, 'Add a model').click()
  await button(page, /^Model:/).click()
  await page.getByRole('combobox').fill('stronger')
  await page.getByRole('option', { name: 'stronger' }).click()
  await button(page, 'Save').click()
  const models = page.getByRole('region', { name: 'Prices and Auto' })
  for (const order of [/stronger.*scripted/, /scripted.*stronger/]) {
    await button(page, 'Put first').click()
    await expect(models).toContainText(order)
  }
  await type(page, 'Dollars for a session', '0.05')
  await expectAccessible(page)

  await openSession(page, session.title)
  await choose(page, 'Model', 'Auto')
  world.model.script('More', [using(say('Here is more.'), 4900, 100)])
  await type(page, 'Message', 'More')
  await expect(page.getByText('This session has spent $0.092, and the cap is $0.05')).toBeVisible()
  await expectAccessible(page)
  await button(page, 'Continue').click()
  await expect(transcript(page)).toContainText('Auto picked scripted')
  await expect(button(page, 'Model: Auto · scripted')).toBeVisible()

  await openTab(page, 'Debug')
  await button(page, /^2 Step/).click()
  const panel = page.getByRole('tabpanel')
  await expect(panel).toContainText('4,900 in, 100 out')
  await expect(panel).toContainText('authorization: [secret]')
  await expect(panel).toContainText('export const hello')
  await expect(panel).not.toContainText(MODEL_KEY)
  await button(page, /25% of context/).click()
  await expect(page.getByRole('dialog', { name: 'Context and cost' })).toContainText(
    /5,000 of 20,000 tokens.*Tool definitions/,
  )
  await expectAccessible(page)
  await button(page, 'Summarize now').click()
  await button(page, 'Continue').click()
  await expect(button(transcript(page), /Summarized the conversation/)).toBeVisible()
  await page.getByRole('radio', { name: 'Response' }).click()
  await expect(panel).toContainText('data: [DONE]')
  await expectAccessible(page)
})

test('memory is opened from a reference, reviewed, turned off and cleared', async ({ page, world }) => {
  const fact = (text) =>
    call('record_insight', { fact: text, citations: [{ path: 'greet.js', startLine: 1, endLine: 1 }] })
  const session = await world.session(world.repository(files), [
    remember('/memories/style.md', 'Likes short names'),
    remember('/memories/repo/build.md', 'No build step'),
    fact('Greetings are in greet.js'),
    fact('Modules are ESM'),
  ])
  await openCoppice(page, world, session)
  await button(transcript(page), '/memories/style.md').click()
  await expect(page.getByRole('textbox', { name: 'Text' })).toHaveValue('Likes short names')
  await expectAccessible(page)
  await button(page, 'Cancel').click()

  await page.keyboard.press('ControlOrMeta+K')
  await page.getByRole('option', { name: 'Show Memory Files' }).click()
  const insights = page.getByRole('region', { name: 'Repository insights' })
  await button(insights, 'Delete').first().click()
  await expect(insights.getByRole('listitem')).toHaveText([/Greetings are in greet.js/])
  await button(insights, 'greet.js:1').click()
  await expect(page.getByRole('region', { name: 'About a repository' })).toContainText(
    '/memories/repo/build.md',
  )
  await expectAccessible(page)
  await page.getByRole('checkbox', { name: 'Use memory' }).click()
  await expect(page.getByText('Memory is off')).toBeVisible()
  await world.reply(session.id, [])
  expect(world.model.said('system')[0]).not.toContain('short names')
  await button(page, 'Clear All…').click()
  await button(page, 'Clear All').click()
  await expect(page.getByText('Nothing yet')).toHaveCount(4)
})
