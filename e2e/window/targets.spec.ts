import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { agents, useAgents } from '../support/agents.ts'
import { serve } from '../support/loopback.ts'
import {
  button,
  card,
  choose,
  column,
  expectAccessible,
  expectAccessibleDialog,
  followLink,
  goTo,
  openCoppice,
  openSession,
  showOptions,
  test,
  transcript,
  type,
} from '../support/page.ts'
import { IMAGE, usePodman } from '../support/podman.ts'
import { acting, PIXEL, puppetSession, usePuppet } from '../support/puppet.ts'
import { run, say } from '../support/scripted-model.ts'
import { read, root, write } from '../support/world.ts'

async function trust(world, path) {
  const { client } = await world.api()
  const { id: repositoryId } = await client.repositories.add({ path })
  await client.repositories.setTrust({ repositoryId, trusted: true })
}

test('a task starts on Claude with its own model, is approved, and is handed to Codex', async ({
  page,
  world,
}) => {
  await useAgents(world, ['claude', 'codex'])
  world.settings({ 'chat.tools.terminal.autoApprove': { tee: false } })
  await trust(world, world.repository())
  await openCoppice(page, world)
  await choose(page, 'Session target', 'Claude')
  await choose(page, 'Model', /^Haiku/)
  await expect(button(page, 'Mode: Manual')).toBeVisible()
  await expectAccessible(page)
  world.model.play([agents.claude.run('echo wren | tee birds.txt'), say('One bird so far.')])
  await type(page, 'New task', 'List birds')
  await expect(card(page, 'List birds')).toContainText('Claude')
  await button(card(page, 'List birds'), /^Allow/).click()
  await openSession(page, 'List birds')
  await expect(transcript(page)).toContainText('One bird so far.')
  await expect(page.getByText('Coppice sandbox')).toBeVisible()
  expect(world.model.requests.at(-1).model).toContain('haiku')

  const box = page.getByRole('textbox', { name: 'Message', exact: true })
  await box.fill('/compa')
  await expect(page.getByRole('option', { name: /^\/compact/ })).toBeVisible()
  await expectAccessible(page)
  await box.press('Enter')
  await expect(box).toHaveValue('/compact ')

  await choose(page, 'Session target', 'Codex')
  await expect(transcript(page)).toContainText('Handed off to Codex')
  world.model.play([agents.codex.run('echo kite >> birds.txt'), say('Now there are two.')])
  await type(page, 'Message', 'Add another')
  await expect(transcript(page)).toContainText('Now there are two.')
  await expect(button(page, 'Model: mock-model')).toBeVisible()
  await expect(page.getByRole('tab', { name: 'Changes 1' })).toBeVisible()
})

test('an agent is added by its command line, and shows its plan, images, usage and failure', async ({
  page,
  world,
}) => {
  await trust(world, world.repository())
  await openCoppice(page, world)
  await choose(page, 'Session target', 'Add another agent')
  await page.getByLabel('Name', { exact: true }).fill('mine')
  await type(page, 'Command line', 'no-such-agent --acp')
  await expect(page.getByRole('dialog')).toContainText('There is no program no-such-agent')
  await type(page, 'Command line', `node '${join(root, 'e2e/support/puppet-agent.mjs')}'`)
  await choose(page, 'Mode', 'Never ask')
  await button(page, 'Use Bypass Approvals').click()
  await expect(button(page, 'Mode: Never ask')).toBeVisible()
  await choose(page, 'Permission level', 'Default Approvals')
  await expect(button(page, 'Mode: Ask first')).toBeVisible()

  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'dot.png', mimeType: PIXEL.mimeType, buffer: Buffer.from(PIXEL.data, 'base64') })
  await expect(page.getByRole('img', { name: 'Attachment 1' })).toBeVisible()
  const message = acting(({ update }, image) => {
    const entries = [
      ['Read the code', 'completed'],
      ['Fix it', 'in_progress'],
      ['Test it', 'pending'],
    ]
    update('plan', { entries: entries.map(([content, status]) => ({ content, status, priority: 'high' })) })
    update('agent_message_chunk', { content: { type: 'image', ...image } })
    update('usage_update', { used: 420, size: 1000, cost: { amount: 1.5, currency: 'USD' } })
    console.error('Out of memory')
    setTimeout(() => process.exit(9), 100)
    return new Promise(() => {})
  }, PIXEL)
  await type(page, 'New task', message)
  await openSession(page, 'Do this')
  await expect(transcript(page)).toContainText('mine ended unexpectedly, with status 9')
  await expect(
    transcript(page)
      .getByRole('listitem')
      .filter({ has: page.getByLabel('Under way') }),
  ).toHaveText('Fix it')
  await expect(button(transcript(page), 'Image').locator('img')).toHaveCount(2)
  await expect(page.getByText('42% of context · $1.50')).toBeVisible()
  await button(transcript(page), /Details/i).click()
  await expect(transcript(page).getByText('Out of memory', { exact: true })).toBeVisible()
  await expectAccessible(page)
  await button(transcript(page), 'Retry').click()
  await expect(transcript(page)).toContainText('cut short')
})

test('a usage limit says until when, and a missing login or program offers the fix', async ({
  page,
  world,
}) => {
  const provider = await serve((_request, response) => response.end('Your code is 1234'))
  world.onDispose(provider.close)
  write(world.home, {
    'bin/copilot': `#!/bin/sh\n[ "$1" = login ] && { printf "See http://127.0.0.1:${provider.port}/device\\nCode? "; read code; echo "$code" > "$COPILOT_HOME/config.json"; exit; }\nexec node ~/bin/agent.mjs\n`,
    'bin/agent.mjs': read(root, 'e2e/support/puppet-agent.mjs'),
  })
  world.env.PATH = `${world.home}/bin:${world.env.PATH}`
  usePuppet(world)
  const repository = world.repository()
  await puppetSession(
    world,
    repository,
    acting(() => Promise.reject(new Error('Usage limit reached. Try again in 3 days.'))),
    { detach: true },
  )
  await openCoppice(page, world)
  await expect(card(page, 'Do this')).toContainText(
    /puppet has reached its usage limit\. It tries again on \w+ \d+/,
  )
  await button(card(page, 'Do this'), 'Try now').waitFor()

  const needsLogin = acting(({ fs, say }) => {
    if (!fs.existsSync(`${process.env.COPILOT_HOME}/config.json`))
      throw { code: -32000, message: 'Authentication required' }
    say('Welcome back')
  })
  for (const title of ['Second', 'Third'])
    await puppetSession(world, repository, `${title}\n${needsLogin}`, { target: 'copilot' })
  await button(card(page, 'Second'), 'Sign in…').click()
  await button(page.getByRole('dialog'), 'Sign in').click()
  await expect(page.locator('.xterm-rows')).toContainText('Code?')
  await expectAccessibleDialog(page)
  await expect(await followLink(page, '/device')).toHaveText('Your code is 1234')
  await page.keyboard.type('1234\n')
  await button(page, 'Retry 2 sessions').click()
  for (const title of ['Second', 'Third']) await expect(card(page, title)).toContainText('Welcome back')

  await goTo(page, 'Settings')
  const copilot = column(page, 'Agents').getByRole('listitem').filter({ hasText: 'Copilot' })
  await expect(copilot).toContainText('Signed in')
  await button(copilot, 'Sign out').click()
  await expect(copilot).not.toContainText('Signed in')
  expect(readdirSync(join(world.data, 'logins/copilot'))).toEqual([])
  await goTo(page, 'Board')

  await choose(page, 'Session target', 'Gemini')
  await expect(page.getByRole('dialog', { name: 'Install Gemini' })).toContainText('@google/gemini-cli@')
  await expectAccessible(page)
})

test('a repository with a Dev Container offers it, and the session is marked', async ({ page, world }) => {
  await usePodman(world)
  const postCreateCommand = 'echo Fetching tools; until [ -e go ]; do sleep 0.1; done'
  await trust(
    world,
    world.repository({ '.devcontainer.json': JSON.stringify({ image: IMAGE, postCreateCommand }) }),
  )
  world.model.script('Where am I', [run('cat /etc/os-release')])
  await openCoppice(page, world)
  await showOptions(page)
  await button(page, 'In Dev Container').click()
  await type(page, 'New task', 'Where am I')
  await expect(card(page, 'Where am I')).toContainText('Starting the Dev Container')
  await openSession(page, 'Where am I')
  await expect(transcript(page).getByRole('status')).toContainText('Fetching tools')
  await expect(button(page, 'Skip')).toHaveCount(0)
  write((await world.json('list'))[0].worktree, { go: '' })
  await button(transcript(page), /os-release.*exit 0/).click()
  await expect(transcript(page)).toContainText('ID=in-the-container')
  await expect(page.getByText('Dev Container', { exact: true })).toBeVisible()
  await button(page, 'Session actions').click()
  await expect(page.getByRole('menuitem', { name: 'Open the server' })).toBeVisible()
})

test.describe('with no model', () => {
  test.use({ connected: false })

  test('an agent that is installed is not called ready until it can be used', async ({ page, world }) => {
    write(world.home, {
      'bin/claude-agent-acp': `#!/bin/sh\n[ "$1" = --cli ] && { echo {} > "$CLAUDE_CONFIG_DIR/.credentials.json"; exit; }\nexec node ~/bin/agent.mjs\n`,
      'bin/agent.mjs': read(root, 'e2e/support/puppet-agent.mjs'),
    })
    world.env.PATH = `${world.home}/bin:${world.env.PATH}`
    await openCoppice(page, world)
    const steps = column(page, 'First steps')
    await expect(steps).not.toContainText('Ready')
    await button(steps, 'Sign in to Claude').click()
    await button(page.getByRole('dialog'), 'Sign in').click()
    await button(page, 'Done').click()
    await expect(steps).toContainText('Ready: Claude')

    await trust(world, world.repository())
    await expect(button(page, 'Session target: Claude')).toBeVisible()
    await expect(button(page, 'Sign in…')).toBeHidden()
    await world.json('logout', 'claude')
    await expect(button(page, 'Sign in…')).toBeVisible()
    await world.json('login', 'claude')
    await expect(button(page, 'Sign in…')).toBeHidden()

    await world.json('logout', 'claude')
    write(world.home, { '.claude/settings.json': '{"apiKeyHelper": "echo dummy"}' })
    expect((await world.json('targets')).find(({ id }) => id === 'claude').login).toBeUndefined()
  })
})
