import { join } from 'node:path'
import { expect } from '@playwright/test'
import {
  button,
  card,
  changedFile,
  column,
  diffOf,
  diffs,
  enterReview,
  expectAccessible,
  goTo,
  hunk,
  openCoppice,
  runCommand,
  test,
  transcript,
  type,
} from '../support/page.ts'
import { create, edit, held, run, runOutside, say } from '../support/scripted-model.ts'
import { read } from '../support/world.ts'

test('an approval that arrives while the user types takes no key', async ({ page, world }) => {
  const request = held(runOutside('echo outside'))
  const session = await world.session(world.repository(), [request], { detach: true })
  await openCoppice(page, world, session)
  const box = page.getByRole('textbox', { name: 'Message' })
  await box.pressSequentially('a rather')
  request.release()
  await expect(page.getByRole('dialog')).toBeVisible()
  await page.keyboard.type(' long, ready reply')
  await expect(box).toHaveValue('a rather long, ready reply')
  await page.keyboard.press('Enter')
  await expect(transcript(page)).toContainText('Queued')
  expect((await world.json('show', session.id)).status).toBe('needs-input')

  await page.getByLabel('Reason for denying').fill('Not that')
  await button(page, 'Deny').click()
  await expect(transcript(page)).toContainText('“Not that”')
})

test('in a low window an approval shows whole, and Enter denies it only with a reason', async ({
  page,
  world,
}) => {
  await page.setViewportSize({ width: 900, height: 700 })
  const session = await world.session(world.repository(), [runOutside('echo outside', 'To see outside')])
  await openCoppice(page, world, session)
  await expect(button(page, 'More ways to allow')).toBeInViewport({ ratio: 1 })
  await expectAccessible(page)
  const reason = page.getByLabel('Reason for denying')
  await reason.press('Enter')
  await type(page, 'Reason for denying', 'Stay inside')
  await expect(transcript(page)).toContainText('“Stay inside”')
})

test('a restored message waits in the composer, and the open file is in view in a low window', async ({
  page,
  world,
}) => {
  await page.setViewportSize({ width: 900, height: 700 })
  const later = held(create('example/a.txt', 'a\n'))
  const steps = [
    create('CHANGES.md', 'x\n'),
    later,
    ...['b', 'c', 'd'].map((name) => create(`example/${name}.txt`, 'x\n')),
    say('All made.'),
  ]
  const session = await world.session(world.repository(), steps, { task: 'Make the examples', detach: true })
  await openCoppice(page, world, session)
  await button(page, 'Show or hide the list of files').click()
  await expect(changedFile(page, 'CHANGES.md')).toHaveAttribute('aria-current', 'true')
  later.release()
  await expect(page.getByRole('tab', { name: 'Changes 5' })).toBeVisible()
  await expect(changedFile(page, 'CHANGES.md')).toBeInViewport({ ratio: 0.9 })

  await button(transcript(page), 'Restore').click()
  await button(page.getByRole('dialog'), 'Restore').click()
  await expect(page.getByRole('textbox', { name: 'Message' })).toHaveValue('Make the examples')
})

test('the palette shuts the host down, after asking', async ({ page, world }) => {
  await openCoppice(page, world)
  await goTo(page, 'Settings')
  await runCommand(page, 'Shut down')
  await expectAccessible(page)
  await button(page, 'Shut down').click()
  await expect(page.getByRole('alert').first()).toContainText('The Coppice host has stopped')
})

test('Enter that confirms an input method does not send', async ({ page, world }) => {
  await world.session(world.repository(), [])
  await openCoppice(page, world)
  const box = page.getByRole('textbox', { name: 'New task' })
  await box.fill('日本語')
  await box.dispatchEvent('keydown', { key: 'Enter', isComposing: true })
  await box.press('Shift+Enter')
  await expect(box).toHaveValue('日本語\n')
  await box.press('Enter')
  await expect(card(page, '日本語')).toBeVisible()
  await expect(page.getByRole('article')).toHaveCount(2)
})

test("an agent's text stays text", async ({ page, world }) => {
  const markup = '<img src=x onerror=alert(1)>'
  const reply = `${markup}\n\n![pixel](https://example.test/p.png) [script](javascript:alert(1)) [file](file:///etc/passwd) [web](https://example.test/)`
  const session = await world.session(
    world.repository(),
    [create(markup, markup), run(`echo '${markup}'`), say(reply)],
    { task: markup },
  )
  await openCoppice(page, world, session)
  await expect(transcript(page).locator('.markdown')).toContainText(markup)
  await expect(diffs(page)).toContainText('onerror=alert(1)')
  await expect(page.locator('img')).toHaveCount(0)
  expect(
    await transcript(page)
      .getByRole('link')
      .evaluateAll((links) => links.map((link) => link.href)),
  ).toEqual(['https://example.test/p.png', 'https://example.test/'])
})

test('review works from the keyboard, across files and past the fold', async ({ page, world }) => {
  const lines = (changed) =>
    Array.from({ length: 400 }, (_, index) => `${changed(index) ? `new${index}` : 'old'} ${index}\n`).join('')
  const repository = world.repository({ 'a.txt': lines(() => false), 'b.txt': 'one\r\ntwo\r\n' })
  const session = await world.session(repository, [
    create(
      'a.txt',
      lines((index) => index % 20 === 0),
    ),
    create('b.txt', 'one\r\ntwo\n'),
  ])
  await openCoppice(page, world, session)
  const current = page.locator('fieldset[aria-current=true]')
  const press = async (key, line) => {
    await expect(button(current, 'Accept')).toBeEnabled()
    await page.keyboard.press(key)
    await expect(current).toHaveAttribute('aria-label', `Line ${line}`)
    await expect(current).toBeInViewport({ ratio: 1 })
  }
  await enterReview(page)
  for (let line = 21; line < 400; line += 20) await press('j', line)
  await press('j', 2)
  await expect(diffOf(page, 'b.txt').locator('[data-side=removed]')).toContainText('two␍')
  await press('k', 381)
  await press('k', 361)
  await press('r', 381)
  expect(read(session.worktree, 'a.txt')).toBe(lines((index) => index % 20 === 0 && index !== 360))
  await press('a', 341)
  await page.keyboard.press('u')
  await expect(page.getByText('20 hunks to review').first()).toBeVisible()
  await page.keyboard.press('Control+k')
  await page.keyboard.type('accept all')
  await page.keyboard.press('Enter')
  await expect(changedFile(page, 'b.txt')).toContainText('accepted')
})

test('the transcript follows new output only while the reader is at its end', async ({ page, world }) => {
  const paragraphs = (name) => Array.from({ length: 40 }, (_, index) => `${name} ${index}`).join('\n\n')
  const second = held({ ...say(paragraphs('Second')), ...create('x', 'x') })
  const third = held(say(paragraphs('Third')))
  const session = await world.session(
    world.repository(),
    [{ ...say(paragraphs('First')), ...create('y', 'y') }, second, third],
    { detach: true },
  )
  await openCoppice(page, world, session)
  const line = (text) => transcript(page).getByText(text, { exact: true })
  await expect(line('First 39')).toBeInViewport()
  second.release()
  await expect(line('Second 39')).toBeInViewport()
  await third.reached
  await transcript(page).hover()
  await page.mouse.wheel(0, -500)
  await expect(button(page, 'Latest')).toBeVisible()
  // The reader is still scrolling up when the rest arrives.
  const scrolling = await transcript(page).evaluate((log) => {
    const lowest = log.scrollTop - 60
    return setInterval(() => log.scrollTo({ top: Math.max(lowest, log.scrollTop - 1) }), 40)
  })
  third.release()
  await expect(button(page, 'Send')).toBeVisible()
  await page.evaluate((timer) => clearInterval(timer), scrolling)
  await expect(line('Third 0')).toBeAttached()
  await expect(line('Second 20')).toBeInViewport()
  await button(page, 'Latest').click()
  await expect(line('Third 39')).toBeInViewport()
})

test('bad input names its cause in the window, loses nothing, and can be retried', async ({
  page,
  world,
}) => {
  const empty = join(world.home, 'empty')
  await openCoppice(page, world)
  await expectAccessible(page)
  await button(page, 'Add a repository').click()
  await type(page, 'Folder', world.home)
  await expect(page.getByRole('alert')).toContainText('is not a git repository')
  await type(page, 'Folder', empty)
  await expect(page.getByRole('alert')).toContainText('Check the path')
  world.git(world.home, 'init', '-q', empty)
  world.commit(empty, { 'a.txt': 'one\n' }, 'First')
  await button(page.getByRole('dialog'), 'Add repository').click()
  await button(page, 'Trust repository').click()

  world.git(empty, 'branch', 'short-lived')
  await button(page, 'Base branch: from main').click()
  await page.getByRole('option', { name: 'short-lived' }).click()
  world.git(empty, 'branch', '-D', 'short-lived')
  const steps = [{ error: { message: 'Wrong key' }, status: 401 }]
  world.model.script('Change it', steps)
  await type(page, 'New task', 'Change it')
  await expect(page.getByRole('alert')).toContainText('no branch or commit "short-lived"')
  await expect(page.getByRole('textbox', { name: 'New task' })).toHaveValue('Change it')
  await button(page, /^Base branch/).click()
  await page.getByRole('option', { name: 'main' }).click()
  await button(page, 'Start').click()

  const failed = card(column(page, 'Needs you'), 'Change it')
  await expect(failed).toContainText('rejected the key')
  steps[0] = edit('a.txt', 'one', 'two')
  await button(failed, 'Retry').click()
  await card(column(page, 'Ready to review'), 'Change it').click()
  await expect(hunk(page, 'Line 1')).toBeVisible()

  await world.stopHost()
  await expect(page.getByRole('main').getByRole('alert')).toContainText('coppice serve')
  await type(page, 'Message', 'Not lost')
  await expect(page.getByRole('textbox', { name: 'Message' })).toHaveValue('Not lost')
})

test('every view is accessible in the light theme at 900 px, with nothing spilling sideways', async ({
  page,
  world,
}) => {
  await page.setViewportSize({ width: 900, height: 700 })
  await page.emulateMedia({ colorScheme: 'light' })
  const task = `注文履歴をページ分割する ${'Averylongword'.repeat(9)}`
  const session = await world.session(
    world.repository(),
    [create(`${'deep/'.repeat(20)}file.ts`, 'export {}\n'), runOutside('x'.repeat(300))],
    { task },
  )
  const check = async () => {
    await expectAccessible(page)
    const spilling = await page
      .locator('main button, main h1, main h3')
      .evaluateAll((all) =>
        all.filter((one) => one.getBoundingClientRect().right > innerWidth).map((one) => one.outerHTML),
      )
    expect(spilling).toEqual([])
  }
  await openCoppice(page, world)
  await expect(card(page, session.title)).toBeVisible()
  await check()
  await button(page, 'Review request…').click()
  await expectAccessible(page)
  await page.keyboard.press('Escape')
  await card(page, session.title).getByRole('link').click()
  await expect(diffs(page)).toContainText('export')
  await check()
  await runCommand(page, 'Show checkpoints')
  await expect(page.getByRole('listitem')).toHaveCount(2)
  await check()
  await goTo(page, 'Settings')
  await expect(page.getByText('A trial sandbox started.')).toBeVisible()
  await check()
})
