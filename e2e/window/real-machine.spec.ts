import { expect } from '@playwright/test'
import {
  button,
  changedFile,
  expectAccessible,
  expectAccessibleDialog,
  goTo,
  openCoppice,
  openSession,
  runCommand,
  test,
  transcript,
  type,
} from '../support/page.ts'
import { run } from '../support/scripted-model.ts'
import { write } from '../support/world.ts'

test('trusting a repository settles what its sessions get, and what is blocked is allowed from the transcript', async ({
  page,
  world,
}) => {
  Object.assign(world.env, { DATABASE_URL: 'postgres://db.example.test/app', REGION: 'north' })
  write(world.home, {
    '.npmrc': 'registry=https://npm.example.test/\n//npm.example.test/:_authToken=planted\n',
    '.kube/config': 'cluster',
  })
  const repository = world.repository({ '.gitignore': '.env\n', 'package.json': '{}', 'Cargo.toml': '' })
  write(repository, { '.env': 'KEY=1' })
  await openCoppice(page, world)
  await button(page, 'Add a repository').click()
  await type(page, 'Folder', repository)
  const box = (name) => page.getByRole('checkbox', { name })
  await expect(box('npm.example.test')).toBeChecked()
  await expect(box('.npmrc')).not.toBeChecked()
  for (const name of ['static.crates.io', '.env', 'DATABASE_URL']) await box(name).click()
  await page.getByLabel('Other variables to pass').fill('REGION')
  await expectAccessibleDialog(page)
  await button(page, 'Trust repository').click()

  const look = run('cat .env; echo " $DATABASE_URL $REGION"; cat ~/.kube/config 2>/dev/null; true')
  world.model.script('Look around', [look])
  await type(page, 'New task', 'Look around')
  await openSession(page, 'Look around')
  await button(transcript(page), /cat .env.*exit 0/).click()
  await expect(transcript(page)).toContainText('KEY=1 postgres://db.example.test/app north')
  expect((await world.json('grants')).map(({ permit }) => permit.host)).toEqual([
    'npm.example.test',
    'index.crates.io',
  ])
  const blocked = page.getByRole('list', { name: 'Blocked by the sandbox' })
  await expect(blocked).toContainText('.kube/config')
  await expectAccessible(page)
  await button(blocked, 'Allow reading').click()
  await expect(blocked).toContainText('Allowed since')
  const [{ id }] = await world.json('list')
  await world.reply(id, [look])
  await transcript(page)
    .getByRole('button', { name: /cat .env.*exit 0/, expanded: false })
    .click()
  await expect(transcript(page)).toContainText('cluster')

  write(world.home, { 'style.toml': '' })
  write(repository, {
    '.git/hooks/pre-commit': '#!/bin/sh\ncat ~/style.toml || true\n',
    '.git/hooks/commit-msg': '#!/bin/sh\necho No ticket; false\n',
  })
  await world.reply(id, [run('echo 1 > made.txt')])
  await expect(changedFile(page, 'made.txt')).toBeVisible()
  await runCommand(page, 'Merge into main…')
  await button(page.getByRole('dialog'), /^(Squash and merge|Merge)/).click()
  await expect(page.getByRole('dialog')).toContainText('commit-msg hook failed')
  await expectAccessibleDialog(page)
  await button(page, /skip hooks/i).click()
  await expect(transcript(page)).toContainText('Merged into main')
  await expect(transcript(page)).toContainText('Running the pre-commit hook')
  await expect(blocked.last()).toContainText('style.toml')
  await expectAccessible(page)
  await button(blocked.last(), 'Allow reading').click()
  await expect(blocked.last()).toContainText('Allowed since')

  await goTo(page, 'Worktrees')
  await button(page, 'Worktree settings').click()
  await expect(box('static.crates.io')).not.toBeChecked()
  await box('REGION').click()
  await expectAccessibleDialog(page)
  await button(page, 'Save').click()
  await expect.poll(async () => (await world.json('permissions', id)).variables).toEqual(['DATABASE_URL'])
})
