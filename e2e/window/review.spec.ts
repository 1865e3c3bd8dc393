import { expect } from '@playwright/test'
import { renameFiles, renameTask } from '../support/crowd.ts'
import { numbered } from '../support/numbered.ts'
import {
  button,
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
  type,
} from '../support/page.ts'
import { create, edit, run } from '../support/scripted-model.ts'
import { read } from '../support/world.ts'

const pending = async (world, { id }) => (await world.get(id)).changes.pendingHunks

/** Presses the key once the keys have reached that section. */
async function decide(page, key, section) {
  await expect(button(section.locator('[data-current]'), /^Accept/).first()).toBeEnabled()
  await page.keyboard.press(key)
}

test('a rename across 30 files with two real edits takes five keys, and what is worth a look comes first', async ({
  page,
  world,
}) => {
  const session = await world.session(world.repository(renameFiles), renameTask.steps)
  await openCoppice(page, world, session)
  await expect(diffs(page).getByRole('heading')).toHaveText([
    'test/client.test.js',
    'src/http/client.js',
    'sleep → delay',
  ])
  await expect(diffOf(page, 'test/client.test.js')).toContainText('Skips a test')
  await expect(diffOf(page, 'test/client.test.js').locator('mark')).toHaveText('.skip')
  await expectAccessible(page)

  await enterReview(page)
  await decide(page, 'r', diffOf(page, 'test/client.test.js'))
  await decide(page, 'a', diffOf(page, 'src/http/client.js'))
  await decide(page, 'a', column(page, 'Repeated: sleep → delay'))
  await expect(page.getByText('all reviewed')).toBeVisible()
  expect(read(session.worktree, 'test/client.test.js')).not.toContain('skip')
  await page.keyboard.press('u')
  await expect(page.getByText(/^Undid accepting changes to src\/jobs\/job-1.js.*28 more/)).toBeVisible()
  expect(await pending(world, session)).toBe(60)
})

test('an accepted file folds until it changes, and moved code shows as moved', async ({ page, world }) => {
  const session = await world.session(world.repository({ 'a.txt': numbered(), 'b.txt': 'b\n' }), [
    run('sed -n 4,8p a.txt >> b.txt; sed -i 4,8d a.txt'),
  ])
  await openCoppice(page, world, session)
  const [a, b] = [diffOf(page, 'a.txt'), diffOf(page, 'b.txt')]
  await expect(a).toContainText('5 lines moved to b.txt:2, unchanged')
  await expect(b).toContainText('5 lines moved from a.txt:4, unchanged')
  await button(a, 'Accept file').click()
  await expect(button(a, 'Unfold')).toBeVisible()
  await world.reply(session.id, [edit('a.txt', 'line 20\nline 21', '  line 20\ntwenty-one')])
  await expect(a.locator('[data-side=added]')).toHaveCount(2)
  await runCommand(page, 'Ignore whitespace')
  await expect(a.locator('[data-side=added]')).toHaveText([/twenty-one/])

  await button(page, 'Fill the window').click()
  await expect(page.getByRole('navigation')).toBeHidden()
  await expect(column(page, 'Conversation')).toBeHidden()
  await page.keyboard.press('z')
  await expect(column(page, 'Conversation')).toBeVisible()
})

test('a key never decides what is out of sight, and one pressed right after a decision is for the next hunk', async ({
  page,
  world,
}) => {
  const names = Array.from({ length: 8 }, (_, index) => `${index}.txt`)
  const session = await world.session(
    world.repository(),
    names.map((name) => create(name, numbered({ 1: name }))),
  )
  await openCoppice(page, world, session)
  await enterReview(page)
  const first = hunk(diffOf(page, '0.txt'), 'New file')
  await expect(button(first, 'Accept')).toBeEnabled()
  await diffs(page).hover()
  await page.mouse.wheel(0, 2500)
  await expect(diffOf(page, '0.txt')).not.toBeInViewport()
  await page.keyboard.press('a')
  await expect(first).toBeInViewport()
  expect(await pending(world, session)).toBe(8)

  await expect(button(first, 'Accept')).toBeEnabled()
  await page.keyboard.press('a')
  await page.keyboard.press('c')
  await type(page, 'Comment', 'On the next')
  await expect.poll(async () => (await world.get(session.id)).comments).toMatchObject([{ path: '1.txt' }])
})

test('the diff keeps three quarters of its pane when ten sessions touch its file', async ({
  page,
  world,
}) => {
  await page.setViewportSize({ width: 1280, height: 800 })
  const repository = world.repository({ 'a.txt': numbered() })
  const sessions = await Promise.all(
    Array.from({ length: 10 }, (_, index) =>
      world.session(repository, [edit('a.txt', 'line 3\n', `way ${index}\n`)], { task: `Way ${index}` }),
    ),
  )
  await openCoppice(page, world, sessions[0])
  await expect(column(page, 'Collisions')).toContainText('and 7 more')
  const [pane, file] = [await page.getByRole('main').boundingBox(), await diffOf(page, 'a.txt').boundingBox()]
  expect((pane.y + pane.height - file.y) / pane.height).toBeGreaterThan(0.75)
})

test('the Review queue goes through every ready session by keyboard', async ({ page, world }) => {
  const repository = world.repository()
  const sessions = []
  for (const name of ['a', 'b', 'c'])
    sessions.push(await world.session(repository, [create(name, `${name}\n`)]))
  await openCoppice(page, world)
  await goTo(page, /^Review/)
  await expect(page.getByText('1 of 3')).toBeVisible()
  await expectAccessible(page)
  await page.keyboard.press(']')
  await decide(page, 'a', diffOf(page, 'b'))
  await expect(changedFile(page, 'b')).toContainText('accepted')
  await page.keyboard.press('d')
  await expect(page.getByRole('dialog')).toContainText('Merge into main')
  await button(page.getByRole('dialog'), 'Merge').press('Enter')
  await decide(page, 'x', diffOf(page, 'c'))
  await decide(page, 'c', diffOf(page, 'a'))
  await type(page, 'Comment', 'Say more')
  await expect(page.getByText('1 of 1')).toBeVisible()
  expect((await world.json('list')).map(({ status }) => status)).toEqual(['review', 'merged', 'archived'])
})
