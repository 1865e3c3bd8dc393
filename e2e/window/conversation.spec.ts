import { expect } from '@playwright/test'
import { button, expectAccessible, openCoppice, test, transcript } from '../support/page.ts'
import { run, runOutside, say } from '../support/scripted-model.ts'
import { write } from '../support/world.ts'

const fence = (language, text) => `\`\`\`${language}\n${text}\n\`\`\`\n`

test('code is coloured and copied, a diagram is drawn, and Up brings the last message back', async ({
  page,
  context,
  world,
}) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write'])
  const diagram =
    'flowchart LR\n  A["<img src=https://example.test/a.png>"] --> B\n  click B "javascript:alert(1)"'
  const answer =
    fence('ts', 'const a = 1\n\treturn a') + fence('mermaid', diagram) + fence('mermaid', 'no diagram')
  const session = await world.session(world.repository(), [say(answer)], { task: 'Explain it' })
  await openCoppice(page, world, session)
  await expect(transcript(page).getByText('const', { exact: true })).toHaveCSS('color', 'rgb(201, 165, 247)')
  await button(page, 'Copy the code').first().click()
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe('const a = 1\n\treturn a')
  await expect
    .poll(() => page.getByRole('img', { name: 'Diagram' }).evaluate((image) => image.naturalWidth))
    .toBeGreaterThan(0)
  await expect(transcript(page)).toContainText('no diagram')
  await expectAccessible(page)

  const box = page.getByRole('textbox', { name: 'Message' })
  await box.press('ArrowUp')
  await expect(box).toHaveValue('Explain it')
})

test('find goes to words that are far above the screen', async ({ page, world }) => {
  const session = await world.session(world.repository(), [say('It is in Zürich.')])
  for (let turn = 0; turn < 6; turn++)
    await world.reply(session.id, [say(`${'More.\n\n'.repeat(30)}${turn === 2 ? 'Zurich again.' : ''}`)])
  await openCoppice(page, world, session)
  await expect(transcript(page)).toContainText('Message 7')
  await page.keyboard.press('ControlOrMeta+f')
  await page.keyboard.type('zurich')
  await expect(page.getByText('2 of 2')).toBeVisible()
  await expect(page.getByText('Zurich again.')).toBeInViewport()
  await page.keyboard.press('Enter')
  await expect(page.getByText('It is in Zürich.')).toBeInViewport()
  await page.keyboard.press('Escape')
  await expect(page.getByLabel('Find in the conversation')).toBeHidden()
})

test('the transcript follows through many approvals, and a denial is told in words for the user', async ({
  page,
  world,
}) => {
  const steps = Array.from({ length: 8 }, (_, index) =>
    runOutside(`seq ${index + 9}`, 'To count. '.repeat(5 * index)),
  )
  const session = await world.session(world.repository(), [...steps, say('All counted.')])
  await openCoppice(page, world, session)
  for (const index of steps.keys()) {
    await expect(page.getByRole('dialog')).toContainText(`seq ${index + 9}`)
    await button(page.getByRole('dialog'), index === 7 ? 'Deny' : 'Allow once').click()
  }
  await expect(transcript(page).getByText('All counted.')).toBeInViewport()
  await expect(button(page, 'Latest')).toBeHidden()
  await expect(transcript(page)).toContainText('You did not let it')
  await expect(transcript(page)).not.toContainText('Do not try to get around')
})

test('a background command says when it has ended', async ({ page, world }) => {
  const session = await world.session(world.repository(), [
    run('until [ -e stop ]; do sleep 0.1; done; exit 3', { isBackground: true }),
  ])
  await openCoppice(page, world, session)
  await expect(button(transcript(page), /until.*background/)).toBeVisible()
  write(session.worktree, { stop: '' })
  await expect(button(transcript(page), /until.*exit 3/)).toBeVisible()
})
