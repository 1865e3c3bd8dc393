import { expect } from '@playwright/test'
import { button, card, column, expectAccessible, goTo, openCoppice, test } from '../support/page.ts'
import { read } from '../support/world.ts'

test('a misspelt restriction is named, and the sessions that it stopped go on once it is fixed', async ({
  page,
  world,
}) => {
  world.settings({ 'coppice.limits.stepsPerTrun': 50 })
  const repository = world.repository()
  const sessions = [await world.session(repository, []), await world.session(repository, [])]
  await openCoppice(page, world)
  const named = /settings\.json, line 10: .* The nearest is coppice\.limits\.stepsPerTurn\./
  for (const { title } of sessions)
    await expect(card(page, title)).toContainText(/settings\.json, line 10: coppice\.limits\.stepsPerTrun/)
  await expect(page.getByText(named)).toBeVisible()
  await expect(button(page, 'Retry them')).toBeHidden()
  await expectAccessible(page)

  await button(page, 'Edit the file').click()
  const editor = page.getByRole('textbox', { name: 'settings.json' })
  await expect(editor).toHaveValue(/Trun/)
  await editor.fill(read(world.data, 'settings.json').replace('Trun', 'Turn'))
  await button(page.getByRole('dialog'), 'Save').click()
  await expect(button(page, 'Retry them')).toBeVisible()
  await expectAccessible(page)
  expect(world.model.requests).toEqual([])
  await button(page, 'Retry them').click()
  for (const { title } of sessions) await expect(card(column(page, /review/i), title)).toBeVisible()
  await expect(button(page, 'Retry them')).toBeHidden()
})

test('disconnecting a provider and removing an MCP server can be undone', async ({ page, world }) => {
  const servers = '{\n  // Ours\n  "servers": { "one": { "command": "a" }, "two": { "command": "b" } }\n}\n'
  const repository = world.repository({ '.vscode/mcp.json': servers })
  await world.json('trust', repository)
  const saved = () => JSON.parse(read(world.data, 'settings.json'))
  const before = saved()
  await openCoppice(page, world)
  await goTo(page, 'Settings')
  await button(page, 'Disconnect').click()
  await expect(page.getByText('No model is connected', { exact: true })).toBeVisible()
  await button(page, 'Undo').click()
  await expect.poll(saved).toEqual(before)

  await goTo(page, 'Customize')
  await button(page, 'More for one').click()
  await page.getByRole('menuitem', { name: 'Remove' }).click()
  await expect(button(page, 'More for one')).toBeHidden()
  expect(read(repository, '.vscode/mcp.json')).toMatch(/Ours.*"two"/s)
  await button(page, 'Undo').click()
  await expect.poll(() => read(repository, '.vscode/mcp.json')).toBe(servers)
})
