import { expect } from '@playwright/test'
import { history, withSubmodule } from '../support/landing.ts'
import {
  button,
  card,
  changedFile,
  expectAccessible,
  expectAccessibleDialog,
  goTo,
  openCoppice,
  test,
} from '../support/page.ts'
import { create, run, say } from '../support/scripted-model.ts'
import { read, write } from '../support/world.ts'

const commit = (subject) => run(`git add -A; git commit -qm '${subject}'`)

test('the merge dialog says what goes, and waits for a yes to a secret, to hidden history and to what stays behind', async ({
  page,
  world,
}) => {
  const { repository } = withSubmodule(world)
  const session = await world.session(repository, [
    create('config.js', 'first try\n'),
    commit('Try'),
    create('config.js', `token = 'ghp_${'aB3d'.repeat(9)}'\n`),
    commit('Sign in'),
    run('cd "vendor/my lib"; echo edited > lib.txt; echo new > new.txt'),
  ])
  await openCoppice(page, world, session)
  await button(page, /2 files changed inside a submodule/).click()
  const inside = page.getByRole('list', { name: 'Changes in submodules' })
  await expect(inside).toContainText('edited')
  await expectAccessible(page)
  await button(inside, 'Reject').first().click()
  await expect(inside).not.toContainText('edited')
  expect(read(session.worktree, 'vendor/my lib/lib.txt')).toBe('library\n')

  await button(page, 'Merge…').click()
  const dialog = page.getByRole('dialog')
  const box = (name) => dialog.getByRole('checkbox', { name })
  const merge = () => button(dialog, 'Merge').last().click()
  await expect(dialog).toContainText("The agent's 2 commits will not be in the history")
  await box("Keep the agent's own commits").click()
  await expect(dialog).toContainText('config.js: first try')
  const message = dialog.getByLabel('Commit message')
  await message.fill('')
  await expect(message).toHaveValue('')
  await message.fill('Typed')
  await expectAccessibleDialog(page)
  await merge()
  await expect(dialog).toContainText('Nothing was delivered')
  for (const name of ['Deliver it even so', 'Go on without them', 'Deliver these lines too'])
    await box(name).click()
  await merge()
  await expect(dialog).toBeHidden()
  expect(history(world, repository).slice(0, 3)).toEqual(['Typed', 'Sign in', 'Try'])

  write(session.worktree, { 'vendor/my lib/mine.txt': 'x\n' })
  await button(page, 'Session actions').click()
  await page.getByRole('menuitem', { name: 'Delete…' }).click()
  await expect(dialog).toContainText('mine.txt')
  await expectAccessibleDialog(page)
})

test("the pull request dialog follows the selection and the forge, and others' commits are brought in", async ({
  page,
  world,
  gitea,
}) => {
  world.env.GITEA_TOKEN = gitea.token
  const repository = world.repository()
  const api = await gitea.publish(world, repository)
  world.commit(repository, { private: 'x\n' }, 'Not pushed yet')
  const session = await world.session(repository, [
    create('a', 'a\n'),
    create('b', 'b\n'),
    say('Adds a and b.'),
  ])
  await world.json('accept', session.id, 'a')
  await openCoppice(page, world, session)
  await button(page, 'Create PR').click()
  const dialog = page.getByRole('dialog')
  await expect(dialog.getByLabel('Description')).toHaveValue('Adds a and b.')
  await dialog.getByRole('checkbox', { name: /Only the 1 accepted hunk/ }).click()
  await expect(dialog.getByLabel('Description')).toHaveValue('')
  await expect(dialog).toContainText('Not pushed yet')
  await dialog.getByRole('checkbox', { name: 'Push them too' }).click()
  await expectAccessibleDialog(page)
  await button(dialog, 'Create pull request').click()
  await button(dialog, 'Done').click()

  await gitea.api(`${api}/contents/theirs`, {
    branch: session.branch,
    content: btoa('x\n'),
    message: 'Add theirs',
  })
  await expect.poll(async () => (await world.json('pr-status', session.id)).others).toHaveLength(1)
  await goTo(page, 'Board')
  await expect(card(page, session.title)).toContainText(/1 commit that you have not reviewed: .* Add theirs/)
  await expectAccessible(page)
  await button(card(page, session.title), 'Bring in for review').click()
  await goTo(page, session.title)
  await changedFile(page, 'theirs').click()
  await expect(page.getByText('Pushed by someone else')).toBeVisible()

  await button(page, 'Update PR').click()
  await gitea.api(`${api}/pulls/1`, { state: 'closed' }, 'PATCH')
  await world.json('pr-status', session.id)
  await dialog.getByLabel('Title').fill('On screen')
  await button(dialog, 'Create pull request').click()
  await expect(dialog).toContainText('Pull request #2 is open')
  expect(await gitea.api(`${api}/pulls/2`)).toMatchObject({ title: 'On screen' })
})
