import { expect } from '@playwright/test'
import { devServer, startDevServer } from '../support/dev-server.ts'
import {
  button,
  expectAccessible,
  followLink,
  openCoppice,
  openTab,
  test,
  transcript,
} from '../support/page.ts'
import { held, run, say } from '../support/scripted-model.ts'

const screen = (page) => page.locator('.xterm-rows')
const listed = (page) => page.getByRole('list', { name: 'Terminals' }).getByRole('listitem')

test("the agent's command is watched, typed into and left running, beside the user's own shell", async ({
  page,
  world,
}) => {
  world.env.SHELL = '/bin/bash'
  const asking = held(
    run(
      'echo "one $((1+1))"; until [ -e go ]; do sleep 0.1; done; read -p "Name? " name; printf "\\e[32mHello $name\\e[0m\\n"; sleep 600',
    ),
  )
  const session = await world.session(
    world.repository(),
    [run('echo early $((2+2))'), asking, say('Moving on.')],
    { detach: true },
  )
  await openCoppice(page, world, session)
  asking.release()
  await expect(transcript(page)).toContainText('one 2')
  await button(transcript(page), 'Show Terminal').click()
  await expect(screen(page)).toContainText('one 2')

  await button(page, 'New terminal').click()
  await expect(listed(page)).toHaveText([/Agent.*running/, /You.*bash/])
  await expect(screen(page)).toContainText(/[$#] /)
  await expect(page.getByLabel('Terminal input')).toBeFocused()
  // Letters that are shortcuts elsewhere, and keys that a shell needs.
  await page.keyboard.type('touch go; git branch --show-current; bar')
  for (const key of ['Escape', 'b', 'ControlOrMeta+k', 'Enter']) await page.keyboard.press(key)
  await expect(screen(page)).toContainText(session.branch)
  await expect(screen(page)).not.toContainText('not found')
  await page.keyboard.press('Control+`')
  await expect(page.getByRole('tab', { name: 'Terminal' })).toBeFocused()

  await button(listed(page).first(), /^Agent/).click()
  await expect(screen(page)).toContainText('Name?')
  await expect(page.getByLabel('Terminal input')).toBeFocused()
  await page.keyboard.type('there\n')
  await expect(transcript(page)).toContainText('Hello there')
  await expectAccessible(page)
  await button(transcript(page), 'Continue in Background').click()
  await expect(transcript(page)).toContainText('Moving on.')
  await expect(listed(page).first()).toContainText('in the background')
  await button(listed(page).first(), /^End/).click()
  await expect.poll(() => world.processes().filter((line) => line.includes('sleep 600'))).toEqual([])

  await button(transcript(page), /echo early/).click()
  await button(transcript(page), 'Show Terminal').first().click()
  await expect(screen(page)).toContainText('early 4')
})

test('with output set to the terminal, a command opens there and takes no key', async ({ page, world }) => {
  world.settings({ 'chat.tools.terminal.outputLocation': 'terminal' })
  const step = held(run('echo $((6*7))answer; sleep 600'))
  await openCoppice(page, world, await world.session(world.repository(), [step], { detach: true }))
  const box = page.getByRole('textbox', { name: 'Message' })
  await box.focus()
  step.release()
  await expect(screen(page)).toContainText('42answer')
  await expect(transcript(page)).not.toContainText('42answer')
  await expect(box).toBeFocused()
})

test('Ctrl+Shift+C copies what is selected in a terminal', async ({ page, world, context }) => {
  test.skip(process.platform === 'darwin', "It needs Linux. A Mac copies with its menu's Cmd+C.")
  await context.grantPermissions(['clipboard-read', 'clipboard-write'])
  await openCoppice(page, world, await world.session(world.repository(), [run('echo w$((6*7))w')]))
  await button(transcript(page), /echo w/).click()
  await button(transcript(page), 'Show Terminal').click()
  await expect(screen(page)).toContainText('w42w')
  const { x, y } = await screen(page).boundingBox()
  await page.mouse.dblclick(x + 10, y + 8)
  await page.keyboard.press('Control+Shift+C')
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe('w42w')
})

test("the address that a dev server prints leads to the sandbox's server", async ({ page, world }) => {
  const session = await world.session(world.repository(devServer({ '/cart': 'My cart' })), [
    run('echo http://localhost:5173/cart; node server.js', { isBackground: true }),
    startDevServer[1],
  ])
  await openCoppice(page, world, session)
  await button(page, 'Preview').waitFor()
  await openTab(page, 'Terminal')
  await expect(await followLink(page, /^http:.*cart/)).toHaveText('My cart')
})
