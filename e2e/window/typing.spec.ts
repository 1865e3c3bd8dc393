import { expect } from '@playwright/test'
import { button, expectAccessible, hunk, openCoppice, test, transcript } from '../support/page.ts'
import { PIXEL } from '../support/puppet.ts'
import { create, held, say } from '../support/scripted-model.ts'
import { read } from '../support/world.ts'

const composer = (page) => page.getByRole('textbox', { name: 'Message' })

test('words typed outside a text box go to the composer, and review keys wait for the review', async ({
  page,
  world,
}) => {
  const session = await world.session(world.repository(), [create('a.txt', 'a\n'), create('b.txt', 'b\n')])
  await openCoppice(page, world, session)
  const reject = button(hunk(page, 'New file').first(), 'Reject')
  async function expectTyped(words) {
    await expect(reject).toBeEnabled()
    await page.keyboard.type(words)
    await expect(composer(page)).toHaveValue(words)
    await composer(page).fill('')
  }
  await expectTyped('be brief')

  world.model.script('Go on', [say('Went on.')])
  await composer(page).fill('Go on')
  await button(page, 'Send').click()
  await expect(transcript(page)).toContainText('Went on.')
  await expectTyped('rather use')

  await button(transcript(page), 'Restore').last().click()
  await button(page.getByRole('dialog'), 'Restore').click()
  await expect(page.getByRole('dialog')).toBeHidden()
  await expect(reject).toBeEnabled()
  await page.keyboard.type(' rather')
  await expect(composer(page)).toHaveValue('Go on rather')
  await composer(page).fill('')

  await page.keyboard.press('Escape')
  await expectTyped('rather use')
  await page.getByRole('heading', { level: 1 }).click()
  await expectTyped('no, rather not')
  await expectAccessible(page)
  expect(await world.json('changes', session.id)).toMatchObject([{ pendingHunks: 1 }, { pendingHunks: 1 }])

  // The button that was clicked goes away with its hunk, and the keys stay with the review.
  await reject.click()
  await expect(page.getByRole('region', { name: 'Diff of a.txt' })).toBeHidden()
  await expect(button(page.locator('fieldset[aria-current=true]'), 'Accept')).toBeEnabled()
  await page.keyboard.press('a')
  await expect(page.getByText('all reviewed')).toBeVisible()
  expect(read(session.worktree, 'b.txt')).toBe('b\n')
})

test('a restore from the Checkpoints tab returns the message, its image and the queue', async ({
  page,
  world,
}) => {
  const session = await world.session(world.repository(), [create('a.txt', 'a\n')])
  const { client } = await world.api()
  world.model.script('Match the picture', [create('b.txt', 'b\n'), held(say('Never said.'))])
  await client.sessions.send({ id: session.id, text: 'Match the picture', images: [PIXEL] })
  await openCoppice(page, world, session)
  await expect(transcript(page)).toContainText('b.txt')
  await client.sessions.send({ id: session.id, text: 'Then delete a.txt' })
  await composer(page).fill('Half a thought')
  await page.getByRole('tab', { name: 'Checkpoints' }).click()
  await button(page, /^Restore: .*Match the picture/).click()
  const dialog = page.getByRole('dialog')
  await expect(dialog).toContainText(/1 queued message will not be sent.*Then delete a.txt/)
  await expect(button(dialog, 'Restore')).toBeEnabled()
  await expectAccessible(page)
  await button(dialog, 'Restore').click()
  await expect(composer(page)).toHaveValue('Half a thought\n\nMatch the picture\n\nThen delete a.txt')
  await expect(composer(page)).toBeFocused()
  await expect(page.getByRole('img', { name: 'Attachment 1' })).toHaveAttribute(
    'src',
    `data:${PIXEL.mimeType};base64,${PIXEL.data}`,
  )
  await expectAccessible(page)
  await world.reply(session.id, [say('Afresh.')])
  expect(world.model.heard()).not.toContain('Then delete')
})
