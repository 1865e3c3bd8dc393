import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { findRuntime, launchApp, NO_RUNTIME, packageApp, startDisplay } from '../support/packaged-app.ts'
import {
  button,
  card,
  changedFile,
  column,
  diffs,
  hunk,
  openSession,
  test,
  transcript,
  type,
} from '../support/page.ts'
import { held } from '../support/scripted-model.ts'
import * as storefront from '../support/storefront.ts'
import { read, write } from '../support/world.ts'

const { retryTask, noticeTask } = storefront

test.use({ connected: false })

test('the main job in the packaged app', async ({ world, gitea }) => {
  const runtime = findRuntime()
  test.skip(!runtime, NO_RUNTIME)
  const packaged = packageApp(runtime, join(world.folder, 'release'))
  const display = await startDisplay()
  world.onDispose(display.stop)
  const repository = world.repository(storefront.files, 'storefront')
  const api = await gitea.publish(world, repository)
  write(world.home, { NOTICE: 'All rights reserved.\n' })
  const faults = []
  async function launch(...args) {
    const env = { DISPLAY: display.name, GITEA_TOKEN: gitea.token }
    const { app, page } = await launchApp(world, packaged, env, args)
    const window = app.process()
    page.on('pageerror', (error) => faults.push(error.stack))
    return { page, close: () => Promise.all([once(window, 'exit'), page.close()]) }
  }

  let { page, close } = await launch(`--open-folder=${repository}`)
  await button(page, 'Trust repository').click()
  expect(await page.evaluate(() => [location.origin, typeof require, typeof process])).toEqual([
    'coppice://app',
    'undefined',
    'undefined',
  ])
  await button(page, 'Connect a model').click()
  await page.getByRole('radio', { name: 'Other' }).click()
  await page.getByLabel('Address').fill(`${world.model.url}/v1`)
  await button(page, 'Connect').click()
  await page.getByRole('option').first().click()

  const firstStep = held(retryTask.steps[0])
  world.model.script(retryTask.text, [firstStep, ...retryTask.steps.slice(1)])
  world.model.script(noticeTask.text, noticeTask.steps)
  await type(page, 'New task', retryTask.text)
  await type(page, 'New task', noticeTask.text)
  await expect(card(column(page, 'Needs you'), noticeTask.title)).toBeVisible()
  await expect(card(column(page, 'Working'), retryTask.title)).toBeVisible()

  await close()
  firstStep.release()
  const sessionOf = async ({ title }) => (await world.json('list')).find((session) => session.title === title)
  await expect.poll(async () => (await sessionOf(retryTask)).status).toBe('review')
  expect(world.processes()).toContainEqual(expect.stringContaining('resources/app/dist/node/host.js'))
  ;({ page, close } = await launch())
  await button(card(page, noticeTask.title), 'Allow once').click()
  await expect(column(page, 'Ready to review').getByRole('article')).toHaveCount(2)

  await openSession(page, retryTask.title)
  const { worktree } = await sessionOf(retryTask)
  await expect(button(transcript(page), /npm test.*sandboxed.*exit 0/)).toBeVisible()
  await expect(diffs(page)).toContainText('const asked = retryAfter')
  for (const key of ['Escape', 'j', 'j', 'j']) await page.keyboard.press(key)
  await button(hunk(page, 'Line 33'), /^Reject/).click()
  await expect(page.getByText('4 hunks to review')).toBeVisible()
  await button(transcript(page), 'Restore').click()
  await button(page.getByRole('dialog'), 'Restore').click()
  await expect(page.getByRole('heading', { name: 'No changes' })).toBeVisible()
  expect([read(worktree, 'src/http/client.js'), existsSync(join(worktree, 'test'))]).toEqual([
    storefront.client,
    false,
  ])
  await button(page, 'Redo').click()
  await button(page, 'Accept all').click()
  await expect(page.getByText('all reviewed')).toBeVisible()

  write(worktree, { 'NOTES.md': 'By hand.\n' })
  await expect(changedFile(page, 'NOTES.md')).toBeVisible()

  await button(page, 'Create PR').click()
  await button(page.getByRole('dialog'), 'Create pull request').click()
  await expect(page.getByRole('dialog').getByRole('link')).toHaveAttribute('href', /\/pulls\/1$/)
  const changed = await gitea.api(`${api}/pulls/1/files`)
  expect(changed.map(({ filename, additions }) => `${filename} +${additions}`)).toEqual([
    'NOTES.md +1',
    'src/http/client.js +5',
    'src/http/retry-after.js +5',
    'test/retry-after.test.js +8',
  ])
  await button(page, 'Done').click()

  await world.stopHost('SIGKILL')
  await button(page, 'Start it again').click()
  await expect(page.getByText('Not connected')).toBeHidden()
  await type(page, 'Message', 'Still there?')
  await expect(transcript(page).getByText('Done.')).toBeVisible()
  await close()
  expect(faults).toEqual([])
})
