import { expect } from '@playwright/test'
import { startKeychain } from '../support/keychain.ts'
import { button, card, column, enterReview, openCoppice, test, transcript } from '../support/page.ts'
import { create, runOutside, say } from '../support/scripted-model.ts'
import { write } from '../support/world.ts'

const MOST_TAB_STOPS = 80

test.use({ connected: false })

/** Presses Tab until the control has the focus. */
async function tabTo(control) {
  await expect(control).toBeEnabled()
  const hasFocus = () => control.evaluate((element) => element === document.activeElement)
  for (let stop = 0; stop < MOST_TAB_STOPS && !(await hasFocus()); stop++)
    await control.page().keyboard.press('Tab')
  await expect(control).toBeFocused()
}

test('the main job can be done by keyboard alone', async ({ page, world, gitea }) => {
  const repository = world.repository({ 'README.md': '# Shop\n' }, 'shop')
  const api = await gitea.publish(world, repository)
  write(world.home, { NOTICE: 'All rights reserved.\n' })
  await startKeychain(world)
  const { keyboard } = page
  const dialog = page.getByRole('dialog')
  const press = async (control) => {
    await tabTo(control)
    await keyboard.press('Enter')
  }
  const fill = async (box, text) => {
    await tabTo(box)
    await keyboard.press('Control+a')
    await keyboard.type(text)
  }
  const enter = async (box, text) => {
    await fill(box, text)
    await keyboard.press('Enter')
  }
  const textbox = (name) => page.getByRole('textbox', { name, exact: true })

  await openCoppice(page, world)
  await press(button(page, 'Add a repository'))
  await enter(textbox('Folder'), '~/code/shop')
  await press(button(dialog, 'Trust repository'))
  await press(button(page, 'Connect a model'))
  await fill(dialog.getByLabel('Address'), `${world.model.url}/v1`)
  await enter(dialog.getByLabel('API key'), 'dummy-typed-key-0123456789')
  await enter(dialog.getByRole('combobox'), 'claude-scripted')

  world.model.script('Add the notice', [
    create('DRAFT.md', 'Draft\n'),
    runOutside('cp ~/NOTICE NOTICE', 'It is in your home folder.'),
    create('USAGE.md', 'Usage\n'),
    say('The notice is in place.'),
  ])
  await enter(textbox('New task'), 'Add the notice')
  await expect(card(column(page, 'Needs you'), 'Add the notice')).toBeVisible()
  await keyboard.press('Escape')
  await keyboard.press('w')
  await press(button(dialog, 'Allow once'))
  await expect(transcript(page)).toContainText('The notice is in place.')

  await expect(page.getByText('3 hunks to review')).toBeVisible()
  await enterReview(page)
  await expect(button(page.locator('fieldset[aria-current=true]'), 'Reject')).toBeEnabled()
  await keyboard.press('r')
  await expect(page.getByText('2 hunks to review')).toBeVisible()
  await press(button(page, 'Accept all'))
  await expect(page.getByText('all reviewed')).toBeVisible()

  world.model.script('Add more', [create('MORE.md', 'More\n'), say('Added more.')])
  await enter(textbox('Message'), 'Add more')
  await expect(transcript(page)).toContainText('Added more.')
  await press(button(transcript(page), 'Restore').last())
  await press(button(dialog, 'Restore'))
  await expect(transcript(page)).not.toContainText('Added more.')

  await press(button(page, 'Create PR'))
  await press(button(dialog, 'Create pull request'))
  await fill(dialog.getByLabel('Access token'), gitea.token)
  await press(button(dialog, 'Create pull request'))
  await expect(dialog.getByRole('link')).toBeVisible()
  const sent = await gitea.api(`${api}/pulls/1/files`)
  expect(sent.map(({ filename }) => filename)).toEqual(['NOTICE', 'USAGE.md'])
})
