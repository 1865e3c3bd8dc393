import { expect } from '@playwright/test'
import { button, card, column, expectAccessible, openCoppice, test } from '../support/page.ts'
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
  for (const { title } of sessions) await expect(card(page, title)).toContainText(named)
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
