import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { startKeychain } from '../support/keychain.ts'
import {
  button,
  card,
  changedFile,
  column,
  diffOf,
  diffs,
  expectAccessible,
  goTo,
  hunk,
  openCoppice,
  openSession,
  runCommand,
  test,
  transcript,
  type,
} from '../support/page.ts'
import { create, held, run, say } from '../support/scripted-model.ts'
import * as storefront from '../support/storefront.ts'
import { read, write } from '../support/world.ts'

const KEY = 'dummy-typed-key-0123456789'
const { retryTask, healthTask, noticeTask } = storefront

test.use({ connected: false })

test('the main job, from an empty window to a pull request', async ({ page, context, world, gitea }) => {
  const repository = world.repository(storefront.files, 'storefront')
  world.git(repository, 'switch', '-qc', 'release')
  const release = world.commit(repository, { VERSION: '2\n' }, 'Release')
  world.git(repository, 'switch', '-q', 'main')
  const api = await gitea.publish(world, repository)
  write(repository, { 'README.md': '# Storefront, with an uncommitted edit\n' })
  write(world.home, { NOTICE: 'All rights reserved.\n' })
  await startKeychain(world)
  const checkoutState = () => [
    world.git(repository, 'status', '--short', '--branch'),
    read(repository, '.git/config'),
    read(repository, 'README.md'),
  ]
  const checkoutBefore = checkoutState()
  const received = []
  page.on('websocket', (socket) =>
    socket.on('framereceived', ({ payload }) => received.push(String(payload))),
  )
  const sessionNamed = async ({ title }) =>
    (await world.json('list')).find((session) => session.title === title)
  const dialog = page.getByRole('dialog')

  await test.step('1. add a repository, trust it, and connect a model', async () => {
    await openCoppice(page, world)
    await button(page, 'Add a repository').click()
    await type(page, 'Folder', '~/code/storefront')
    await button(dialog, 'Trust repository').click()
    await button(page, 'Connect a model').click()
    await dialog.getByRole('radio', { name: 'Anthropic' }).click()
    await dialog.getByLabel('Address').fill(`${world.model.url}/v1`)
    await dialog.getByLabel('API key').fill(KEY)
    await expectAccessible(page)
    await button(dialog, 'Connect').click()
    await dialog.getByRole('combobox').fill('claude-scripted')
    await dialog.getByRole('option', { name: 'claude-scripted' }).click()
    await expect(button(page, 'Model: claude-scripted')).toBeVisible()
  })

  await test.step('2. three tasks work at once, each on its own branch', async () => {
    const tasks = [retryTask, healthTask, noticeTask]
    const firstSteps = tasks.map(({ steps }) => held(steps[0]))
    for (const [index, { text, steps }] of tasks.entries())
      world.model.script(text, [firstSteps[index], ...steps.slice(1)])
    await type(page, 'New task', retryTask.text)
    await type(page, 'New task', healthTask.text)
    await button(page, 'Base branch: from main').click()
    await page.getByRole('option', { name: 'release', exact: true }).click()
    await type(page, 'New task', noticeTask.text)
    await Promise.all(firstSteps.map(({ reached }) => reached))
    await expect(column(page, 'Working').getByRole('article')).toHaveCount(3)

    const sessions = await Promise.all(tasks.map(sessionNamed))
    const main = world.git(repository, 'rev-parse', 'main')
    expect(
      sessions.map(({ worktree }) => world.git(worktree, 'rev-parse', 'HEAD', '--abbrev-ref', 'HEAD')),
    ).toEqual([
      `${main}\ncoppice/honour-retry-after`,
      `${main}\ncoppice/report-health-as-json`,
      `${release}\ncoppice/add-the-company-notice`,
    ])
    for (const step of firstSteps) step.release()
    await expect(column(page, 'Ready to review').getByRole('article')).toHaveCount(2)
    await expect(card(column(page, 'Needs you'), noticeTask.title)).toContainText('cp ~/NOTICE NOTICE')
    await expectAccessible(page)
  })

  await test.step('3. follow a conversation, stop it, and send a follow-up', async () => {
    await openSession(page, healthTask.title)
    await button(transcript(page), /Could not edit/).click()
    await expect(transcript(page)).toContainText('oldString is not in the file')
    await button(transcript(page), /^\$ curl.*exit 0/).click()
    await expect(transcript(page)).toContainText('{"status":"up"}')
    world.model.script('Watch it for a while', [run('echo watching; sleep 600')])
    await type(page, 'Message', 'Watch it for a while')
    await expect(transcript(page).getByText('watching', { exact: true })).toBeVisible()
    await button(page, 'Stop').click()
    await expect(button(page, 'Resume')).toBeVisible()
    world.model.script('Sum it up', [say('## Summary\n\n- It answers in **JSON**.')])
    await type(page, 'Message', 'Sum it up')
    await expect(transcript(page).getByRole('heading', { name: 'Summary' })).toBeVisible()
    await expect(transcript(page).getByRole('listitem').locator('strong')).toHaveText('JSON')
  })

  await test.step('4. commands ran in the sandbox, and leaving it asks', async () => {
    await expect(button(transcript(page), /git commit.*sandboxed.*exit 0/)).toBeVisible()
    expect(
      world.git(repository, 'log', '-1', '--format=%s', '--name-status', 'coppice/report-health-as-json'),
    ).toBe('Report health as JSON\n\nM\tserver.js\nD\tsrc/legacy.js')
    await openSession(page, noticeTask.title)
    const { worktree } = await sessionNamed(noticeTask)
    await expect(dialog).toContainText('run a command outside the sandbox')
    await expectAccessible(page)
    expect(existsSync(join(worktree, 'NOTICE'))).toBe(false)
    await button(dialog, 'Allow once').click()
    await expect(transcript(page)).toContainText('The notice is in place.')
    expect(read(worktree, 'NOTICE')).toBe('All rights reserved.\n')
    await button(page, 'Reject all').click()
    await expect(page.getByRole('heading', { name: 'No changes' })).toBeVisible()
    expect(existsSync(join(worktree, 'NOTICE'))).toBe(false)
  })

  const { worktree } = await sessionNamed(retryTask)
  const reviewed = storefront.client.replace(...storefront.importEdit).replace(...storefront.loopEdit)

  await test.step('5. review by hunk, by file and all at once', async () => {
    await openSession(page, retryTask.title)
    await expect(
      button(transcript(page), 'Read 1 file, listed 1 folder, searched 1 pattern'),
    ).toHaveAttribute('aria-expanded', 'false')
    await button(transcript(page), /^\$ npm test.*exit 0/).click()
    await expect(transcript(page)).toContainText('✔ waits until the date given')
    await expect(diffs(page)).toContainText('const asked = retryAfter')
    await expectAccessible(page)
    await button(hunk(page, 'Line 2'), 'Accept').click()
    await expect(page.getByText('1 of 5 hunks reviewed')).toBeVisible()
    await runCommand(page, 'Show diffs side by side')
    await expect(
      diffs(page).locator('.grid > :first-child').filter({ hasText: 'await sleep(100)' }),
    ).toBeVisible()
    await button(hunk(page, 'Line 33'), 'Reject').click()
    await expect(page.getByText('1 of 4 hunks reviewed')).toBeVisible()
    expect(read(worktree, 'src/http/client.js')).toBe(reviewed)

    await changedFile(page, 'retry-after.test.js').click()
    await button(diffOf(page, 'test/retry-after.test.js'), 'Reject file').click()
    await expect(changedFile(page, 'retry-after.test.js')).toBeHidden()
    expect(existsSync(join(worktree, 'test'))).toBe(false)
    await button(page, 'Undo').click()
    await changedFile(page, 'retry-after.test.js').click()
    await button(diffOf(page, 'test/retry-after.test.js'), 'Accept file').click()
    await expect(changedFile(page, 'retry-after.test.js')).toContainText('accepted')
    await button(page, 'Accept all').click()
    await expect(page.getByText('all reviewed')).toBeVisible()
  })

  await test.step('6. restore the checkpoint before a message, and redo', async () => {
    world.model.script('Note it in the changelog', [
      create('CHANGELOG.md', 'Retry-After\n'),
      run('rm src/legacy.js'),
      say('Noted in the changelog.'),
    ])
    await type(page, 'Message', 'Note it in the changelog')
    await expect(page.getByText('5 files changed')).toBeVisible()
    const state = () => ['CHANGELOG.md', 'src/legacy.js'].map((path) => existsSync(join(worktree, path)))
    const restoreLast = async () => {
      await button(transcript(page), 'Restore').last().click()
      await button(dialog, 'Restore').click()
      await expect(page.getByText('3 files changed')).toBeVisible()
      await expect(transcript(page)).not.toContainText('changelog')
      expect(state()).toEqual([false, true])
    }
    await restoreLast()
    await button(page, 'Redo').click()
    await expect(transcript(page)).toContainText('Noted in the changelog.')
    expect(state()).toEqual([true, false])
    await restoreLast()
  })

  await test.step('7. create a pull request', async () => {
    await button(page, 'Create PR').click()
    await expect(dialog.getByLabel('Description')).toHaveValue(/^Retries now wait/)
    await dialog.getByLabel('Title').fill('Wait as long as the server asks')
    await dialog.getByLabel('Description').fill('Reads both forms of the header.')
    await button(dialog, 'Create pull request').click()
    await expect(dialog.getByRole('alert')).toContainText('No token')
    await dialog.getByLabel('Access token').fill(gitea.token)
    await button(dialog, 'Create pull request').click()
    const link = dialog.getByRole('link')
    await expect(link).toBeVisible()
    const pull = await gitea.api(`${api}/pulls/1`)
    await expect(link).toHaveAttribute('href', pull.html_url)
    expect(pull).toMatchObject({
      title: 'Wait as long as the server asks',
      body: 'Reads both forms of the header.',
      head: { ref: 'coppice/honour-retry-after' },
      base: { ref: 'main' },
    })
    const pushed = await gitea.api(`${api}/contents/src/http/client.js?ref=${pull.head.sha}`)
    expect(Buffer.from(pushed.content, 'base64').toString()).toBe(reviewed)
    await button(dialog, 'Done').click()
  })

  await test.step('8. close the window while an agent works, and reopen it', async () => {
    const step = held(create('LATER.md', 'Written with no window open.\n'))
    world.model.script('Add a note', [step, say('The note is written.')])
    await openSession(page, healthTask.title)
    await type(page, 'Message', 'Add a note')
    await step.reached
    await page.getByRole('textbox', { name: 'Message' }).fill('A half-written thought')
    await goTo(page, 'Board')
    await expect(card(column(page, 'Working'), healthTask.title)).toBeVisible()
    await page.close()
    step.release()
    await expect.poll(async () => (await sessionNamed(healthTask)).status).toBe('review')

    const reopened = await context.newPage()
    await openCoppice(reopened, world)
    await expect(card(column(reopened, 'Pull requests'), retryTask.title)).toContainText('#1')
    await expect(button(reopened, 'Base branch: from release')).toBeVisible()
    await openSession(reopened, healthTask.title)
    await expect(transcript(reopened).getByText('The note is written.')).toBeInViewport()
    await expect(changedFile(reopened, 'LATER.md')).toBeVisible()
    await expect(reopened.getByRole('textbox', { name: 'Message' })).toHaveValue('A half-written thought')
  })

  await test.step('the checkout is as it was, and no key was kept in a file or sent to the page', async () => {
    expect(checkoutState()).toEqual(checkoutBefore)
    const stored = readdirSync(world.data, { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    )
    const everything = [
      ...stored.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1')),
      ...received,
    ].join()
    expect(everything).toContain('Wait as long as the server asks')
    expect([KEY, gitea.token].filter((secret) => everything.includes(secret))).toEqual([])
  })
})
