import { expect } from '@playwright/test'
import { storedDrafts } from '../support/drafts.ts'
import { serve } from '../support/loopback.ts'
import { EVERYTHING, serversFile, stdio, trusted, V2, withServers } from '../support/mcp.ts'
import {
  button,
  card,
  choose,
  column,
  expectAccessible,
  goTo,
  openCoppice,
  openSession,
  statusLines,
  test,
  transcript,
  type,
} from '../support/page.ts'
import { call, create, delegate, edit, say, toolNames } from '../support/scripted-model.ts'
import { markdown, team } from '../support/team.ts'
import { read, write } from '../support/world.ts'

const row = (page, name) => page.getByRole('listitem', { name, exact: true })

test('an Orchestrator is picked, its hooks show, and its handoff buttons move on', async ({
  page,
  world,
}) => {
  await trusted(world, world.repository(team))
  world.model.script('Add a sum', [
    delegate('Write the sum', { agentName: 'Coder' }),
    say('The sum is there.'),
  ])
  world.model.script('Write the sum', [
    create('sum.js', 'export const sum = +;\n'),
    edit('sum.js', '+;', '1'),
    say('Written.'),
  ])
  await openCoppice(page, world)
  await button(page, /^Agent:/).click()
  await expect(page.getByRole('option')).toContainText(['Agent', 'Ask', 'Plan', 'Orchestrator', 'Reviewer'])
  await expect(page.getByRole('option', { name: /Coder|Planner/ })).toHaveCount(0)
  await page.getByRole('option', { name: 'Orchestrator' }).click()
  await expect(page.getByRole('textbox', { name: 'New task' })).toHaveAttribute(
    'placeholder',
    'Name a feature',
  )
  await type(page, 'New task', 'Add a sum')
  await openSession(page, 'Add a sum')
  await expect(button(page, 'Ask about it')).toBeVisible()
  await button(transcript(page), /Subagent/).click()
  await button(transcript(page), /PostToolUse hook blocked/).click()
  await expect(transcript(page)).toContainText('SyntaxError')
  await expectAccessible(page)

  await button(page, 'Ask about it').click()
  await expect(page.getByRole('textbox', { name: 'Message' })).toHaveValue('Explain the change.')
  await expect(button(page, 'Agent: Ask')).toBeVisible()
  await button(page, 'Review with a second agent').click()
  await expect(transcript(page)).toContainText('ReviewerReview the changes.')
  await expect(button(page, 'Agent: Reviewer')).toBeVisible()
})

test('Customize lists, creates and edits files, and shows problems at their lines', async ({
  page,
  world,
}) => {
  const repository = world.repository({
    ...team,
    'AGENTS.md': 'Use tabs.',
    '.github/prompts/audit.prompt.md': markdown('description: Looks for faults\ntools: [raed]', 'Audit.'),
    '.claude/settings.json': '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "npm test"}]}]}}',
  })
  await trusted(world, repository)
  await openCoppice(page, world)
  await goTo(page, 'Customize')
  await expect(row(page, 'Orchestrator')).toContainText(/Repository.*\.github\/agents\/orchestrator/)
  await expectAccessible(page)
  await button(row(page, 'Stop'), 'Turn on').click()
  await button(column(page, 'Problems'), '.github/prompts/audit.prompt.md:3').click()
  const box = page.getByRole('textbox', { name: 'Text' })
  await expect(column(page, 'Problems in this file')).toContainText('Line 3 The tool “raed”')
  await expectAccessible(page)
  await page.keyboard.type('tools: [read]')
  await expect(column(page, 'Problems in this file')).toHaveCount(0)
  await page.keyboard.press('Escape')
  await button(row(page, 'audit'), 'Edit').click()
  await button(page, 'Save').click()
  await expect(column(page, 'Problems')).toHaveCount(0)
  expect(read(repository, '.github/prompts/audit.prompt.md')).toContain('tools: [read]\n')

  await button(page, 'New skill…').click()
  await type(page, 'Name', 'Ship it')
  await expect(box).toHaveValue(/name: ship-it/)
  await expect(box).toBeFocused()
  await button(page, 'Cancel').click()
  write(repository, { '.vscode/toolsets.jsonc': '{"reading": {"tools": ["read"]}}' })
  await expect(row(page, 'reading')).toBeVisible()

  write(world.home, {
    'market/plugins/README.md': 'Two plugins.',
    'market/plugins/other/commands/hello.md': 'Say hello.',
    'market/plugins/kit/plugin.json': '{"name": "kit", "description": "A helper"}',
    'market/plugins/kit/agents/helper.md': 'Help.',
    'market/plugins/kit/.mcp.json': JSON.stringify({ kit: stdio(V2) }),
  })
  await button(page, 'Install a plugin…').click()
  await type(page, 'Folder or git URL', '~/market')
  await expect(column(page, 'It holds 2 plugins').getByRole('listitem')).toHaveText([
    /^kitA helper/,
    /^other/,
  ])
  await expectAccessible(page)
  await button(page, 'Look inside kit').click()
  await expect(column(page, 'What it will run')).toContainText(`outside the sandboxnode ${V2}`)
  await expectAccessible(page)
  await button(page, 'Install kit').click()
  await expect(row(page, 'helper')).toContainText('Plugin kit')
  await expectAccessible(page)

  await goTo(page, 'Board')
  await page.getByRole('textbox', { name: 'New task' }).fill('/')
  await expect(page.getByRole('option')).toContainText(['/plan', '/ask', '/audit', '/ship-it'])
})

test('a server is trusted, given its input, tried by hand and read, and one is added from the registry', async ({
  page,
  world,
}) => {
  const listing = {
    name: 'test.example/weather',
    description: 'Forecasts',
    version: '1.0.0',
    remotes: [{ type: 'streamable-http', url: 'http://127.0.0.1:1/mcp' }],
  }
  const registry = await serve((_request, response) =>
    response.end(JSON.stringify({ servers: [{ server: listing }] })),
  )
  world.onDispose(registry.close)
  world.settings({ 'chat.mcp.gallery.serviceUrl': registry.url })
  const inputs = [{ id: 'token', type: 'promptString', description: 'Your token', password: true }]
  await trusted(
    world,
    world.repository(
      serversFile(
        { v2: stdio(V2, { env: { TOKEN: '${input:token}' } }), dead: { command: 'no-such-program' } },
        { inputs },
      ),
    ),
  )
  await openCoppice(page, world)
  await goTo(page, 'Customize')
  for (const name of ['dead', 'v2']) {
    await button(row(page, name), 'Start').click()
    await button(row(page, name), 'Trust and start').click()
  }
  await expect(row(page, 'dead')).toContainText('no-such-program was not found')
  await page.getByLabel('Your token').fill('dummy-token-0123456789')
  await expectAccessible(page)
  await button(page, 'Send').click()
  await expect(statusLines(page)).toContainText('1 MCP server')
  await button(row(page, 'v2'), 'Tools and log').click()
  await button(page, 'greet').click()
  const stored = async () => JSON.stringify(await storedDrafts(world))
  await page.getByLabel('Arguments of greet').fill('{"name": "Grace"')
  await expect.poll(stored).toContain('Grace')
  await page.getByLabel('Arguments of greet').fill('{"name": "Grace", "apiKey": "typed-secret"')
  await expect.poll(stored).not.toMatch(/Grace|typed-secret/)
  await expect(page.getByLabel('Arguments of greet')).toHaveValue(/typed-secret/)
  await page.getByLabel('Arguments of greet').fill('{"name": "Ada"}')
  await button(page, 'Run').click()
  await expect(page.getByRole('dialog')).toContainText(/read-only.*Hello, Ada\./)
  await expectAccessible(page)
  await page.getByRole('radio', { name: 'Traffic' }).click()
  await expect(page.getByRole('dialog')).toContainText('"method":"tools/call"')
  await page.keyboard.press('Escape')
  await button(row(page, 'v2'), 'Stop').click()
  await expect(row(page, 'v2')).toContainText('Starts on first use')

  await button(page, 'Add from the registry…').click()
  await expect(page.getByRole('list', { name: 'Servers' })).toContainText('Forecasts')
  await expectAccessible(page)
  await button(page, 'Hosted…').click()
  await button(page, 'Add').click()
  await expect(row(page, 'weather')).toContainText('Not trusted yet')
})

test('tools are picked, an MCP prompt completes, and a form waits under Needs you', async ({
  page,
  world,
}) => {
  const { client, repositoryId } = await withServers(
    world,
    { all: stdio(EVERYTHING), v2: stdio(V2) },
    { '.vscode/toolsets.jsonc': '{"shell-work": {"tools": ["execute"]}}' },
  )
  await client.mcp.act({ repositoryId, name: 'all', action: 'start' })
  await openCoppice(page, world)
  await choose(page, 'Tool', /shell-work/)
  await expect(page.getByRole('option', { name: /^Off run_in_terminal \d+ tokens/ })).toBeAttached()
  await expectAccessible(page)
  await page.keyboard.press('Escape')

  const box = page.getByRole('textbox', { name: 'New task' })
  await box.pressSequentially('/all.compl')
  for (const option of [/completable-prompt/, 'department=', 'department=Sales', 'name=', 'name=David'])
    await page.getByRole('option', { name: option }).click()
  await expect(box).toHaveValue('/all.completable-prompt department=Sales name=David ')
  world.model.script('name=David ', [call('mcp_v2_deploy', {})])
  await box.press('Enter')
  await button(card(column(page, 'Needs you'), /completable/), 'Allow once').click()
  await expect(card(page, /completable/)).toContainText('The MCP server v2 asks')
  await button(card(page, /completable/), 'Answer…').click()
  await button(page, 'Send').first().click()
  await expect(page.getByRole('dialog')).toContainText('place is required')
  await page.setViewportSize({ width: 900, height: 650 })
  await page.keyboard.press('Escape')
  await openSession(page, /completable/)
  await expect(page.getByRole('textbox', { name: 'Message' })).toBeHidden()
  await expect(page.getByLabel('copies')).toBeInViewport()
  await button(page, 'staging').click()
  await page.getByLabel('copies').fill('3')
  await expectAccessible(page)
  await button(page.getByRole('dialog'), 'Send').click()
  await expect(transcript(page)).toContainText('Done.')
  expect(world.model.results()).toEqual(['3 to staging.'])
  expect(toolNames(world.model.requests[0])).not.toContain('run_in_terminal')
})

test('a file is deleted from Customize, unless it has changed or holds other things', async ({
  page,
  world,
}) => {
  const prompt = '.github/prompts/audit.prompt.md'
  const repository = world.repository({
    [prompt]: 'Audit.',
    '.claude/settings.json': '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "npm test"}]}]}}',
  })
  await trusted(world, repository)
  await openCoppice(page, world)
  await goTo(page, 'Customize')
  await button(row(page, 'Stop'), 'Edit').click()
  await expect(page.getByRole('textbox', { name: 'Text' })).toHaveValue(/npm test/)
  await expect(button(page, 'Delete…')).toBeHidden()
  await button(page, 'Cancel').click()

  await button(row(page, 'audit'), 'Edit').click()
  await button(page, 'Delete…').click()
  write(repository, { [prompt]: 'Audit well.' })
  await button(page, 'Delete').click()
  await expect(page.getByRole('alert')).toContainText('so it was not deleted')
  await expectAccessible(page)
  for (const _ of ['the question', 'the editor']) await button(page, 'Cancel').click()
  await button(row(page, 'audit'), 'Edit').click()
  await button(page, 'Delete…').click()
  await button(page, 'Delete').click()
  await expect(row(page, 'Stop')).toBeVisible()
  await expect(row(page, 'audit')).toBeHidden()
  expect(world.git(repository, 'status', '--short').trim()).toBe(`D ${prompt}`)
})
